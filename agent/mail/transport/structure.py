"""An IMAP BODYSTRUCTURE as a message whose parts are still empty (RFC 3501, 7.4.2)."""

from email.utils import quote
from typing import Any

from agent.mail.transport.mime import Part


def outline(structure: Any) -> tuple[Part, dict[str, Part]]:
    """The message, and its leaves by section number."""
    leaves: dict[str, Part] = {}

    def build(node: Any, number: str) -> Part:
        if not node.is_multipart:
            return leaves.setdefault(number or "1", _leaf(node))
        part = Part()
        part["Content-Type"] = f"multipart/{_text(node[1])}"
        for position, child in enumerate(node[0], 1):
            part.attach(build(child, f"{number}.{position}".lstrip(".")))
        return part

    return build(structure, ""), leaves


def _leaf(node: Any) -> Part:
    main, sub, parameters, content_id, _description, encoding, size = node[:7]
    kind = f"{_text(main)}/{_text(sub)}".lower()
    part = Part()
    part["Content-Type"] = kind + _parameters(parameters)
    part["Content-Transfer-Encoding"] = _text(encoding)
    if content_id:
        part["Content-ID"] = _text(content_id)
    # Text adds a line count before the extension fields; a message also its envelope and structure.
    position = 11 if kind == "message/rfc822" else 9 if kind.startswith("text/") else 8
    disposition = node[position] if len(node) > position else None
    if isinstance(disposition, tuple):
        part["Content-Disposition"] = _text(disposition[0]) + _parameters(disposition[-1])
    elif disposition:  # pymap gives the header as it stands.
        part["Content-Disposition"] = _text(disposition)
    # A line of 78 bytes of base64 holds 57.
    part.size_on_server = size * 57 // 78 if _text(encoding).lower() == "base64" else size
    return part


def _text(value: Any) -> str:
    return value.decode("ascii", "surrogateescape") if isinstance(value, bytes) else str(value or "")


def _parameters(flat: Any) -> str:
    values = [_text(item) for item in flat] if isinstance(flat, tuple) else []
    return "".join(
        f'; {name}="{quote(value)}"' for name, value in zip(values[::2], values[1::2], strict=False)
    )
