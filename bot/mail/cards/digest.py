"""The morning digest, in as many messages as it needs."""

import datetime as dt

from agent.text import clip
from bot.mail.cards import inbox
from bot.slack.api import Json
from bot.slack.blocks import Message, actions, button, context, header, mrkdwn, plain, section
from schemas.account import Digest, DigestItem

ARCHIVE, UNDO = "mail_archive", "mail_undo_archive"
PAGE = 20


def page_count(digest: Digest) -> int:
    return max(1, -(-len(digest.items) // PAGE))


def digest_page(
    digest: Digest, due_at: int, page: int, me: str, zone: dt.tzinfo, *, can_draft: bool
) -> Message:
    asking = sum(item.needs_reply for item in digest.items)
    groups = {True: f"*Needs a reply* · {asking}", False: f"*Worth knowing* · {len(digest.items) - asking}"}
    blocks = [] if page else [header("Your mail digest")]
    for number, item in list(enumerate(digest.items))[page * PAGE :][:PAGE]:
        if title := groups.pop(item.needs_reply, None):
            blocks.append(section(mrkdwn(title)))
        blocks += _item(item, f"{due_at}:{number}", me, zone, can_draft)
    if not digest.items:
        blocks.append(section(plain("Nothing new needs you.")))
    if page == page_count(digest) - 1 and (counted := _counted(digest)):
        blocks.append(context(plain(f"Also arrived: {counted}.")))
    return Message(
        f"Your mail digest: {asking} to answer, {len(digest.items) - asking} to know about.", blocks
    )


def _item(item: DigestItem, name: str, me: str, zone: dt.tzinfo, can_draft: bool) -> list[Json]:
    mail = item.mail
    if item.archived:
        return [section(plain(f"🗄️ Archived: {clip(mail.subject, 200)}"), button("Undo", UNDO, name))]
    value = inbox.pointing(mail)
    reply = button("Reply", inbox.DRAFT_REPLY, value) if can_draft else inbox.reply_button(me, mail)
    return [
        inbox.heading(mail, zone, item.preview),
        actions(button("Read", inbox.READ, value), reply, button("Archive", ARCHIVE, name)),
    ]


def _counted(digest: Digest) -> str:
    counts = {
        "newsletter": digest.newsletters,
        "automatic mail": digest.automatic,
        "older mail": digest.unlisted,
    }
    return ", ".join(f"{count} {what}{'s' * (count > 1)}" for what, count in counts.items() if count)
