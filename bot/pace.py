"""Acks come first. When the process is saturated, work that can wait does so here, out of their way."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from agent.turnstile import Turnstile

# A listener that takes longer is waiting for Slack or the disk, and holding work back would not help it.
_PRECEDENCE_SECONDS = 0.25
_RUSH = 25
_LAST_CARDS_SECONDS = 0.3
_LONGEST_RUSH_SECONDS = 5


class Pace:
    def __init__(self) -> None:
        self._unacked: set[object] = set()
        self._all_acked = asyncio.Event()
        self._all_acked.set()
        self._line = Turnstile(1)
        self._starts: deque[float] = deque(maxlen=_RUSH)
        self._in_hand = 0
        self._calm = asyncio.Event()
        self._calm.set()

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

    @contextmanager
    def triaging(self) -> Iterator[None]:
        """A rush begins with many reports in one second. It ends with their cards, or soon in any case."""
        self._starts.append(time.monotonic())
        if len(self._starts) == _RUSH and self._starts[-1] - self._starts[0] < 1 and not self.in_a_rush:
            self._calm.clear()
            self._end_rush(_LONGEST_RUSH_SECONDS)
        self._in_hand += 1
        try:
            yield
        finally:
            self._in_hand -= 1
            if not self._in_hand and self.in_a_rush:
                self._end_rush(_LAST_CARDS_SECONDS)

    @property
    def in_a_rush(self) -> bool:
        return not self._calm.is_set()

    async def after_the_rush(self, rank: float) -> None:
        """For what should not delay a burst's cards."""
        await self._calm.wait()
        await self.give_way(rank)

    async def give_way(self, rank: float) -> None:
        """One waiter goes on in each turn of the event loop, lowest rank first, while no ack is owed."""
        async with self._line.turn(rank):
            await self._all_acked.wait()
            await asyncio.sleep(0)

    def _forget(self, request: object) -> None:
        self._unacked.discard(request)
        if not self._unacked:
            self._all_acked.set()

    def _end_rush(self, seconds: float) -> None:
        asyncio.get_running_loop().call_later(seconds, self._calm.set)
