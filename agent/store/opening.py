"""Opens the store: a private directory, the right key, and tables that are up to date."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock, Timeout

from agent.errors import GatepostError
from agent.store.database import Database
from agent.store.encryption import Cipher
from agent.store.files import write_private
from agent.store.tables.shared import notes
from schemas.settings import Settings

KEY_FILE = "secret.key"
DATABASE_FILE = "gatepost.db"
_KEY_CHECK = "key check"
_SHORTEST_KEY = 16


def open_database(settings: Settings) -> Database:
    try:
        settings.data_dir.mkdir(parents=True, exist_ok=True)
        settings.data_dir.chmod(0o700)
        known_key = stored_key(settings)
        key = known_key or secrets.token_urlsafe(32)
        database = Database(database_url(settings), Cipher(key))

        def prepare(connection: sa.Connection) -> None:
            is_new = not sa.inspect(connection).has_table(notes.name)
            if not is_new:
                connection.scalar(sa.select(notes.c.value).where(notes.c.key == _KEY_CHECK))
            _migrate(connection)
            if is_new:
                connection.execute(notes.insert(), {"key": _KEY_CHECK, "value": True})
            if not known_key:
                write_private(settings.data_dir / KEY_FILE, key)

        try:
            database.transact(prepare, write=True)
        except GatepostError:
            database.close()
            raise
    except OSError as error:
        raise _unwritable(settings, error) from error
    except sa.exc.DatabaseError as error:
        raise GatepostError(f"The database cannot be opened: {error.orig}") from error
    return database


@contextmanager
def sole_use(settings: Settings) -> Iterator[None]:
    """On SQLite, locks and job recovery assume one bot."""
    lock = FileLock(settings.data_dir / "running.lock", mode=0o600)
    try:
        if settings.database_url is None:
            lock.acquire(timeout=0)
    except Timeout:
        raise GatepostError(
            f"Another Gatepost is running on {settings.data_dir}. Stop it first; replicas need Postgres."
        ) from None
    except OSError as error:
        raise _unwritable(settings, error) from error
    try:
        yield
    finally:
        lock.release()


def database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sqlite_url(settings.data_dir / DATABASE_FILE)
    scheme, _, rest = settings.database_url.get_secret_value().partition("://")
    if not scheme.startswith("postgres") or not rest:
        raise GatepostError("GATEPOST_DATABASE_URL must look like postgresql://user:password@host/database.")
    return sa.make_url(f"postgresql+psycopg://{rest}")


def sqlite_url(path: Path) -> sa.URL:
    # SQLite gives its journal files the mode of this one. Closing an open file would drop its locks.
    if not path.exists():
        path.touch(0o600)
    return sa.URL.create("sqlite", database=str(path.resolve()))


def stored_key(settings: Settings) -> str | None:
    if settings.secret_key is None:
        file = settings.data_dir / KEY_FILE
        return file.read_text() if file.exists() else None
    keys = settings.secret_key.get_secret_value()
    if min(len(key.strip()) for key in keys.split(",")) < _SHORTEST_KEY:
        raise GatepostError("GATEPOST_SECRET_KEY is too short. Make one with: openssl rand -base64 32")
    return keys


def _unwritable(settings: Settings, error: OSError) -> GatepostError:
    return GatepostError(
        f"Cannot write to {settings.data_dir}: {error.strerror}. Mend that, or change GATEPOST_DATA_DIR."
    )


def _migrate(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise GatepostError(f"The data is from a newer Gatepost ({error}). Upgrade this one.") from error
