"""From what was asked for, by a form or by the model, to a frozen draft with its card."""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from agent.mail.accounts import Accounts, SignedOut
from agent.mail.approval import Approvals
from agent.mail.transport import compose
from agent.mail.transport.errors import MailError
from agent.store.accounts import personal_note
from agent.store.notes import Notes
from schemas.approval import Approval, Original, Place, Proposal
from schemas.mail import Attachment, AttachmentInfo, Draft, Mail, MailSummary
from schemas.mail_text import one_line, visible_text

MAX_SIGNATURE_CHARS = 1000
_SEARCH_SENT_SECONDS = 8
_ONE_RECIPIENT = re.compile(r'(?:"[^"]*"|[^,;，；、])+')


class BadDraft(MailError):
    pass


@dataclass(frozen=True)
class Author:
    place: Place
    name: str


def draft_id(*origin: str) -> str:
    """The same request always names the same draft, however often its job runs."""
    return hashlib.sha256(repr(origin).encode()).hexdigest()[:20]


def split_recipients(text: str) -> list[str]:
    pieces = [piece.strip() for piece in _ONE_RECIPIENT.findall(text)]
    spaced = [piece.split() if all("@" in word for word in piece.split()) else [piece] for piece in pieces]
    return [address for addresses in spaced for address in addresses]


def complaints(error: ValidationError) -> dict[str, str]:
    """What is wrong, by field."""
    return {
        str(next(iter(problem["loc"]), "to")): problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()
    }


def explain(error: ValidationError) -> str:
    return " ".join(f"{field.title()}: {why.rstrip('.')}." for field, why in complaints(error).items())


class Drafting:
    """`fields` are those of `Draft`. Every method may raise a `MailError`."""

    def __init__(self, accounts: Accounts, approvals: Approvals, notes: Notes) -> None:
        self._accounts, self._approvals, self._notes = accounts, approvals, notes

    async def signature(self, user: str) -> str:
        return str(await self._notes.get(personal_note(user, "signature")) or "")

    async def set_signature(self, user: str, text: str) -> None:
        await self._notes.put(personal_note(user, "signature"), visible_text(text).strip(), seconds=None)

    async def signed(self, user: str, body: str) -> str:
        signature, body = await self.signature(user), body.rstrip()
        if not signature or one_line(body).endswith(one_line(signature)):
            return body
        return f"{body}\n\n{signature}".lstrip("\n")

    async def write(
        self,
        new_id: str,
        author: Author,
        body: str,
        *,
        answering: MailSummary | None = None,
        reply_all: bool = False,
        forwarding: Mail | None = None,
        why: str = "",
        replaces: str | None = None,
        **fields: Any,
    ) -> None:
        user = author.place.user
        sender = (await self._accounts.require(user)).address
        body = await self.signed(user, body)
        fields["sender_name"] = one_line(author.name)[:200]
        try:
            if forwarding:
                files = await self._accounts.use(user, lambda box: box.attachments(forwarding.ref))
                files += fields.pop("attachments", ())
                draft = compose.forward(sender, forwarding, note=body, attachments=files, **fields)
            elif answering:
                mail = Mail(**dict(answering))
                draft = compose.reply(sender, mail, body, reply_all=reply_all, **fields)
            else:
                draft = compose.new(sender, body=body, **fields)
        except ValidationError as error:
            raise BadDraft(explain(error)) from None
        except ValueError as error:
            raise BadDraft(str(error)) from None
        original = _original(answering) if answering and not forwarding else None
        await self._propose(new_id, author.place, draft, original, why, replaces)

    async def revise(self, new_id: str, place: Place, old: Approval, **fields: Any) -> None:
        """A new draft in place of `old`, like it but for `fields`, which must name its attachments."""
        try:
            draft = compose.revise(old.proposal.draft, **fields)
        except ValidationError as error:
            raise BadDraft(explain(error)) from None
        await self._propose(new_id, place, draft, old.proposal.original, "", old.id)

    async def resume(self, new_id: str) -> bool:
        """Whether an earlier run of the job froze this draft. If so, its card is now shown."""
        if made := await self._approvals.drafts.get(new_id):
            await self._approvals.settle(new_id)
        return made is not None

    async def _propose(
        self,
        new_id: str,
        place: Place,
        draft: Draft,
        original: Original | None,
        why: str,
        replaces: str | None,
    ) -> None:
        proposal = Proposal(
            draft=draft.model_copy(update={"attachments": ()}),
            files=tuple(map(_info, draft.attachments)),
            strangers=await self._strangers(place.user, draft),
            original=original,
            why=why,
        )
        await self._approvals.propose(new_id, place, proposal, draft.attachments, replaces)

    async def _strangers(self, user: str, draft: Draft) -> tuple[str, ...] | None:
        others = [address for address in draft.recipients if address.lower() != draft.sender.lower()]
        with suppress(TimeoutError):
            try:
                async with asyncio.timeout(_SEARCH_SENT_SECONDS):
                    return tuple(await self._accounts.use(user, lambda box: box.never_written_to(others)))
            except SignedOut:
                raise
            except MailError:
                pass
        return None


def _info(file: Attachment) -> AttachmentInfo:
    return AttachmentInfo(filename=file.filename, content_type=file.content_type, size=len(file.content))


def _original(mail: MailSummary) -> Original:
    elsewhere = [to.address for to in mail.reply_to if to.address.lower() != mail.sender.address.lower()]
    return Original(sender=mail.sender, subject=mail.subject, redirected_to=tuple(elsewhere))
