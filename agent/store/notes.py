"""Small encrypted values by key: what a job needs beyond ids, and what a command sets."""

import time
from typing import Any

import sqlalchemy as sa
from pydantic import JsonValue

from agent.store.database import Repository, reads, upsert, writes
from agent.store.tables.shared import notes


class Notes(Repository):
    @writes
    def put(self, connection: sa.Connection, key: str, value: JsonValue, *, seconds: float | None) -> None:
        expires_at = None if seconds is None else time.time() + seconds
        upsert(connection, notes, key=key, value=value, expires_at=expires_at)

    @reads
    def get(self, connection: sa.Connection, key: str) -> Any:
        alive = notes.c.expires_at.is_(None) | (notes.c.expires_at > time.time())
        return connection.scalar(sa.select(notes.c.value).where(notes.c.key == key, alive))

    @writes
    def drop(self, connection: sa.Connection, key: str) -> bool:
        """True for the one caller that removed it."""
        return bool(connection.execute(notes.delete().where(notes.c.key == key)).rowcount)

    @writes
    def drop_expired(self, connection: sa.Connection) -> None:
        connection.execute(notes.delete().where(notes.c.expires_at < time.time()))
