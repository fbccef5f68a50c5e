"""Kept-alive IMAP connections, and the threads that wait on them."""

import asyncio
import imaplib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

from agent.mail.transport.errors import MailError, MailNotFound, MailUnavailable
from agent.mail.transport.imap import Connection
from agent.mail.transport.network import Network, explain
from schemas.mail import Login

T = TypeVar("T")

THREADS = 64
CONNECTIONS_PER_ACCOUNT = 3
MAX_IDLE_CONNECTIONS = 100
# Many servers let an open connection outlive its password, so each logs in afresh this often.
MAX_AGE_SECONDS = 300
# A task is several commands, each with the network's time-out.
TIMEOUTS_PER_TASK = 4


class Pool:
    """All state is touched on the event loop only; a connection is in one thread's hands at a time."""

    def __init__(self, network: Network, idle_seconds: float) -> None:
        self._network = network
        self._idle_seconds = idle_seconds
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="imap")
        self._turns: WeakValueDictionary[Login, asyncio.Semaphore] = WeakValueDictionary()
        self._idle: dict[Connection, asyncio.TimerHandle] = {}
        self._busy: set[Connection] = set()

    async def run(self, login: Login, task: Callable[[Connection], T]) -> T:
        """Run a task that is safe to repeat: a kept connection may turn out to be dead."""
        turn = self._turns.setdefault(login, asyncio.Semaphore(CONNECTIONS_PER_ACCOUNT))
        try:
            async with asyncio.timeout(self._network.timeout * TIMEOUTS_PER_TASK), turn:
                if kept := self._take(login):
                    try:
                        return await self._run_on(kept, task)
                    except (imaplib.IMAP4.abort, OSError):
                        pass
                return await self._run_on(Connection(login), task)
        except (imaplib.IMAP4.abort, OSError) as error:
            raise explain(error, login.imap, "imap") from None
        except imaplib.IMAP4.error:
            # Its words may quote a mail or a search, so they stay out of errors and logs.
            message = f"The IMAP server {login.imap} refused the request, or gave an answer that is not IMAP."
            raise MailUnavailable(message) from None

    async def _run_on(self, connection: Connection, task: Callable[[Connection], T]) -> T:
        def work() -> T:
            if not connection.is_open:
                connection.open(self._network)
            connection.begin()
            return task(connection)

        self._busy.add(connection)
        healthy = False
        try:
            result = await asyncio.get_running_loop().run_in_executor(self._threads, work)
            healthy = True
            return result
        except MailError as error:
            healthy = isinstance(error, MailNotFound)
            raise
        finally:
            if healthy and connection in self._busy:
                self._keep(connection)
            else:
                connection.close()
            self._busy.discard(connection)

    def _take(self, login: Login) -> Connection | None:
        for connection in [kept for kept in reversed(self._idle) if kept.login.address == login.address]:
            if time.monotonic() - connection.opened > MAX_AGE_SECONDS:
                self._drop(connection)
            elif connection.login == login:
                self._idle.pop(connection).cancel()
                return connection
        return None

    def _keep(self, connection: Connection) -> None:
        self._idle[connection] = asyncio.get_running_loop().call_later(
            self._idle_seconds, self._drop, connection
        )
        if len(self._idle) > MAX_IDLE_CONNECTIONS:
            self._drop(next(iter(self._idle)))

    def _drop(self, connection: Connection) -> None:
        self._idle.pop(connection).cancel()
        connection.close()

    def forget(self, address: str) -> None:
        """Close an account's idle connections now, and its busy ones as they finish."""
        for connection in [kept for kept in self._idle if kept.login.address == address]:
            self._drop(connection)
        self._busy = {connection for connection in self._busy if connection.login.address != address}

    def close(self) -> None:
        for connection in list(self._idle):
            self._drop(connection)
        while self._busy:
            self._busy.pop().close()
        self._threads.shutdown(wait=False, cancel_futures=True)
