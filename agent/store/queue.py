"""The queue and its figures, over the channels that a viewer may see."""

import math
from collections.abc import Collection
from typing import Literal, NamedTuple

import sqlalchemy as sa

from agent.store.database import Repository, reads
from agent.store.ledger import UNRANKED
from agent.store.reports import load_records
from agent.store.tables.triage import reports
from schemas.record import Record

View = Literal["open", "mine", "unowned", "overdue"]


class Listing(NamedTuple):
    total: int
    first: list[Record]


class Stats(NamedTuple):
    by_rank: dict[int, int]
    resolved: int
    duplicates: int
    corrected: int
    tokens: int
    median_to_take: float | None
    median_to_resolve: float | None


class Queue(Repository):
    @reads
    def listing(
        self,
        connection: sa.Connection,
        view: View,
        channels: Collection[str],
        user: str,
        now: float,
        limit: int,
    ) -> Listing:
        """By priority, then oldest first. A duplicate is left to its original, if the viewer sees that."""
        narrower: dict[View, sa.ColumnElement[bool]] = {
            "open": sa.true(),
            "mine": reports.c.assignee == user,
            "unowned": reports.c.assignee.is_(None),
            "overdue": reports.c.overdue_at < now,
        }
        shown = sa.and_(
            reports.c.status.in_(["open", "taken"]),
            _within(channels),
            sa.true() if view == "mine" else ~sa.func.coalesce(reports.c.counted_in, "").in_(list(channels)),
            narrower[view],
        )
        first = sa.select(reports.c.id).where(shown).order_by(reports.c.rank, reports.c.id).limit(limit)
        total = connection.scalar(sa.select(sa.func.count()).where(shown)) or 0
        return Listing(total, load_records(connection, connection.scalars(first).all() if total else []))

    @reads
    def stats(self, connection: sa.Connection, channels: Collection[str], since: float) -> Stats:
        shown = _within(channels) & (reports.c.created_at >= since)
        count = sa.func.count
        sums = (
            count(reports.c.duplicate_of),
            count().filter(reports.c.corrected),
            sa.func.sum(reports.c.tokens),
        )
        every_rank = reports.c.rank.in_(range(UNRANKED + 1))  # Leads the planner to the index.
        by_rank = sa.select(reports.c.rank, count(), *sums).where(every_rank, shown).group_by(reports.c.rank)
        totals = connection.execute(by_rank).all()
        duplicates, corrected, tokens = (sum(row[n] for row in totals) for n in (2, 3, 4))

        def count_and_median(wait: sa.Column[float]) -> tuple[int, float | None]:
            # As an expression the channel leads to no other index, which would need a sort.
            has_one = (
                wait > -math.inf,
                reports.c.created_at >= since,
                (reports.c.channel + "").in_(list(channels)),
            )
            among = connection.scalar(sa.select(count()).where(*has_one)) or 0
            middle = sa.select(wait).where(*has_one).order_by(wait).offset(among // 2).limit(1)
            return among, connection.scalar(middle)

        _, to_take = count_and_median(reports.c.seconds_to_take)
        resolved, to_resolve = count_and_median(reports.c.seconds_to_resolve)
        counts = {row[0]: row[1] for row in totals}
        return Stats(counts, resolved, duplicates, corrected, tokens, to_take, to_resolve)


def _within(channels: Collection[str]) -> sa.ColumnElement[bool]:
    return reports.c.channel.in_(list(channels))
