"""Work that need not survive a restart: answers to read-only commands, and recurring chores."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

import structlog

log = structlog.get_logger()

Chore = Callable[[], Coroutine[Any, Any, object]]


class Background:
    def __init__(self) -> None:
        self._chores: list[tuple[float, Chore, bool]] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def soon(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Run it without holding up the ack."""
        task = asyncio.create_task(_logged(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def every(self, seconds: float, chore: Chore, *, at_start: bool = True) -> None:
        """Run it again that long after each run. Every replica does."""
        self._chores.append((seconds, chore, at_start))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loops = [asyncio.create_task(_repeat(*chore)) for chore in self._chores]
        try:
            yield
        finally:
            for loop in loops:
                loop.cancel()
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=2)
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*loops, *self._tasks, return_exceptions=True)


async def _repeat(seconds: float, chore: Chore, at_start: bool) -> None:
    await asyncio.sleep(0 if at_start else seconds)
    while True:
        await _logged(chore())
        await asyncio.sleep(seconds)


async def _logged(work: Awaitable[object]) -> None:
    try:
        await work
    except Exception:
        log.exception("background work failed")
