"""Acks come first. When the process is saturated, work that can wait does so here, out of their way."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from agent.turnstile import Turnstile

# A listener that takes longer is waiting for Slack or the disk, and holding work back would not help it.
_PRECEDENCE_SECONDS = 0.25


class Pace:
    def __init__(self) -> None:
        self._unacked: set[object] = set()
        self._all_acked = asyncio.Event()
        self._all_acked.set()
        self._line = Turnstile(1)

    @contextmanager
    def acking(self) -> Iterator[None]:
        request = object()
        self._unacked.add(request)
        self._all_acked.clear()
        overdue = asyncio.get_running_loop().call_later(_PRECEDENCE_SECONDS, self._forget, request)
        try:
            yield
        finally:
            overdue.cancel()
            self._forget(request)

    async def give_way(self, rank: float) -> None:
        """One waiter goes on in each turn of the event loop, lowest rank first, while no ack is owed."""
        async with self._line.turn(rank):
            await self._all_acked.wait()
            await asyncio.sleep(0)

    def _forget(self, request: object) -> None:
        self._unacked.discard(request)
        if not self._unacked:
            self._all_acked.set()
