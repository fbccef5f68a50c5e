"""Reading headers as senders really write them."""

import datetime as dt
import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime, quote
from typing import Any, Literal

from w3lib.encoding import html_to_unicode

from schemas.mail import MESSAGE_ID_PATTERN, Contact
from schemas.mail_text import one_line

FIELDS = (
    "From To Cc Bcc Reply-To Subject Date Message-ID In-Reply-To References Content-Type "
    "List-Id List-Unsubscribe List-Post Precedence Auto-Submitted X-Autoreply"
)
_MAX_HEADER_CHARS = 50_000
_MAX_TEXT_CHARS = 1000
_WORD = r"=\?[^?\s]+\?[bq]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*", re.IGNORECASE)
# What stands before an address's "<", as in `Doe, John <` or `boss@example.com <`, unless it is quoted.
_BARE_NAME = re.compile(r'"(?:\\.|[^"\\])*+"?|(?<![^,;:])((?:[^"<>,;:@]++,)?[^"<>,;:]++)(?=<)')
_ROBOT = re.compile(r"(no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|postmaster)\b", re.IGNORECASE)


def decode(data: bytes, charset: str | None) -> str:
    """As a browser would, so `gb2312` means GB18030. `us-ascii` is only MIME's default, and says nothing."""
    label = (charset or "").strip().lower().removeprefix("us-ascii")
    return html_to_unicode(f"text/plain; charset={label}", data)[1]


def raw(message: Message, name: str, *, first_only: bool = False) -> str:
    """Every such header, unfolded, with encoded words left as they are."""
    values = [value for key, value in message.raw_items() if key.lower() == name.lower()]
    joined = ", ".join(values[:1] if first_only else values)[:_MAX_HEADER_CHARS]
    return re.sub(r"[\r\n]", "", decode(joined.encode("utf-8", "surrogateescape"), None)).strip()


def text(value: str) -> str:
    return one_line(_ENCODED_WORDS.sub(_decode_words, value))[:_MAX_TEXT_CHARS]


def _decode_words(words: re.Match[str]) -> str:
    try:
        # Neighbouring words are decoded together, since a character may be split between two.
        return "".join(
            decode(data, (charset or "").partition("*")[0]) if isinstance(data, bytes) else data
            for data, charset in decode_header(words[0])
        )
    except (HeaderParseError, UnicodeError):
        return words[0]


def contacts(message: Message, name: str) -> tuple[Contact, ...]:
    try:
        value = _BARE_NAME.sub(
            lambda found: f'"{quote(found[1])}"' if found[1] else found[0], raw(message, name)
        )
        pairs = getaddresses([value])
        # One at a time where the list as a whole is malformed: newer Pythons then give up on all of it.
        if not any(address for _, address in pairs):
            pairs = [pair for piece in re.split("[,;]", value) for pair in getaddresses([piece])]
    except RecursionError:
        return ()
    found = [
        Contact(name=text(label), address=one_line(address)[:320])
        if "@" in address
        else Contact(name=text(f"{label} {address}"))
        for label, address in pairs
    ]
    addressed = tuple(contact for contact in found if contact.address)
    return addressed or tuple(contact for contact in found if contact.name)


def message_ids(message: Message, name: str) -> list[str]:
    return re.findall(MESSAGE_ID_PATTERN, raw(message, name))


def _date(message: Message) -> dt.datetime | None:
    try:
        date = parsedate_to_datetime(raw(message, "Date", first_only=True))
    except (ValueError, OverflowError, IndexError):
        return None
    # Years at the calendar's edge overflow when shown in another time zone.
    return date.replace(tzinfo=date.tzinfo or dt.UTC) if 1900 < date.year < 2200 else None


def _automatic(message: Message, sender: Contact) -> Literal["newsletter", "automatic"] | None:
    precedence = raw(message, "Precedence").lower()
    if (
        raw(message, "Auto-Submitted").lower() not in ("", "no")
        or "X-Autoreply" in message
        or precedence == "auto_reply"
        or message.get_content_type() == "multipart/report"
    ):
        return "automatic"
    # A list that takes posts is people talking, as with a company's support@ group.
    discussion = raw(message, "List-Post").upper()[:2] not in ("", "NO")
    if not discussion and ("List-Unsubscribe" in message or "List-Id" in message or precedence == "bulk"):
        return "newsletter"
    return "automatic" if _ROBOT.match(sender.address) else None


def summary_fields(message: Message, arrived: dt.datetime) -> dict[str, Any]:
    sender = next(iter(contacts(message, "From")), Contact())
    return {
        "sender": sender,
        "to": contacts(message, "To"),
        "cc": contacts(message, "Cc"),
        "reply_to": contacts(message, "Reply-To"),
        "subject": text(raw(message, "Subject", first_only=True)),
        "date": _date(message) or arrived,
        "automatic": _automatic(message, sender),
        "message_id": next(iter(message_ids(message, "Message-ID")), None),
        "in_reply_to": next(iter(message_ids(message, "In-Reply-To")), None),
        "references": tuple(message_ids(message, "References")),
    }
