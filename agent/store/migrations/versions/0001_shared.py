"""Tables that both jobs use."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "notes",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("value", sa.LargeBinary, nullable=False),
        sa.Column("expires_at", sa.Double, index=True),
    )
    op.create_table(
        "posts",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("thread", sa.String),
        sa.Column("ts", sa.String),
        sa.Column("digest", sa.String),
        sa.Column("touched_at", sa.Double, nullable=False, index=True),
    )
