"""Puts a backup into an empty store. It never replaces data."""

import re
import shutil
import sqlite3
import time
import zipfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from pydantic import ValidationError

from agent.errors import GatepostError
from agent.store.encryption import Cipher, WrongKeyError
from agent.store.files import move_durably, write_private
from agent.store.opening import DATABASE_FILE, KEY_FILE, stored_key
from agent.store.upkeep import postgres
from agent.store.upkeep.backup import LABEL_FILE, Label, key_file_of
from agent.store.upkeep.guards import ask_postgres, bot_stopped, disk_faults
from schemas.approval import WAITING
from schemas.settings import Settings

_PART = re.compile(rf"\w+\.db|{re.escape(postgres.DUMP_FILE)}")
_TABLES = sa.text("SELECT count(*) FROM pg_tables WHERE schemaname IN (current_schema(), 'dbos')")
_SKIP_IDS_ON_POSTGRES = "SELECT setval('reports_id_seq', nextval('reports_id_seq') + 10000)"
_SKIP_IDS_ON_SQLITE = (
    "INSERT INTO sqlite_sequence SELECT 'reports', 0 "
    "WHERE 'reports' NOT IN (SELECT name FROM sqlite_sequence);"
    "UPDATE sqlite_sequence SET seq = seq + 10000 WHERE name = 'reports'"
)


def restore(settings: Settings, backup: Path) -> Label:
    if not backup.is_file():
        raise GatepostError(f"There is no file {backup}.")
    try:
        with (
            disk_faults(f"Cannot restore {backup}", "It can be tried again."),
            zipfile.ZipFile(backup) as archive,
        ):
            label = Label.model_validate_json(archive.read(LABEL_FILE))
            _require_same_database(settings, label)
            key = _key_for(settings, backup, label)
            settings.data_dir.mkdir(parents=True, exist_ok=True)
            settings.data_dir.chmod(0o700)
            with bot_stopped(settings):
                _require_empty(settings)
                _unpack(settings, archive, key)
    except (zipfile.BadZipFile, EOFError, KeyError, ValidationError):
        raise GatepostError(
            f"{backup} is damaged, or is not a backup that this Gatepost can read. Nothing was changed."
        ) from None
    return label


def _require_same_database(settings: Settings, label: Label) -> None:
    if (label.database == "Postgres") != bool(settings.database_url):
        remedy = "Unset" if settings.database_url else "Set"
        raise GatepostError(f"This is a backup of {label.database}. {remedy} GATEPOST_DATABASE_URL.")


def _require_empty(settings: Settings) -> None:
    if settings.database_url and ask_postgres(settings, _TABLES):
        raise GatepostError("The database has tables already. Set GATEPOST_DATABASE_URL to an empty one.")
    if not settings.database_url and (settings.data_dir / DATABASE_FILE).exists():
        raise GatepostError(
            f"{settings.data_dir} has data already. Move it aside, or set GATEPOST_DATA_DIR to a new folder."
        )


def _key_for(settings: Settings, backup: Path, label: Label) -> str:
    """The keys that the bot will find. One that is here already stays among them."""
    beside = key_file_of(backup)
    copied = beside.read_text() if beside.exists() and settings.secret_key is None else None
    keys = ",".join(dict.fromkeys(filter(None, [copied, stored_key(settings)])))
    try:
        Cipher(keys).decrypt(bytes.fromhex(label.key_check))
    except WrongKeyError:
        remedy = "Change" if settings.secret_key else f"Put its key back as {beside}, or set"
        raise GatepostError(
            f"{backup} was encrypted with another key. Nothing was changed. {remedy} GATEPOST_SECRET_KEY."
        ) from None
    return keys


def _corrections(skip_ids: str) -> list[str]:
    """Slack went on after the backup.

    Its later cards must not act on new reports with the same numbers. And a click that was queued may have
    been carried out since, so a waiting draft is marked as changed, which makes it need a new click.
    """
    return [skip_ids, f"UPDATE mail_drafts SET changed_at = {time.time()} WHERE status IN {tuple(WAITING)}"]


def _unpack(settings: Settings, archive: zipfile.ZipFile, key: str) -> None:
    staging = settings.data_dir / "restoring"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        for name in filter(_PART.fullmatch, archive.namelist()):
            Path(archive.extract(name, staging)).chmod(0o600)
        if settings.secret_key is None:
            write_private(settings.data_dir / KEY_FILE, key)
        if settings.database_url:
            postgres.load(settings, staging, _corrections(_SKIP_IDS_ON_POSTGRES))
            return
        with closing(sqlite3.connect(staging / DATABASE_FILE)) as connection:
            connection.executescript(";".join(_corrections(_SKIP_IDS_ON_SQLITE)))
        # The main file goes last: until it is there, the folder counts as empty.
        for part in sorted(staging.iterdir(), key=lambda part: part.name == DATABASE_FILE):
            for stale_journal in settings.data_dir.glob(f"{part.name}-*"):
                stale_journal.unlink()
            move_durably(part, settings.data_dir / part.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
