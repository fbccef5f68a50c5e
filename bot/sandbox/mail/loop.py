"""An event loop on its own thread, so that the servers answer while their caller blocks."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class ServerLoop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        # Clients that hang up mid-handshake, as a probe for TLS does, are no fault of the server's.
        self.loop.set_exception_handler(lambda _loop, _context: None)
        self._thread = threading.Thread(target=self.loop.run_forever, name="mail-sandbox", daemon=True)
        self._servers: list[asyncio.Server] = []
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def listen(self, starting: Coroutine[Any, Any, asyncio.Server]) -> int:
        self._servers.append(self.run(starting))
        return int(self._servers[-1].sockets[0].getsockname()[1])

    def stop(self) -> None:
        self.run(self._finish())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    async def _finish(self) -> None:
        for server in self._servers:
            server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=2)
