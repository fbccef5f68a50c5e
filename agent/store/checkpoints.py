"""LangGraph's checkpoints: encrypted, and only the latest of each thread."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import aiosqlite
import sqlalchemy as sa
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from agent.store.database import Database, create_engine
from agent.store.encryption import Cipher
from agent.store.locks import Locks
from agent.store.opening import sqlite_url

Saver = BaseCheckpointSaver[str]

CHECKPOINTS_FILE = "checkpoints.db"
_PRAGMAS = ("secure_delete=ON", "synchronous=NORMAL", "wal_autocheckpoint=128", "journal_size_limit=524288")
_SEALED_ON_SQLITE = {"checkpoints": "checkpoint", "writes": "value"}
_SEALED_ON_POSTGRES = {"checkpoint_blobs": "blob", "checkpoint_writes": "blob"}


class _NamedCipher:
    def __init__(self, cipher: Cipher) -> None:
        self._cipher = cipher

    def encrypt(self, plaintext: bytes) -> tuple[str, bytes]:
        return "aesgcm", self._cipher.encrypt(plaintext)

    def decrypt(self, ciphername: str, ciphertext: bytes) -> bytes:
        return self._cipher.decrypt(ciphertext)


class _PruningSqliteSaver(AsyncSqliteSaver):
    async def aprune(self, thread_ids: Any, *, strategy: str = "keep_latest") -> None:
        latest = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :thread"
        async with self.lock:
            for table in _SEALED_ON_SQLITE:
                await self.conn.executemany(
                    f"DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_id < ({latest})",
                    [{"thread": thread} for thread in thread_ids],
                )
            await self.conn.commit()


@asynccontextmanager
async def open_checkpoints(database: Database, locks: Locks, data_dir: Path) -> AsyncIterator[Saver]:
    """On Postgres a state's top-level strings stay in clear, so private text must be in a list or dict."""
    plain_data_only = JsonPlusSerializer(allowed_msgpack_modules=None)
    serde = EncryptedSerializer(_NamedCipher(database.cipher), plain_data_only)
    if not database.is_postgres:
        async with aiosqlite.connect(str(sqlite_url(data_dir / CHECKPOINTS_FILE).database)) as connection:
            for pragma in _PRAGMAS:
                await connection.execute(f"PRAGMA {pragma}")
            on_sqlite = _PruningSqliteSaver(connection, serde=serde)
            await on_sqlite.setup()
            yield on_sqlite
        return

    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from psycopg.conninfo import make_conninfo
    from psycopg.rows import dict_row
    from psycopg_pool import AsyncConnectionPool

    parts: dict[str, Any] = database.url.translate_connect_args(username="user", database="dbname")
    parts.update(database.url.query)
    pool: AsyncConnectionPool[Any] = AsyncConnectionPool(
        make_conninfo(**parts),
        min_size=1,
        max_size=4,
        open=False,
        check=AsyncConnectionPool.check_connection,
        kwargs={"autocommit": True, "row_factory": dict_row},
    )
    async with pool:
        on_postgres = AsyncPostgresSaver(pool, serde=serde)
        async with locks.hold("checkpoint tables"):
            await on_postgres.setup()
        yield on_postgres


def reencrypt_checkpoints(database: Database, data_dir: Path) -> int:
    """Seal every checkpoint with the first key, in one transaction. Returns how many values there were."""
    if database.is_postgres:
        return database.transact(
            lambda connection: _reencrypt(connection, database.cipher, _SEALED_ON_POSTGRES), write=True
        )
    engine = create_engine(sqlite_url(data_dir / CHECKPOINTS_FILE))
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return _reencrypt(connection, database.cipher, _SEALED_ON_SQLITE)
    finally:
        engine.dispose()


def _reencrypt(connection: sa.Connection, cipher: Cipher, columns: dict[str, str]) -> int:
    count = 0
    for name in filter(sa.inspect(connection).has_table, columns):
        table = sa.Table(name, sa.MetaData(), autoload_with=connection)
        column = table.c[columns[name]]
        for key in connection.execute(sa.select(*table.primary_key).where(column.is_not(None))).all():
            row = [part == value for part, value in zip(table.primary_key, key, strict=True)]
            if sealed := connection.scalar(sa.select(column).where(*row)):
                fresh = cipher.encrypt(cipher.decrypt(sealed))
                count += connection.execute(table.update().where(*row), {column.name: fresh}).rowcount
    return count
