"""Named locks. On Postgres they hold across replicas, and are freed when their holder dies."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

import sqlalchemy as sa

from agent.store.database import Database, explaining_failure

_TRY = sa.text("SELECT pg_try_advisory_lock(hashtextextended(:name, 0))")
_FREE = sa.text("SELECT pg_advisory_unlock(hashtextextended(:name, 0))")
_PING = sa.text("SELECT true")
# Without these the server would hold the locks of a machine that vanished for hours.
_NOTICE_DEATH = "SET tcp_keepalives_idle=10; SET tcp_keepalives_interval=5; SET tcp_keepalives_count=3"
# After a restart of the server, every replica has this long to take its own locks again.
_RECLAIM_SECONDS = 3


class Locks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._local: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._held: set[str] = set()
        self._lost: set[str] = set()  # Held here, and not on the server.
        self._session: sa.Connection | None = None
        self._reclaiming_until = 0.0
        self._thread = ThreadPoolExecutor(1, "locks")

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        local = self._local.setdefault(name, asyncio.Lock())
        async with local:
            try:
                wait = 0.01
                while self._database.is_postgres and not await self._call(self._take, name):
                    await asyncio.sleep(wait)
                    wait = min(wait * 2, 0.5)
                yield
            finally:
                if self._database.is_postgres:
                    await self._call(self._free, name)

    async def is_free(self, name: str) -> bool:
        """Whether no replica holds it. Postgres only."""
        return await self._call(
            lambda name: name not in self._held and self._take(name) and self._free(name), name
        )

    async def keep_alive(self) -> None:
        """Notices a restarted server, and takes the locks again. Postgres only."""
        await self._call(lambda name: self._ask(_PING, name), "")

    def close(self) -> None:
        self._thread.shutdown()
        if self._session:
            self._session.invalidate()

    async def _call(self, work: Callable[[str], bool], name: str) -> bool:
        with explaining_failure():
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, name)

    def _take(self, name: str) -> bool:
        self._connected()
        if taken := time.monotonic() >= self._reclaiming_until and self._ask(_TRY, name):
            self._held.add(name)
        return taken

    def _free(self, name: str) -> bool:
        if name in self._held:
            self._held.remove(name)
            self._lost.discard(name)
            with suppress(sa.exc.OperationalError):  # The lock went with the session.
                self._ask(_FREE, name)
        return True

    def _ask(self, statement: sa.TextClause, name: str) -> bool:
        return bool(self._connected().scalar(statement, {"name": name}))

    def _connected(self) -> sa.Connection:
        if self._session is None or self._session.invalidated:
            was_lost = self._session is not None
            self._session = self._database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            self._session.exec_driver_sql(_NOTICE_DEATH)
            self._lost = set(self._held)
            self._reclaiming_until = time.monotonic() + _RECLAIM_SECONDS * was_lost
        # Our own last session may linger on the server, and keep them for a while.
        self._lost = {name for name in self._lost if not self._session.scalar(_TRY, {"name": name})}
        return self._session
