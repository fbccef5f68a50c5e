"""What a tracker offers, and how one without idempotency keys still files a ticket once."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Protocol

from agent.trackers.errors import NotTaken, TrackerRefusal, TrackerUnsure
from schemas.trackers import Filed, Ticket

Remember = Callable[[float | None], Awaitable[object]]


class Tracker(Protocol):
    name: str

    async def file(self, ticket: Ticket, *, sent_at: float | None, remember: Remember) -> Filed:
        """File the ticket, or find the one that an earlier call filed. One call at a time per ticket.

        `remember` durably stores when a request that may have filed it was last sent, and `sent_at`
        is what it last stored.
        """

    async def check(self) -> None:
        """Raise if the token or the policy is wrong. Files nothing."""


def require_settled(name: str, sent_at: float, lag: float) -> None:
    """Finding nothing proves nothing until the service has had `lag` seconds to show the ticket."""
    if (left := sent_at + lag - time.time()) > 0:
        raise TrackerUnsure(f"{name} may have filed the ticket, but does not show it yet.", left)


@asynccontextmanager
async def in_doubt(remember: Remember) -> AsyncIterator[None]:
    """Wraps a create. The time is stored first, so that a crash cannot lose it."""
    await remember(time.time())
    try:
        yield
    except (TrackerRefusal, NotTaken):
        await remember(None)
        raise
