import sqlalchemy as sa

from agent.store.encryption import Sealed
from agent.store.tables import metadata
from schemas.account import Account, DigestPlan
from schemas.approval import Proposal
from schemas.mail import SendOutcome

accounts = sa.Table(
    "mail_accounts",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("account", Sealed(Account), nullable=False),
)

drafts = sa.Table(
    "mail_drafts",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False, index=True),
    sa.Column("channel", sa.String, nullable=False),
    sa.Column("thread", sa.String),
    sa.Column("proposal", Sealed(Proposal), nullable=False),
    sa.Column("status", sa.String, nullable=False, index=True),
    sa.Column("outcome", Sealed(SendOutcome)),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Column("card", sa.String),
    sa.Column("settled", sa.Boolean, nullable=False, index=True),
)

attachments = sa.Table(
    "mail_attachments",
    metadata,
    sa.Column("draft", sa.String, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("content", Sealed(bytes), nullable=False),
)

conversations = sa.Table(
    "mail_conversations",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("owner", sa.String, nullable=False, index=True),
    sa.Column("touched_at", sa.Double, nullable=False),
)

digests = sa.Table(
    "mail_digests",
    metadata,
    sa.Column("owner", sa.String, primary_key=True),
    sa.Column("due_at", sa.BigInteger, nullable=False, index=True),
    sa.Column("plan", Sealed(DigestPlan), nullable=False),
)
