import sqlalchemy as sa

from agent.store.encryption import Sealed
from agent.store.tables import metadata
from schemas.record import Record
from schemas.triage import Lesson

# What the queue is sorted and counted by. It repeats parts of the record, and holds no text.
reports = sa.Table(
    "reports",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("channel", sa.String, nullable=False),
    sa.Column("thread", sa.String, nullable=False),
    sa.Column("reporter", sa.String, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("rank", sa.Integer, nullable=False),
    sa.Column("assignee", sa.String),
    sa.Column("duplicate_of", sa.Integer, index=True),
    sa.Column("counted_in", sa.String),
    sa.Column("related", sa.String, nullable=False),
    sa.Column("corrected", sa.Boolean, nullable=False),
    sa.Column("unheard", sa.Boolean, nullable=False),
    sa.Column("tokens", sa.Integer, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("active_at", sa.Double, nullable=False),
    sa.Column("seconds_to_take", sa.Double),
    sa.Column("seconds_to_resolve", sa.Double),
    sa.Column("overdue_at", sa.Double),
    sa.Column("due_at", sa.Double, index=True),
    # These answer the queue's questions without a look at the table.
    sa.Index("ix_reports_queue", "status", "channel", "assignee", "counted_in", "overdue_at", "rank"),
    sa.Index("ix_reports_totals", "rank", "channel", "created_at", "duplicate_of", "corrected", "tokens"),
    sa.Index("ix_reports_taken", "seconds_to_take", "created_at", "channel"),
    sa.Index("ix_reports_resolved", "seconds_to_resolve", "created_at", "channel"),
    sa.Index("ix_reports_thread", "channel", "thread"),
    sa.Index("ix_reports_reporter", "reporter", "channel", "id"),
    sqlite_autoincrement=True,
)

records = sa.Table(
    "records",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("record", Sealed(Record), nullable=False),
)

# A deleted message keeps its row, so that a late redelivery cannot bring it back.
messages = sa.Table(
    "messages",
    metadata,
    sa.Column("channel", sa.String, primary_key=True),
    sa.Column("ts", sa.String, primary_key=True),
    sa.Column("report_id", sa.Integer, index=True),
    sa.Column("deleted_at", sa.Double),
)

# In these two a change is a new row, and a removal an empty one: each replica reads on from its last `seq`.
fingerprints = sa.Table(
    "fingerprints",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("report_id", sa.Integer, nullable=False, unique=True),
    sa.Column("channel", sa.String, nullable=False),
    sa.Column("fingerprint", Sealed(bytes)),
    sqlite_autoincrement=True,
)

lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("id", sa.String, nullable=False, unique=True),
    sa.Column("lesson", Sealed(Lesson)),
    sqlite_autoincrement=True,
)
