"""Opens the store: a private directory, the right key, and tables that are up to date."""

import secrets
from pathlib import Path

import sqlalchemy as sa

from agent.errors import GatepostError
from agent.store.database import Database
from agent.store.encryption import Cipher
from agent.store.files import unwritable, write_private
from agent.store.migrating import migrate
from agent.store.tables.shared import notes
from schemas.settings import Settings

KEY_FILE = "secret.key"
DATABASE_FILE = "gatepost.db"
_KEY_CHECK = "key check"
_SHORTEST_KEY = 16


def open_database(settings: Settings, *, has_sole_use: bool = False) -> Database:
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
            migrate(connection, settings, has_sole_use=has_sole_use)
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
        raise unwritable(settings.data_dir, error) from error
    except sa.exc.DatabaseError as error:
        raise GatepostError(f"The database cannot be opened: {error.orig}") from error
    return database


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
