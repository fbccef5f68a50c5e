"""Fetching one mail. Folders are opened read-only and sections peeked at, so it stays unread."""

from itertools import islice
from typing import Any

from agent.mail.transport import listing, mime
from agent.mail.transport.errors import MailTooLarge
from agent.mail.transport.imap import Connection, gone
from agent.mail.transport.quotes import without_history
from agent.mail.transport.structure import outline
from schemas.mail import MAX_ATTACHMENT_BYTES, Attachment, Mail, MailRef

MAX_BODY_CHARS = 100_000
# Above this, only the parts that are wanted are fetched.
_WHOLE_MAIL_BYTES = 256 * 1024
_MAX_TEXT_PARTS = 12
_MAX_LISTED_ATTACHMENTS = 200


def read(imap: Connection, ref: MailRef) -> Mail:
    imap.select_for(ref)
    summary = listing.entry(imap, ref.uid).summary
    message = _whole(imap, ref.uid) if summary.size <= _WHOLE_MAIL_BYTES else _text_parts(imap, ref.uid)
    text = mime.body_text(message)
    body = text[:MAX_BODY_CHARS]
    cut = any(part.is_cut for part in message.leaves())
    return Mail(
        **dict(summary),
        body=body,
        reply_text=without_history(body, summary.subject, is_reply=bool(summary.in_reply_to)),
        truncated=cut or len(text) > len(body),
        attachments=tuple(islice(mime.attachment_list(message), _MAX_LISTED_ATTACHMENTS)),
    )


def attachments(imap: Connection, ref: MailRef) -> list[Attachment]:
    imap.select_for(ref)
    too_large = MailTooLarge(f"That mail's attachments are over {MAX_ATTACHMENT_BYTES // 2**20} MB.")
    # Base64 makes a file about 1.37 times its size.
    size = listing.entry(imap, ref.uid).summary.size
    if size > MAX_ATTACHMENT_BYTES * 1.5:
        raise too_large
    found = mime.attachments((_whole if size <= _WHOLE_MAIL_BYTES else _attached_parts)(imap, ref.uid))
    if sum(len(attachment.content) for attachment in found) > MAX_ATTACHMENT_BYTES:
        raise too_large
    return found


def _fetch(imap: Connection, uid: int, items: list[str]) -> dict[bytes, Any]:
    answer: dict[bytes, Any] | None = imap.client.fetch([uid], items).get(uid)
    if answer is None:
        raise gone()
    return answer


def _whole(imap: Connection, uid: int) -> mime.Part:
    return mime.parse(listing.section(_fetch(imap, uid, ["BODY.PEEK[]"])))


def _outline(imap: Connection, uid: int) -> tuple[mime.Part, dict[str, mime.Part]]:
    return outline(_fetch(imap, uid, ["BODYSTRUCTURE"])[b"BODYSTRUCTURE"])


def _attached_parts(imap: Connection, uid: int) -> mime.Part:
    message, leaves = _outline(imap, uid)
    wanted = {number: part for number, part in leaves.items() if not part.is_body}
    answer = _fetch(imap, uid, [f"BODY.PEEK[{number}]" for number in wanted]) if wanted else {}
    for number, part in wanted.items():
        part.set_payload(listing.section(answer, f"BODY[{number}]".encode()))
    return message


def _text_parts(imap: Connection, uid: int) -> mime.Part:
    message, leaves = _outline(imap, uid)
    wanted = [number for number, part in leaves.items() if part.has_text][:_MAX_TEXT_PARTS]
    if wanted:
        answer = _fetch(imap, uid, [f"BODY.PEEK[{number}]<0.{mime.MAX_TEXT_BYTES}>" for number in wanted])
        for number in wanted:
            payload = listing.section(answer, f"BODY[{number}]".encode())
            leaves[number].set_payload(payload)
            leaves[number].is_cut = leaves[number].is_body and len(payload) >= mime.MAX_TEXT_BYTES
    return message
