import sqlalchemy as sa
from pydantic import JsonValue

from agent.store.encryption import Sealed
from agent.store.tables import metadata

notes = sa.Table(
    "notes",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("value", Sealed(JsonValue), nullable=False),
    sa.Column("expires_at", sa.Double, index=True),
)

posts = sa.Table(
    "posts",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("channel", sa.String, nullable=False),
    sa.Column("thread", sa.String),
    sa.Column("ts", sa.String),
    sa.Column("digest", sa.String),
    sa.Column("touched_at", sa.Double, nullable=False, index=True),
)
