"""Finds jobs that count as under way though no one is running them, and has them run again."""

import asyncio
import time
from collections.abc import Collection
from typing import Any

import structlog
from dbos import DBOS

from agent.store.locks import Locks

log = structlog.get_logger()

# Enough for a live replica to take its lock again after Postgres restarts, and for a dequeued job to start.
_GRACE_SECONDS = 6


def sign_of_life(replica: str) -> str:
    """The lock that a replica holds while it lives."""
    return f"replica:{replica}"


class Rescue:
    def __init__(self, locks: Locks, replica: str, running: Collection[asyncio.Task[Any]]) -> None:
        """Each task in `running` is named for its job."""
        self._locks, self._replica, self._running = locks, replica, running
        self._missed_since: dict[str, float] = {}

    async def look(self) -> None:
        earlier, self._missed_since = self._missed_since, {}  # A look that fails starts the grace anew.
        running = {task.get_name() for task in self._running}
        pending = await DBOS.list_workflows_async(status="PENDING", load_input=False, load_output=False)
        others = {job.executor_id for job in pending if job.executor_id} - {self._replica}
        dead = {replica for replica in others if await self._locks.is_free(sign_of_life(replica))}
        # One of our own is left so when its start or end could not be stored, as on a full disk.
        dropped = {job.workflow_id for job in pending if job.executor_id == self._replica}
        dropped -= running | {task.get_name() for task in self._running}
        now = time.monotonic()
        for missed in dead | dropped:
            if now - (since := earlier.get(missed, now)) < _GRACE_SECONDS:
                self._missed_since[missed] = since
            elif missed in dead:
                adopted = await DBOS.recover_workflows_async([missed])
                log.warning("took over from a dead replica", replica=missed, jobs=len(adopted))
            else:
                await DBOS.resume_workflow_async(missed)
                log.warning("a job was dropped, and runs again", job=missed)
