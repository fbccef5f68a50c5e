"""The queue and its figures, over the channels that a viewer may see."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import sqlalchemy as sa

from agent.store.database import Repository, reads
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
        """By priority, then oldest first. A duplicate is left to its original, unless someone has taken it."""
        narrower: dict[View, sa.ColumnElement[bool]] = {
            "open": sa.true(),
            "mine": reports.c.assignee == user,
            "unowned": reports.c.assignee.is_(None),
            "overdue": reports.c.overdue_at < now,
        }
        shown = sa.and_(
            reports.c.status != "resolved",
            _within(channels),
            reports.c.duplicate_of.is_(None) | reports.c.assignee.is_not(None),
            narrower[view],
        )
        first = sa.select(reports.c.id).where(shown).order_by(reports.c.rank, reports.c.id).limit(limit)
        total = connection.scalar(sa.select(sa.func.count()).where(shown)) or 0
        return Listing(total, load_records(connection, connection.scalars(first).all() if total else []))

    @reads
    def stats(self, connection: sa.Connection, channels: Collection[str], since: float) -> Stats:
        shown = _within(channels) & (reports.c.created_at >= since)
        count = sa.func.count
        totals = connection.execute(
            sa.select(
                reports.c.rank,
                count(),
                count(reports.c.taken_at),
                count(reports.c.resolved_at),
                count(reports.c.duplicate_of),
                count().filter(reports.c.corrected),
                sa.func.sum(reports.c.tokens),
            )
            .where(shown)
            .group_by(reports.c.rank)
        ).all()
        taken, resolved, duplicates, corrected, tokens = (sum(row[n] for row in totals) for n in range(2, 7))

        def median(moment: sa.Column[float], among: int) -> float | None:
            wait = moment - reports.c.created_at
            middle = (
                sa.select(wait).where(shown, moment.is_not(None)).order_by(wait).offset(among // 2).limit(1)
            )
            return connection.scalar(middle)

        return Stats(
            {row[0]: row[1] for row in totals},
            resolved,
            duplicates,
            corrected,
            tokens,
            median(reports.c.taken_at, taken),
            median(reports.c.resolved_at, resolved),
        )


def _within(channels: Collection[str]) -> sa.ColumnElement[bool]:
    return reports.c.channel.in_(list(channels))
