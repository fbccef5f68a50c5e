"""Durable jobs on DBOS. A job carries ids only, may run more than once, and is retried if it raises."""

import asyncio
import contextvars
import functools
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import structlog
from dbos import DBOS, DBOSClient, EnqueueOptions

from agent.store.database import Database, StorageError, create_engine, explaining_failure
from agent.store.locks import Locks
from agent.store.opening import sqlite_url
from bot.metrics import JOB_FAILURES, JOB_SECONDS
from bot.rescue import Rescue, sign_of_life

log = structlog.get_logger()

Queue = Literal["triage", "chat", "clicks", "reactions"]
Handler = Callable[..., Awaitable[object]]

JOBS_FILE = "jobs.db"
# Waiting jobs are tied to these two, and to their handlers' names and arguments: none may change.
_APPLICATION = "gatepost"
_VERSION = "1"
# A waiting job is a coroutine and costs little. The model and Slack have their own, narrower, turnstiles.
_QUEUES: dict[Queue, dict[str, Any]] = {
    "triage": {"worker_concurrency": 2000},
    "chat": {"worker_concurrency": 100, "partition_concurrency": 1},
    "clicks": {"worker_concurrency": 500},
    "reactions": {"worker_concurrency": 20},
}
_QUICK_RETRIES = (0.2, 1, 3, 10, 30)
_SLOW_RETRY_SECONDS = 300
_SLOW_RETRIES = 288
_DRAIN_SECONDS = 25
_BETWEEN_WAKES_SECONDS = 0.04
_KEEP_FINISHED_SECONDS = 2 * 86400  # Slack may redeliver for a day, and a finished job's id turns that away.


class Jobs:
    def __init__(self, database: Database, locks: Locks, data_dir: Path) -> None:
        self._shared = database.is_postgres
        self._url = database.url if self._shared else sqlite_url(data_dir / JOBS_FILE)
        self._locks = locks
        self._executor_id = uuid.uuid4().hex if self._shared else "local"
        self._handlers: dict[str, tuple[Queue, Handler]] = {}
        self._running: set[asyncio.Task[Any]] = set()
        self._enqueuer = ThreadPoolExecutor(1, "enqueue")
        self._resting: dict[Queue, bool] = {}  # Whether each is owed another wake.
        self._stopped = False
        self.rescue = Rescue(locks, self._executor_id, self._running)

    def register(self, name: str, queue: Queue, handler: Handler) -> None:
        self._handlers[name] = (queue, handler)

    async def enqueue(
        self,
        name: str,
        *ids: str | int,
        key: str | None = None,
        priority: int = 10,
        partition: str | None = None,
        delay: float = 0,
    ) -> None:
        """Store a job. One with the same name and key (by default, its ids) runs only once.

        A lower priority goes first. Jobs on the `chat` queue need a partition, and run in order within it.
        """
        identity = f"{name}:{':'.join(map(str, ids)) if key is None else key}"
        await self._enqueue(identity, name, list(ids), 0, priority, partition, delay)

    async def _enqueue(
        self,
        identity: str,
        name: str,
        ids: list[Any],
        round_: int,
        priority: int,
        partition: str | None,
        delay: float,
    ) -> None:
        queue = self._handlers[name][0]
        options = EnqueueOptions(
            workflow_name="job",
            queue_name=queue,
            workflow_id=identity,
            app_version=_VERSION,
            priority=priority,
        )
        if partition:
            options["queue_partition_key"] = partition
        if delay > 0:
            options["delay_seconds"] = delay
        store = functools.partial(DBOS.enqueue_workflow_with_options, options, name, ids, round_, partition)
        with explaining_failure():
            await asyncio.get_running_loop().run_in_executor(self._enqueuer, store)
        self._wake(queue)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On leaving, jobs under way get time to finish. The rest stay stored for the next start."""
        async with AsyncExitStack() as stack:
            engine = create_engine(self._url)
            stack.callback(engine.dispose)
            await stack.enter_async_context(self._locks.hold(sign_of_life(self._executor_id)))
            async with self._locks.hold("job tables"):
                await asyncio.to_thread(self._declare_queues, engine)
            DBOS(
                config={
                    "name": _APPLICATION,
                    "application_version": _VERSION,
                    "executor_id": self._executor_id,
                    "system_database_url": self._url.render_as_string(hide_password=False),
                    "system_database_engine": engine,
                    "use_listen_notify": False,
                    "log_level": "WARNING",
                }
            )
            stack.push_async_callback(self._stop)
            loop = asyncio.get_running_loop()

            @DBOS.workflow(name="job", max_recovery_attempts=None)
            async def job(name: str, ids: list[Any], round_: int, partition: str | None) -> None:
                identity = str(DBOS.workflow_id)
                work = self._tracked(identity, self._run(identity, name, ids, round_, partition))
                if asyncio.get_running_loop() is loop:
                    await work
                else:  # DBOS turns to a loop of its own whenever ours is paused.
                    await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))

            DBOS.launch()
            for queue in _QUEUES:
                DBOS.wake_queue(queue)
            yield

    def _declare_queues(self, engine: Any) -> None:
        """Before launch, or they would go unnoticed for a second."""
        engine.connect().close()
        DBOS.migrate(self._url.render_as_string(hide_password=False))
        client = DBOSClient(system_database_engine=engine, application_name=_APPLICATION)
        for queue, limits in _QUEUES.items():
            client.register_queue(queue, polling_interval_sec=0.5, on_conflict="always_update", **limits)
        client.destroy()

    async def _tracked(self, identity: str, work: Coroutine[Any, Any, None]) -> None:
        # In a clean context DBOS does not record, and later replay, what the handler enqueues.
        task = asyncio.create_task(work, name=identity, context=contextvars.Context())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        await task

    async def _run(
        self, identity: str, name: str, ids: list[Any], round_: int, partition: str | None
    ) -> None:
        queue, handler = self._handlers[name]
        while (
            not await _succeeds(identity, name, functools.partial(handler, *ids)) and round_ < _SLOW_RETRIES
        ):
            again = f"{identity.partition('#')[0]}#{round_ + 1}"
            delay = min(10 * 2**round_, _SLOW_RETRY_SECONDS)
            with suppress(StorageError):  # While it cannot be stored for later, it keeps trying here.
                await self._enqueue(again, name, ids, round_ + 1, 10, partition, delay)
                break
        if partition:  # The next in line can start once DBOS has recorded this one's end.
            asyncio.get_running_loop().call_later(0.02, self._wake, queue)

    def _wake(self, queue: Queue) -> None:
        """At once; but in a burst once for several jobs, since each look at a queue costs milliseconds."""
        if queue in self._resting:
            self._resting[queue] = True
        elif not self._stopped:
            DBOS.wake_queue(queue)
            self._resting[queue] = False
            asyncio.get_running_loop().call_later(_BETWEEN_WAKES_SECONDS, self._end_rest, queue)

    def _end_rest(self, queue: Queue) -> None:
        if self._resting.pop(queue):
            self._wake(queue)

    async def _stop(self) -> None:
        deadline = time.monotonic() + _DRAIN_SECONDS
        await asyncio.sleep(0.1)  # What was acked a moment ago is still being dequeued.
        while self._running and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait(self._running, timeout=left)
            await asyncio.sleep(0.05)
        self._stopped = True
        loop = asyncio.get_running_loop()
        await loop.run_in_executor(self._enqueuer, functools.partial(DBOS.destroy, destroy_registry=True))
        loop.set_default_executor(ThreadPoolExecutor())  # DBOS had put its own there, and has shut it down.
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        self._enqueuer.shutdown()

    async def forget_finished(self, seconds: float = _KEEP_FINISHED_SECONDS) -> None:
        before = datetime.fromtimestamp(time.time() - seconds, UTC).isoformat()
        while finished := await DBOS.list_workflows_async(
            status=["SUCCESS", "ERROR"], end_time=before, limit=500, load_input=False, load_output=False
        ):
            await DBOS.delete_workflows_async([job.workflow_id for job in finished])


async def _succeeds(identity: str, name: str, work: Callable[[], Awaitable[object]]) -> bool:
    for wait in (*_QUICK_RETRIES, 0):
        try:
            with JOB_SECONDS.labels(name).time():
                await work()
            return True
        except Exception:
            JOB_FAILURES.labels(name).inc()
            log.exception("job failed", job=identity)
            await asyncio.sleep(wait)
    return False
