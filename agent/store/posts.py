"""What the bot has posted, or begun to post, by key. It holds no text."""

import time
from typing import NamedTuple

import sqlalchemy as sa

from agent.store.database import Repository, reads, writes
from agent.store.tables.shared import posts


class Post(NamedTuple):
    channel: str
    thread: str | None
    ts: str | None
    """None while it is not known whether the message went out."""
    digest: str | None
    touched_at: float


_KEY = posts.c.key == sa.bindparam("wanted")
_GET = sa.select(*(posts.c[field] for field in Post._fields)).where(_KEY)
_UPDATE = posts.update().where(_KEY)


def report_prefix(report_id: int) -> str:
    """Of the keys of a report's messages. These last as long as the report, or it would get a second card."""
    return f"report:{report_id}:"


def under(prefix: str) -> sa.ColumnElement[bool]:
    return posts.c.key.startswith(prefix, autoescape=True)


class PostLog(Repository):
    @writes
    def begin(self, connection: sa.Connection, key: str, channel: str, thread: str | None) -> Post | None:
        """The earlier post under this key. If there is none, the attempt is noted before it is made."""
        if row := connection.execute(_GET, {"wanted": key}).first():
            return Post(*row)
        connection.execute(
            posts.insert(), {"key": key, "channel": channel, "thread": thread, "touched_at": time.time()}
        )
        return None

    @writes
    def finish(self, connection: sa.Connection, key: str, ts: str, digest: str) -> None:
        connection.execute(_UPDATE, {"wanted": key, "ts": ts, "digest": digest, "touched_at": time.time()})

    @reads
    def get(self, connection: sa.Connection, key: str) -> Post | None:
        row = connection.execute(_GET, {"wanted": key}).first()
        return Post(*row) if row else None

    @reads
    def keys_under(self, connection: sa.Connection, prefix: str) -> list[str]:
        return list(connection.scalars(sa.select(posts.c.key).where(under(prefix))))

    @writes
    def forget(self, connection: sa.Connection, key: str) -> None:
        connection.execute(posts.delete().where(_KEY), {"wanted": key})

    @writes
    def forget_before(self, connection: sa.Connection, cutoff: float) -> None:
        connection.execute(posts.delete().where(posts.c.touched_at < cutoff, ~under("report:")))
