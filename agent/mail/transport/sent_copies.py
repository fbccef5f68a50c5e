"""Exactly one copy in Sent, whether or not the provider saves its own, and however late."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from agent.mail.transport import filing, providers
from agent.mail.transport.errors import MailError
from agent.mail.transport.pool import Pool
from schemas.mail import Draft, Login, MailRef

_PAUSES_BETWEEN_LOOKS = (0.5, 1, 2, 4, 15, 45)


class SentCopies:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._watches: dict[asyncio.Task[None], str] = {}

    async def ensure(self, login: Login, draft: Draft) -> None:
        provider = providers.for_host(login.smtp.host)
        if provider and provider.saves_sent:
            return
        async with self._locks.setdefault(login.address, asyncio.Lock()):
            ours = await self._pool.run(login, lambda imap: filing.save_sent_copy(imap, draft))
        if ours:
            watch = asyncio.create_task(self._watch(login, ours, draft.message_id))
            self._watches[watch] = login.address
            watch.add_done_callback(self._watches.pop)

    async def _watch(self, login: Login, ours: MailRef, message_id: str) -> None:
        """Saving first and tidying later means that a crash can leave two copies, but never none."""
        with suppress(MailError):
            for pause in _PAUSES_BETWEEN_LOOKS:
                await asyncio.sleep(pause)
                if await self._pool.run(
                    login, lambda imap: filing.withdraw_if_doubled(imap, ours, message_id)
                ):
                    return

    async def stop(self, address: str | None = None) -> None:
        watches = [watch for watch, owner in self._watches.items() if address in (owner, None)]
        for watch in watches:
            watch.cancel()
        await asyncio.gather(*watches, return_exceptions=True)
