"""What must hold before the store is copied or rewritten."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import sqlalchemy as sa

from agent.errors import GatepostError
from agent.store.database import Database, StorageError
from agent.store.encryption import Cipher, WrongKeyError
from agent.store.opening import DATABASE_FILE, database_url, stored_key
from agent.store.running import REPLICA_LOCKS, sole_use
from agent.store.tables.shared import notes
from schemas.settings import Settings


class NoData(GatepostError):
    def __init__(self) -> None:
        super().__init__(
            "There is no data. Run this where the bot runs, "
            "or set GATEPOST_DATA_DIR or GATEPOST_DATABASE_URL."
        )


def proven_key(settings: Settings) -> str:
    """The key, once it has opened the data. Nothing is made or migrated."""
    if settings.database_url is None and not (settings.data_dir / DATABASE_FILE).exists():
        raise NoData
    key = stored_key(settings)

    def read_a_note(connection: sa.Connection) -> None:
        if not sa.inspect(connection).has_table(notes.name):
            raise NoData
        connection.scalar(sa.select(notes.c.value).limit(1))

    with closing(Database(database_url(settings), Cipher(key or ""))) as database:
        database.transact(read_a_note, write=False)
    if not key:
        raise WrongKeyError
    return key


@contextmanager
def bot_stopped(settings: Settings) -> Iterator[None]:
    if settings.database_url and ask_postgres(settings, REPLICA_LOCKS):
        raise GatepostError("Gatepost is running on this database. Stop every replica first.")
    with sole_use(settings):
        yield


def ask_postgres(settings: Settings, question: sa.TextClause) -> object:
    with closing(Database(database_url(settings), Cipher(""))) as database:
        return database.transact(lambda connection: connection.scalar(question), write=False)


@contextmanager
def disk_faults(what_failed: str, aftermath: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, sa.exc.DBAPIError, StorageError) as error:
        root = error.__cause__ if isinstance(error, StorageError) else error
        cause = getattr(root, "strerror", None) or str(getattr(root, "orig", root)).partition("\n")[0]
        raise StorageError(
            f"{what_failed}: {cause}. {aftermath} Check that the storage has room and can be reached."
        ) from error
