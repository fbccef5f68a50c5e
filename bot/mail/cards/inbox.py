"""Mail as it is listed and read."""

import datetime as dt
import json
import re
from contextlib import suppress

from agent.mail.pointer import Pointer
from agent.mail.transport import compose
from agent.text import clip
from bot.mail.cards.text import plain_sections, size
from bot.slack.api import Json
from bot.slack.blocks import (
    DIVIDER,
    Message,
    actions,
    button,
    context,
    escape,
    header,
    mrkdwn,
    plain,
    section,
    when,
)
from schemas.mail import Contact, Mail, MailSummary

READ, READ_ALL, DRAFT_REPLY, REPORT = "mail_read", "mail_read_all", "mail_draft_reply", "mail_report"
REPLY, REPLY_ALL, FORWARD, COMPOSE = "mail_reply", "mail_reply_all", "mail_forward", "mail_compose"

LISTED = 20
_SHOWN_CHARS = 9000
_MOST_CHARS = 60_000
_VALUE_LIMIT = 2000
_MARKUP = re.compile(r"[*~`]|(?<![^\W_])_|:[\w+-]+:|^>", re.MULTILINE)


def pointing(mail: MailSummary, **more: object) -> str:
    """A button's value. `more` is left out if it does not fit."""
    pointer = Pointer.to(mail).model_dump()
    value = json.dumps(pointer | more, ensure_ascii=False)
    return value if len(value) <= _VALUE_LIMIT else json.dumps(pointer, ensure_ascii=False)


def reply_button(me: str, mail: MailSummary, *, to_all: bool = False) -> Json:
    """It carries what its form is filled with, since a form must open before IMAP could answer."""
    filled = {"to": ""}
    with suppress(ValueError):  # No one to reply to: the form will ask.
        draft = compose.reply(me, Mail(**dict(mail)), "", reply_all=to_all)
        filled = {"to": ", ".join(draft.to), "cc": ", ".join(draft.cc), "subject": draft.subject}
    label, action = ("Reply all", REPLY_ALL) if to_all else ("Reply", REPLY)
    return button(label, action, pointing(mail, **filled))


def heading(mail: MailSummary, zone: dt.tzinfo, preview: str = "") -> Json:
    dot, subject = "🔵 " * mail.unread, clip(mail.subject, 200) or "(no subject)"
    date, today = mail.date.astimezone(zone), dt.datetime.now(zone)
    day = f"{date.day} {date:%b}" + ("" if date.year == today.year else f" {date.year}")
    moment = f"{date:%H:%M}" if date.date() == today.date() else day
    sender = f"{clip(str(mail.sender), 200) or '(no sender)'} · {moment}"
    rest = f"{sender}\n{preview}".strip()
    if _MARKUP.search(f"{subject}\n{rest}"):  # Slack has no escape for these.
        return section(plain(f"{dot}{subject}\n{rest}"))
    return section(mrkdwn(f"{dot}*{escape(subject)}*\n{escape(rest)}"))


def listing(title: str, me: str, mails: list[MailSummary], zone: dt.tzinfo) -> Message:
    """`title` is mrkdwn."""
    blocks = [section(mrkdwn(title), button("Compose", COMPOSE, "new"))]
    for mail in mails:
        blocks += [heading(mail, zone), actions(button("Read", READ, pointing(mail)), reply_button(me, mail))]
    return Message(title, blocks)


def mail_card(me: str, mail: Mail, *, whole: bool, can_draft: bool) -> Message:
    text = mail.body if whole else mail.reply_text or mail.body
    shown = text[: _MOST_CHARS if whole else _SHOWN_CHARS]
    people = {"From": (mail.sender,), "Reply-To": mail.reply_to, "To": mail.to, "Cc": mail.cc}
    envelope = [f"{name}: {_names(who)}" for name, who in people.items() if _names(who)]
    if len(mail.subject) > 150:
        envelope.append(f"Subject: {clip(mail.subject, 1000)}")
    files = [f"📎 {clip(file.filename, 100)} ({size(file.size)})" for file in mail.attachments]
    blocks = [
        header(mail.subject or "(no subject)"),
        context(plain("\n".join(envelope)), mrkdwn(when(max(mail.date.timestamp(), 0)))),
        DIVIDER,
        *(plain_sections(shown) or [context(plain("(no text)"))]),
        *([context(plain("\n".join(files)))] if files else []),
    ]
    buttons = [reply_button(me, mail)]
    if len(mail.to) + len(mail.cc) > 1:
        buttons.append(reply_button(me, mail, to_all=True))
    if can_draft:
        buttons.append(button("Draft a reply", DRAFT_REPLY, pointing(mail)))
    buttons += [button("Forward", FORWARD, pointing(mail)), button("Report this", REPORT, pointing(mail))]
    if whole and (mail.truncated or len(shown) < len(text)):
        blocks.append(context(plain("The rest of this very long mail is in your mail program.")))
    elif not whole and shown.strip() != mail.body.strip():
        label = "Show all" if len(shown) < len(text) else "Show quoted text"
        buttons.append(button(label, READ_ALL, pointing(mail)))
    return Message("Here is the mail.", [*blocks, actions(*buttons)])


def _names(contacts: tuple[Contact, ...]) -> str:
    return clip(", ".join(map(str, contacts)), 450)
