"""A semaphore that admits the most pressing waiter first."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turnstile:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._inside = 0
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._reopening: asyncio.TimerHandle | None = None

    @property
    def paused(self) -> bool:
        return self._reopening is not None

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def pause(self, seconds: float) -> None:
        if self._reopening:
            self._reopening.cancel()
        self._reopening = asyncio.get_running_loop().call_later(seconds, self._reopen)

    @asynccontextmanager
    async def turn(self, rank: float) -> AsyncIterator[None]:
        """The lowest rank goes first; equal ranks go in order of arrival."""
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), admitted))
        self._admit()
        try:
            await admitted
            yield
        finally:
            if not admitted.cancelled():
                self._inside -= 1
                self._admit()

    def _reopen(self) -> None:
        self._reopening = None
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._inside < self.limit and not self.paused:
            admitted = heapq.heappop(self._waiting)[2]
            if not admitted.cancelled():
                self._inside += 1
                admitted.set_result(None)
