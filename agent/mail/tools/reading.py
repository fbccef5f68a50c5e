"""The tools that look at mail. Results are JSON, so that a mail's text cannot pose as anything else."""

import datetime as dt
import json
from typing import Any

from agent.mail.tools.arguments import MOST_LISTED, CheckInbox, ReadMail, SearchMail
from agent.mail.tools.workbench import Workbench
from agent.text import clip
from schemas.mail import Contact, Mail, MailSummary, SearchQuery

_PREVIEWED = 10
_PREVIEW_CHARS = 200
_PAGE_CHARS = 6000
_THREAD_MAILS = 10


async def check_inbox(bench: Workbench, given: CheckInbox) -> str:
    mails = await bench.context.accounts.use(
        bench.user, lambda box: box.newest(_bounded(given.limit), unread_only=given.unread_only)
    )
    return await _listing(bench, mails)


async def search_mail(bench: Workbench, given: SearchMail) -> str:
    query = SearchQuery(**given.model_dump() | {"limit": _bounded(given.limit)})
    return await _listing(bench, await bench.context.accounts.use(bench.user, lambda box: box.search(query)))


async def read_mail(bench: Workbench, given: ReadMail) -> str:
    mail, zone = await bench.read(bench.seen(given.id)), bench.context.owner.zone
    mails = [mail]
    if given.thread:
        mails = await bench.context.accounts.use(bench.user, lambda box: box.thread(mail.ref, _THREAD_MAILS))
    ids = bench.recall.note(mails[::-1], opened=True)[::-1]
    room, offset = _PAGE_CHARS // max(len(mails), 1), 0 if given.thread else given.offset
    return _json([{"id": n} | in_full(each, zone, offset, room) for n, each in zip(ids, mails, strict=True)])


def in_full(mail: Mail, zone: dt.tzinfo, offset: int = 0, room: int = _PAGE_CHARS) -> dict[str, Any]:
    """The quoted history follows the mail's own words, on a page of its own."""
    own = mail.reply_text or mail.body
    text = own if offset < len(own) or own == mail.body else own + mail.body
    end = min(offset + room, len(text))
    more = {
        "to": _people(mail.to),
        "cc": _people(mail.cc),
        "reply_to": _people(mail.reply_to),
        "attachments": [clip(file.filename, 100) for file in mail.attachments[:20]],
        "body": text[offset:end],
        "more_at_offset": end < len(text) and end,
        "quoted_history_at_offset": end == len(own) and own.strip() != mail.body.strip() and end,
    }
    return _heading(mail, zone) | {name: value for name, value in more.items() if value}


async def _listing(bench: Workbench, mails: list[MailSummary]) -> str:
    if not mails:
        return "No mail was found."
    refs = [mail.ref for mail in mails[:_PREVIEWED]]
    starts = await bench.context.accounts.use(bench.user, lambda box: box.previews(refs, _PREVIEW_CHARS))
    rows = []
    for mail_id, mail in zip(bench.recall.note(mails), mails, strict=True):
        own = mail.sender.address.lower() == bench.recall.mailbox.lower()
        more = {"to": own and _people(mail.to[:3]), "kind": mail.automatic, "starts": starts.get(mail.ref)}
        given = {name: value for name, value in more.items() if value}
        rows.append({"id": mail_id} | _heading(mail, bench.context.owner.zone) | given)
    return _json(rows)


def _heading(mail: MailSummary, zone: dt.tzinfo) -> dict[str, Any]:
    return {
        "from": clip(str(mail.sender), 200),
        "subject": clip(mail.subject, 300),
        "date": f"{mail.date.astimezone(zone):%a %Y-%m-%d %H:%M}",
        "unread": mail.unread,
    }


def _people(contacts: tuple[Contact, ...]) -> list[str]:
    return [clip(str(contact), 120) for contact in contacts[:20]]


def _bounded(limit: int) -> int:
    return max(1, min(limit, MOST_LISTED))


def _json(rows: list[dict[str, Any]]) -> str:
    return json.dumps(rows, ensure_ascii=False)
