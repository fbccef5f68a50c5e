"""From a message's parts to its text and its attachments."""

import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesParser
from typing import Any, cast

from agent.mail.transport import headers
from agent.mail.transport.html import html_to_text
from agent.mail.transport.invites import describe_invite
from schemas.mail import MIME_TYPE_PATTERN, Attachment, AttachmentInfo
from schemas.mail_text import safe_filename, visible_text

MAX_TEXT_BYTES = 512 * 1024
_MAX_PARTS = 300
_MAX_PART_HEADER_CHARS = 4000  # The standard library splits parameters in quadratic time.
_MAX_ENCLOSED_DEPTH = 3
_BODY_TYPES = ("text/plain", "text/html")
# In format=flowed, a line that ends in a space goes on in the next (RFC 3676). Quotations keep their lines.
_SOFT_BREAK = re.compile(r"^(?!>|-- \r?$)(.*) \r?\n(?![>\r\n]|-- \r?$)", re.MULTILINE)
_REPORT_TYPES = ("message/delivery-status", "message/disposition-notification", "text/rfc822-headers")


class Part(Message):
    """A part of a message. An enclosed message stays bytes, so that it can be passed on unchanged."""

    size_on_server: int | None = None
    is_cut = False

    def get_content_type(self) -> str:
        return super().get_content_type().partition(" ")[0]  # Some leave out the semicolon.

    def get_content_maintype(self) -> str:
        kind = super().get_content_maintype()
        return "application" if kind == "message" else kind

    def get(self, name: str, failobj: Any = None) -> Any:
        if name not in self:
            return failobj
        # The standard library would turn a file name in raw UTF-8 into question marks.
        return headers.raw(self, name, first_only=True)[:_MAX_PART_HEADER_CHARS].rstrip(";")

    @property
    def children(self) -> "list[Part]":
        return cast("list[Part]", self.get_payload())[:_MAX_PARTS] if self.is_multipart() else []

    @property
    def content(self) -> bytes:
        return cast(bytes, self.get_payload(decode=True) or b"")

    @property
    def text(self) -> str:
        return headers.decode(self.content[:MAX_TEXT_BYTES], self.parameter("charset"))

    @property
    def filename(self) -> str:
        return headers.text(self.parameter("filename", "content-disposition") or self.parameter("name"))

    @property
    def is_body(self) -> bool:
        # A multipart whose boundary never comes holds its text directly.
        readable = self.get_content_type() in _BODY_TYPES or self.get_content_maintype() == "multipart"
        return readable and not self.filename and self.get_content_disposition() != "attachment"

    @property
    def is_inline_text(self) -> bool:
        return self.get_content_type() == "text/plain" and self.get_content_disposition() == "inline"

    @property
    def has_text(self) -> bool:
        return (
            self.is_body
            or self.is_inline_text
            or self.get_content_type() in ("message/rfc822", "text/calendar")
        )

    def parameter(self, name: str, header: str = "content-type") -> str:
        try:
            value = self.get_param(name, "", header)
        except (TypeError, ValueError):  # RFC 2231 pieces that do not fit together
            return ""
        if isinstance(value, tuple):
            return headers.decode(value[2].encode("raw-unicode-escape"), value[0])
        return value

    def leaves(self) -> "Iterator[Part]":
        if not self.is_multipart():
            yield self
        for child in self.children:
            yield from child.leaves()


def parse(raw: bytes, *, headers_only: bool = False) -> Part:
    try:
        return BytesParser(Part).parsebytes(raw, headersonly=headers_only)
    except (RecursionError, TypeError, ValueError):
        # Parts nested without end, or a boundary that cannot be read: the source is then the text.
        return BytesParser(Part).parsebytes(raw, headersonly=True)


def body_text(message: Part) -> str:
    # Some programs give the body itself a file name.
    text = _text(message, 0) or _joined([part.text for part in message.leaves() if part.is_inline_text])
    return visible_text(text).strip("\n").rstrip()


def _text(part: Part, depth: int) -> str:
    kind = part.get_content_type()
    if kind == "multipart/alternative" and part.children:
        # Plain text comes first, and an invitation adds to the text rather than replaces it.
        invites = [child for child in part.children if child.get_content_type() == "text/calendar"]
        versions = (_text(child, depth) for child in part.children if child not in invites)
        return _joined([next(filter(str.strip, versions), ""), *(_text(child, depth) for child in invites)])
    if part.is_multipart():
        return _joined([_text(child, depth) for child in part.children])
    if kind == "message/rfc822" and depth < _MAX_ENCLOSED_DEPTH:
        enclosed = parse(part.content)
        names = [name for name in ("From", "Date", "Subject", "To") if name in enclosed]
        head = "".join(f"{name}: {headers.text(enclosed.get(name))}\n" for name in names)
        return f"---------- Forwarded message ----------\n{head}\n{_text(enclosed, depth + 1)}"
    if kind == "text/calendar":
        return describe_invite(part.text)
    if not part.is_body:
        return ""
    return html_to_text(part.text) if kind == "text/html" else _unflowed(part)


def _unflowed(part: Part) -> str:
    if part.parameter("format").lower() != "flowed":
        return part.text
    return _SOFT_BREAK.sub(r"\1" if part.parameter("delsp").lower() == "yes" else r"\1 ", part.text)


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text.strip("\r\n") for text in texts if text.strip())


def _attached(message: Part) -> list[Part]:
    return [
        part for part in message.leaves() if not part.is_body and part.get_content_type() not in _REPORT_TYPES
    ]


def _label(part: Part) -> dict[str, Any]:
    kind = part.get_content_type()
    if len(kind) > 200 or not re.fullmatch(MIME_TYPE_PATTERN, kind):
        kind = "application/octet-stream"
    unnamed = "attachment" + (mimetypes.guess_extension(kind) or "")
    return {"filename": safe_filename(part.filename or unnamed), "content_type": kind}


def attachment_list(message: Part, depth: int = 0) -> Iterator[AttachmentInfo]:
    """What is attached, also inside an enclosed message."""
    for part in _attached(message):
        size = len(part.content) if part.size_on_server is None else part.size_on_server
        inline = "Content-ID" in part and part.get_content_disposition() != "attachment"
        yield AttachmentInfo(**_label(part), size=size, inline=inline)
        if part.get_content_type() == "message/rfc822" and depth < _MAX_ENCLOSED_DEPTH:
            yield from attachment_list(parse(part.content), depth + 1)


def attachments(message: Part) -> list[Attachment]:
    return [Attachment(**_label(part), content=part.content) for part in _attached(message)]
