"""Reading and changing reports."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import sqlalchemy as sa

from agent.store.database import Repository, reads, writes
from agent.store.ledger import GET_RECORD, Ledger
from agent.store.tables.triage import fingerprints, messages, records, reports
from schemas.record import Record

T = TypeVar("T")

_BATCH = 500
_SEVERAL = sa.select(records.c.record).where(records.c.id.in_(sa.bindparam("wanted", expanding=True)))
_DUE = sa.select(reports.c.id, reports.c.due_at).where(reports.c.due_at <= sa.bindparam("now")).limit(_BATCH)
_NEW_FINGERPRINTS = sa.select(fingerprints).where(fingerprints.c.seq > sa.bindparam("seq"))


def load_records(connection: sa.Connection, ids: Sequence[int]) -> list[Record]:
    """In the order asked for, without those that are gone."""
    found = {record.id: record for record in connection.scalars(_SEVERAL, {"wanted": ids})} if ids else {}
    return [found[report_id] for report_id in ids if report_id in found]


class Reports(Repository):
    async def change(self, work: Callable[[Ledger], T]) -> T:
        """Run `work` as the only writer, and save what it changed."""

        def transaction(connection: sa.Connection) -> T:
            ledger = Ledger(connection)
            outcome = work(ledger)
            ledger.save()
            return outcome

        return await self.database.run(transaction, write=True)

    @reads
    def get(self, connection: sa.Connection, report_id: int) -> Record | None:
        record: Record | None = connection.scalar(GET_RECORD, {"wanted": report_id})
        return record

    @reads
    def knows(self, connection: sa.Connection, channel: str, ts: str) -> bool:
        """Whether the message is a part of a report, or has been deleted."""
        return Ledger(connection).message(channel, ts) is not None

    @reads
    def several(self, connection: sa.Connection, ids: Sequence[int]) -> list[Record]:
        return load_records(connection, ids)

    @reads
    def with_related(self, connection: sa.Connection, report_id: int) -> tuple[Record | None, list[Record]]:
        record: Record | None = connection.scalar(GET_RECORD, {"wanted": report_id})
        return record, load_records(connection, record.related if record else [])

    @reads
    def page(self, connection: sa.Connection, after_id: int) -> list[Record]:
        """The next reports by id; none at the end."""
        query = sa.select(records.c.record).where(records.c.id > after_id).order_by(records.c.id)
        return list(connection.scalars(query.limit(_BATCH)))

    @reads
    def due(self, connection: sa.Connection, now: float) -> list[tuple[int, float]]:
        return [(row.id, row.due_at) for row in connection.execute(_DUE, {"now": now})]

    @reads
    def fingerprints_after(
        self, connection: sa.Connection, seq: int
    ) -> Sequence[sa.Row[int, int, str, bytes | None]]:
        return connection.execute(_NEW_FINGERPRINTS, {"seq": seq}).all()

    @writes
    def forget_deleted_before(self, connection: sa.Connection, cutoff: float) -> None:
        connection.execute(messages.delete().where(messages.c.deleted_at < cutoff))

    @writes
    def forget_removals_up_to(self, connection: sa.Connection, seq: int) -> None:
        removal = fingerprints.c.fingerprint.is_(None)
        connection.execute(fingerprints.delete().where(removal, fingerprints.c.seq <= seq))
