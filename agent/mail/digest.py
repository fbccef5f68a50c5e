"""When a digest is due, and what goes in it. It is sorted by rules, so no model reads mail unasked."""

import datetime as dt
import re

from agent.mail.transport import Mailbox
from agent.mail.transport.errors import MailError
from agent.text import clip
from schemas.account import Digest, DigestItem, DigestPlan
from schemas.mail import MailSummary

MOST_ITEMS = 200
_UNREAD_IN_THE_FIRST = 50
_READ_CHARS = 2000
_PREVIEW_CHARS = 140
_TIME = re.compile(r"(?:at )?(\d\d?)(?:[:：.h]?(\d\d))? ?(am|pm)?")
_LINK = re.compile(r"https?://\S+")
_ASKS = re.compile(
    r"[?？]|\b(?:(?:can|could|would|will) you|let (?:me|us) know|get back to (?:me|us)|rsvp"
    r"|waiting (?:for|on) you|please (?!find|see|note|ignore|do not|don't)"
    r"|need your|your (?:approval|thoughts|feedback|reply|answer))"
    r"|请(?!查收|知悉|勿)|請|麻烦|能否|是否|吗",
    re.IGNORECASE,
)
_ASKS_NOTHING = re.compile(
    r"\bno (?:need to (?:reply|respond)|(?:reply|response|action) (?:is )?(?:needed|required))"
    r"|无需回复",
    re.I,
)


def parse_time(text: str) -> dt.time:
    if found := _TIME.fullmatch(text.strip().lower()):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return dt.time(hour % 12 + 12 * (half == "pm") if half else hour, minute)
    raise MailError("Give a time of day, like /mail digest 09:00, or stop it with /mail digest off.")


def next_due(at: dt.time, zone: dt.tzinfo, now: float, last_day: dt.date | None) -> int:
    """Once on each of the person's days, also when the clocks skip that time or pass it twice."""
    day = dt.datetime.fromtimestamp(now, zone).date()
    while (due := dt.datetime.combine(day, at, zone).timestamp()) <= now - 60 or (
        last_day and day <= last_day
    ):
        day += dt.timedelta(days=1)
    return int(due)


def after_digest(plan: DigestPlan, digest: Digest, zone: dt.tzinfo, now: float) -> DigestPlan:
    # One that is hours late stands for the day on which it arrives.
    day = dt.datetime.fromtimestamp(max(plan.due_at, now - 3600), zone).date()
    return plan.model_copy(
        update={"cursor": digest.cursor, "last_day": day, "due_at": next_due(plan.at, zone, now, day)}
    )


async def gather(mailbox: Mailbox, plan: DigestPlan) -> Digest:
    """What arrived since the last digest. The first one starts with what was unread."""
    same_mailbox = plan.address == mailbox.login.address
    cursor = plan.cursor if same_mailbox else await mailbox.cursor()
    mails: list[MailSummary] = []
    if plan.last_day is None or not same_mailbox:
        mails += reversed(await mailbox.newest(_UNREAD_IN_THE_FIRST, unread_only=True))
    more = True
    while more:
        arrivals = await mailbox.arrivals(cursor)
        mails += arrivals.mails
        cursor, more = arrivals.cursor, arrivals.more
    mails = list({mail.ref: mail for mail in mails}.values())
    personal = [mail for mail in reversed(mails) if not mail.automatic]
    listed = personal[:MOST_ITEMS]
    texts = await mailbox.previews([mail.ref for mail in listed], _READ_CHARS)
    items = [_item(mail, texts.get(mail.ref, ""), mailbox.login.address) for mail in listed]
    return Digest(
        items=sorted(items, key=lambda item: not item.needs_reply),
        newsletters=sum(mail.automatic == "newsletter" for mail in mails),
        automatic=sum(mail.automatic == "automatic" for mail in mails),
        unlisted=len(personal) - len(listed),
        cursor=cursor,
    )


def _item(mail: MailSummary, text: str, me: str) -> DigestItem:
    me, words = me.lower(), _LINK.sub("", f"{mail.subject} {text}")
    only_copied = any(who.address.lower() == me for who in mail.cc)
    settled = mail.answered or only_copied or mail.sender.address.lower() == me or _ASKS_NOTHING.search(words)
    needs_reply = not settled and bool(_ASKS.search(words))
    return DigestItem(mail=mail, preview=clip(text, _PREVIEW_CHARS), needs_reply=needs_reply)
