"""Tables of the mail job."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "mail_accounts",
        sa.Column("owner", sa.String, primary_key=True),
        sa.Column("account", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "mail_drafts",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False, index=True),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("thread", sa.String),
        sa.Column("proposal", sa.LargeBinary, nullable=False),
        sa.Column("status", sa.String, nullable=False, index=True),
        sa.Column("outcome", sa.LargeBinary),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("changed_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("card", sa.String),
        sa.Column("settled", sa.Boolean, nullable=False, index=True),
    )
    op.create_table(
        "mail_attachments",
        sa.Column("draft", sa.String, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "mail_conversations",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False, index=True),
        sa.Column("touched_at", sa.Double, nullable=False),
    )
    op.create_table(
        "mail_digests",
        sa.Column("owner", sa.String, primary_key=True),
        sa.Column("due_at", sa.BigInteger, nullable=False, index=True),
        sa.Column("plan", sa.LargeBinary, nullable=False),
    )
