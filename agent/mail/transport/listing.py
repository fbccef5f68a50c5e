"""Summaries of the mails in the selected folder, from their headers alone."""

import datetime as dt
import hashlib
import imaplib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from imapclient.imapclient import _literal

from agent.mail.transport import headers, mime
from agent.mail.transport.imap import Connection, gone
from schemas.mail import Contact, MailSummary

Criteria = Sequence[str | bytes | dt.date]

_ITEMS = ["FLAGS", "INTERNALDATE", "RFC822.SIZE", f"BODY.PEEK[HEADER.FIELDS ({headers.FIELDS})]"]
_FETCH_BATCH = 200
_FIRST_WINDOW = 1000
_LARGEST_WINDOW = 64_000  # imaplib takes no answer line over 1 MB


@dataclass(frozen=True)
class Entry:
    summary: MailSummary
    arrived: dt.datetime
    bcc: tuple[Contact, ...]


def term(text: str) -> bytes:
    """Text to search for. IMAPClient would send `(`, `{` or `*` bare, as syntax."""
    return cast(bytes, _literal(text.encode()))


def any_of(alternatives: Sequence[Criteria]) -> Criteria:
    return ["OR"] * (len(alternatives) - 1) + [item for criteria in alternatives for item in criteria]


def is_ascii(criteria: Criteria) -> bool:
    return all(item.isascii() for item in criteria if isinstance(item, bytes))


def uids(imap: Connection, criteria: Criteria) -> list[int]:
    charset = None if is_ascii(criteria) else "UTF-8"
    return sorted(imap.client.search([*criteria, "UNDELETED"], charset))


def latest(imap: Connection, criteria: Criteria, batch: int) -> Iterator[Entry]:
    """Matches from the newest back. Ever larger windows are searched, and only as they are needed."""
    left, width, top = imap.count, _FIRST_WINDOW if criteria else batch, "*"
    while left > 0 and top != "0":
        left -= width
        # By UID, since some servers misread sequence numbers in a UID SEARCH.
        bottom = imap.uid_at(left + 1) if left > 0 else 1
        found = uids(imap, ["UID", f"{bottom}:{top}", *criteria])
        yield from entries(imap, found[::-1], batch)
        top, width = str(bottom - 1), min(width * 8, _LARGEST_WINDOW)


def entries(imap: Connection, wanted: list[int], batch: int = _FETCH_BATCH) -> Iterator[Entry]:
    for start in range(0, len(wanted), batch):
        yield from _fetch(imap, wanted[start : start + batch])


def entry(imap: Connection, uid: int) -> Entry:
    for found in _fetch(imap, [uid]):
        return found
    raise gone()


def _fetch(imap: Connection, wanted: list[int]) -> list[Entry]:
    try:
        answers = imap.client.fetch(wanted, _ITEMS)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:
        # A server fails the whole command for one mail that it cannot read.
        if len(wanted) > 1:
            return [found for uid in wanted for found in _fetch(imap, [uid])]
        answers = imap.client.fetch(wanted, _ITEMS[:2])
    return [_entry(imap, uid, answers[uid]) for uid in wanted if b"INTERNALDATE" in answers.get(uid, ())]


def section(answer: dict[bytes, Any], prefix: bytes = b"BODY[") -> bytes:
    """A fetched section. Servers differ in how they spell its name back."""
    value = next((value for name, value in answer.items() if name.startswith(prefix)), None)
    return value if isinstance(value, bytes) else b""


def _entry(imap: Connection, uid: int, answer: dict[bytes, Any]) -> Entry:
    message = mime.parse(section(answer), headers_only=True)
    arrived = (answer[b"INTERNALDATE"] or dt.datetime.fromtimestamp(0, dt.UTC)).astimezone(dt.UTC)
    flags = answer.get(b"FLAGS", ())
    summary = MailSummary(
        ref=imap.ref(uid),
        unread=b"\\Seen" not in flags,
        answered=b"\\Answered" in flags,
        size=answer.get(b"RFC822.SIZE", 0),
        **headers.summary_fields(message, arrived),
    )
    return Entry(summary, arrived, headers.contacts(message, "Bcc"))


def fingerprint(mail: MailSummary) -> str:
    """What tells a mail from others wherever it is filed, and under whatever UID."""
    identity = (mail.message_id or mail.date.timestamp(), mail.sender.address, mail.subject)
    return hashlib.blake2b(repr(identity).encode(), digest_size=8).hexdigest()
