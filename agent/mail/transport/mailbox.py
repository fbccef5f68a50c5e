"""One person's mailbox. Every method may raise a `MailError`, and is safe to call concurrently."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from agent.mail.transport import arrivals, filing, folders, reading, search
from agent.mail.transport.errors import MailNotFound
from agent.mail.transport.imap import Connection
from agent.mail.transport.pool import Pool
from agent.mail.transport.sent_copies import SentCopies
from schemas.mail import (
    Arrivals,
    Attachment,
    Cursor,
    Draft,
    Folder,
    Login,
    Mail,
    MailRef,
    MailSummary,
    SearchQuery,
)
from schemas.mail_text import one_line

P = ParamSpec("P")
T = TypeVar("T")


class Mailbox:
    def __init__(self, login: Login, pool: Pool, sent_copies: SentCopies) -> None:
        self.login = login
        self._pool = pool
        self._sent_copies = sent_copies

    async def _run(
        self, task: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._pool.run(self.login, lambda imap: task(imap, *args, **kwargs))

    async def folders(self) -> list[Folder]:
        return await self._run(folders.list_folders)

    async def newest(
        self, limit: int = 20, *, folder: str = "INBOX", unread_only: bool = False
    ) -> list[MailSummary]:
        return await self._run(search.newest, folder, limit, unread_only)

    async def search(self, query: SearchQuery) -> list[MailSummary]:
        """Newest first."""
        return await self._run(search.search, query)

    async def read(self, ref: MailRef) -> Mail:
        return await self._run(reading.read, ref)

    async def thread(self, ref: MailRef, limit: int = 20) -> list[Mail]:
        """The last `limit` mails of the conversation, the person's own included, oldest first."""
        summaries = await self._run(search.thread, ref)
        return await self._read_each(summary.ref for summary in summaries[-limit:])

    async def previews(self, refs: Iterable[MailRef], chars: int = 300) -> dict[MailRef, str]:
        """How each mail starts. One that has gone is left out."""
        return {mail.ref: one_line(mail.reply_text)[:chars] for mail in await self._read_each(refs)}

    async def _read_each(self, refs: Iterable[MailRef]) -> list[Mail]:
        mails = []
        for ref in refs:
            with suppress(MailNotFound):
                mails.append(await self.read(ref))
        return mails

    async def attachments(self, ref: MailRef) -> list[Attachment]:
        return await self._run(reading.attachments, ref)

    async def never_written_to(self, addresses: Iterable[str]) -> list[str]:
        """Those of the addresses that no mail in Sent went to."""
        return await self._run(search.never_written_to, list(addresses))

    async def find(self, message_id: str, folder: str | None = None) -> MailSummary | None:
        return await self._run(search.find, message_id, folder)

    async def in_sent(self, message_id: str) -> bool:
        return await self._run(filing.in_sent, message_id)

    async def ensure_sent_copy(self, draft: Draft) -> None:
        """Call this only for a mail that was sent: `in_sent` takes the copy as proof."""
        await self._sent_copies.ensure(self.login, draft)

    async def archive(self, ref: MailRef) -> MailRef:
        """Gives the mail's new place, which `unarchive` takes."""
        return await self._run(filing.archive, ref)

    async def unarchive(self, ref: MailRef) -> MailRef:
        return await self._run(filing.unarchive, ref)

    async def cursor(self) -> Cursor:
        """A cursor past everything that is in the inbox now."""
        return await self._run(arrivals.current)

    async def arrivals(self, cursor: Cursor, limit: int = 500) -> Arrivals:
        """Oldest first."""
        return await self._run(arrivals.since, cursor, limit)
