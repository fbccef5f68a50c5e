"""Making drafts, and turning one into the bytes that are sent."""

import datetime as dt
import uuid
from collections.abc import Iterable
from contextlib import suppress
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, quote
from typing import Any

from agent.mail.transport.quotes import FORWARD_PREFIX, REPLY_PREFIX
from schemas.mail import MAX_BODY_CHARS, MAX_REFERENCES, MAX_SUBJECT_CHARS, Attachment, Contact, Draft, Mail
from schemas.mail_text import bare_address

FORWARD_MARK = "---------- Forwarded message ----------"
_SEVEN_BIT = SMTP.clone(cte_type="7bit")
# Leaves room for a signature.
_MAX_FORWARD_CHARS = MAX_BODY_CHARS - 4000


def new_message_id(address: str) -> str:
    return f"<{uuid.uuid4().hex}@{bare_address(address).rpartition('@')[2]}>"


def new(sender: str, **fields: Any) -> Draft:
    """A draft with a Message-ID of its own. `fields` are those of `Draft`."""
    return _draft({"sender": sender, "message_id": new_message_id(sender)} | fields)


def revise(draft: Draft, **changes: Any) -> Draft:
    """A different mail, in the same thread."""
    return _draft(dict(draft) | {"message_id": new_message_id(draft.sender)} | changes)


def _draft(fields: dict[str, Any]) -> Draft:
    """Each recipient is kept once, in the first of To, Cc and Bcc that names them."""
    draft = Draft.model_validate(fields)
    first: dict[str, tuple[str, str]] = {}
    lines = {"to": draft.to, "cc": draft.cc, "bcc": draft.bcc}
    for line, addresses in lines.items():
        for address in addresses:
            first.setdefault(address.lower(), (line, address))
    once = {line: tuple(address for where, address in first.values() if where == line) for line in lines}
    return draft.model_copy(update=once)


def reply(sender: str, mail: Mail, body: str, *, reply_all: bool = False, **fields: Any) -> Draft:
    me = bare_address(sender).lower()
    # Answering one's own mail goes on to those it was sent to.
    own = mail.sender.address.lower() == me and not mail.reply_to
    to = _usable(mail.to if own else mail.reply_to) or _usable([mail.sender])
    if not to and "to" not in fields:
        raise ValueError("That mail names no sender to reply to.")
    others = _usable(mail.to + mail.cc) if reply_all else {}
    cc = [address for key, address in others.items() if key != me]
    subject = mail.subject if REPLY_PREFIX.match(mail.subject) else f"Re: {mail.subject}"
    defaults = {"to": list(to.values()), "cc": cc, "subject": subject[:MAX_SUBJECT_CHARS]}
    threading = {"in_reply_to": mail.message_id, "references": _references(mail)}
    return new(sender, body=body, **defaults | threading | fields)


def forward(
    sender: str, mail: Mail, *, note: str = "", attachments: Iterable[Attachment] = (), **fields: Any
) -> Draft:
    head = {
        "From": str(mail.sender),
        "Date": format_datetime(mail.date),
        "Subject": mail.subject,
        "To": ", ".join(map(str, mail.to)),
        "Cc": ", ".join(map(str, mail.cc)),
    }
    lines = "".join(f"{name}: {value}\n" for name, value in head.items() if value)
    original = f"{FORWARD_MARK}\n{lines}\n{mail.body}"
    if mail.truncated:
        original += "\n\n[The rest of this very long message is left out.]"
    files = list(attachments)
    if len(note) + len(original) > _MAX_FORWARD_CHARS:
        files.append(
            Attachment(filename="Forwarded message.txt", content_type="text/plain", content=original.encode())
        )
        original = "The forwarded message is attached."
    subject = mail.subject if FORWARD_PREFIX.match(mail.subject) else f"Fwd: {mail.subject}"
    defaults = {"subject": subject[:MAX_SUBJECT_CHARS], "references": _references(mail)}
    return new(sender, body=f"{note.strip()}\n\n{original}".lstrip(), attachments=files, **defaults | fields)


def _usable(contacts: Iterable[Contact]) -> dict[str, str]:
    """Addresses that mail can go to, each once, by their lower case."""
    found: dict[str, str] = {}
    for contact in contacts:
        with suppress(ValueError):
            address = bare_address(contact.address)
            found.setdefault(address.lower(), address)
    return found


def _references(mail: Mail) -> list[str]:
    chain = list(dict.fromkeys(filter(None, [*(mail.references or [mail.in_reply_to]), mail.message_id])))
    # The first names the thread, so a long chain loses its middle.
    return chain[:1] + chain[1:][1 - MAX_REFERENCES :]


def to_bytes(draft: Draft, *, with_bcc: bool = False) -> bytes:
    """The message as sent. Only the sender's own copy is made `with_bcc`."""
    # Headers are written here because the standard library decodes whatever looks like an encoded
    # word in a value, and encodes long Message-IDs: both would send something other than the draft.
    head = {
        "From": _sender(draft),
        "To": ",\r\n ".join(draft.to) or ("" if draft.cc else "undisclosed-recipients:;"),
        "Cc": ",\r\n ".join(draft.cc),
        "Bcc": ",\r\n ".join(draft.bcc) if with_bcc else "",
        "Subject": _encoded(draft.subject, "Subject"),
        "Date": format_datetime(dt.datetime.now(dt.UTC)),
        "Message-ID": draft.message_id,
        "In-Reply-To": draft.in_reply_to,
        "References": "\r\n ".join(draft.references),
    }
    content = EmailMessage(_SEVEN_BIT)
    content.set_content(draft.body)
    for attachment in draft.attachments:
        main, sub = attachment.content_type.lower().split("/")
        if main in ("message", "multipart"):  # These may not be base64, and only that keeps every byte.
            main, sub = "application", "octet-stream"
        content.add_attachment(attachment.content, maintype=main, subtype=sub, filename=attachment.filename)
    return "".join(f"{name}: {value}\r\n" for name, value in head.items() if value).encode() + bytes(content)


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text


def _encoded(text: str, header: str) -> str:
    return text if _is_plain(text) else Header(text, "utf-8", header_name=header).encode(linesep="\r\n")


def _sender(draft: Draft) -> str:
    name = draft.sender_name
    if not name:
        return draft.sender
    shown = f'"{quote(name)}"' if _is_plain(name) else _encoded(name, "From")
    return f"{shown} <{draft.sender}>"
