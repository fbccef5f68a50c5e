"""A backup is a ZIP file: a label, and either the SQLite files or a Postgres dump. Its key lies beside it."""

import sqlite3
import tempfile
import time
import zipfile
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from agent.errors import GatepostError
from agent.store.encryption import Cipher
from agent.store.files import private_draft, write_private
from agent.store.upkeep import postgres
from agent.store.upkeep.guards import disk_faults, proven_key
from schemas.settings import Settings

LABEL_FILE = "gatepost-backup.json"


class Label(BaseModel):
    format: Literal[1] = 1
    gatepost: str
    made_at: float
    database: Literal["SQLite", "Postgres"]
    key_check: str
    """Nothing, encrypted, in hex: it shows whether a key is the right one."""


def key_file_of(backup: Path) -> Path:
    return backup.with_name(f"{backup.name}.key")


def back_up(settings: Settings, target: Path) -> None:
    """The bot may be running. A key from the data directory is copied too; one from the settings is not."""
    with disk_faults(f"Cannot back up to {target}", "The data is as it was."):
        key = proven_key(settings)
        if target.exists():
            raise GatepostError(f"{target} is there already. Choose another name.")
        key_file = key_file_of(target)
        if key_file.exists() and key_file.read_text() != key:
            raise GatepostError(f"{key_file} holds the key of another backup. Choose another name.")
        label = Label(
            gatepost=version("gatepost"),
            made_at=time.time(),
            database="Postgres" if settings.database_url else "SQLite",
            key_check=Cipher(key).encrypt(b"").hex(),
        )
        with (
            private_draft(target) as draft,
            tempfile.TemporaryDirectory(".partial", f"{target.name}.", target.parent) as name,
        ):
            (postgres.dump if settings.database_url else _snapshot)(settings, Path(name))
            with zipfile.ZipFile(draft, "w") as archive:
                archive.writestr(LABEL_FILE, label.model_dump_json())
                for part in sorted(Path(name).iterdir()):
                    archive.write(part, part.name)
                    part.unlink()
            if settings.secret_key is None:
                write_private(key_file, key)


def _snapshot(settings: Settings, folder: Path) -> None:
    """Every file as of one moment, or a job could be marked done whose work is missing."""
    files = sorted(settings.data_dir.glob("*.db"))
    with ExitStack() as stack:
        readers = [stack.enter_context(_connect(file)) for file in files]
        with ExitStack() as writers_held:
            for file in files:
                writers_held.enter_context(_connect(file)).execute("BEGIN IMMEDIATE")
            for reader in readers:
                reader.execute("BEGIN")
                reader.execute("SELECT count(*) FROM sqlite_master").fetchone()
        for file, reader in zip(files, readers, strict=True):
            with _connect(folder / file.name) as copy:
                reader.backup(copy)


def _connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(file, timeout=30, isolation_level=None))
