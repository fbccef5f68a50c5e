"""A ticket as Markdown or Atlassian Document Format. What people wrote goes in as code, which is inert."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

from agent.text import head_and_tail
from schemas.mail_text import one_line, visible_text
from schemas.trackers import Ticket

Node = dict[str, Any]
Body = TypeVar("Body")

_LINK_BACK = "The original report"
_BREAK = "\u200b"
_MENTION_OR_REFERENCE = re.compile(r"(?<![A-Za-z0-9])@(?=\w)|#(?=\d)|GH-(?=\d)", re.IGNORECASE)
# GitHub's parser stops counting a long run of backticks, so no fence could be longer than it.
_TOO_MANY_BACKTICKS = re.compile(r"`{20}(?=`)")


def headline(text: str, limit: int) -> str:
    """One line of plain text. The limit is in UTF-16 units, in which Jira counts."""
    line = _MENTION_OR_REFERENCE.sub(rf"\g<0>{_BREAK}", one_line(text)) or "Untitled report"
    units = line.encode("utf-16-le")
    if len(units) <= 2 * limit:
        return line
    return units[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"


def markdown(ticket: Ticket, limit: int) -> str:
    return _within(limit, ticket, _markdown, lambda body: len(body.encode()))


def document(ticket: Ticket, limit: int) -> Node:
    return _within(limit, ticket, _document, lambda body: len(json.dumps(body, ensure_ascii=False).encode()))


def _within(
    limit: int, ticket: Ticket, render: Callable[[Ticket], Body], size: Callable[[Body], int]
) -> Body:
    """Shortens the longest parts until the whole, with its markup, fits."""
    room = limit
    while size(body := render(_tidied(ticket, room))) > limit:
        room = room * 4 // 5
    return body


def _tidied(ticket: Ticket, room: int) -> Ticket:
    def tidy(text: str) -> str:
        return head_and_tail(visible_text(text).strip("\n").rstrip(), room)

    fields = [
        (" ".join(re.findall(r"[^\W_]+", label[:40])) or "Note", shown)
        for label, value in ticket.fields
        if (shown := tidy(value))
    ]
    return ticket.model_copy(update={"fields": fields, "text": tidy(ticket.text)})


def _markdown(ticket: Ticket) -> str:
    short = [f"- **{label}:** {_code_span(value)}" for label, value in ticket.fields if "\n" not in value]
    long = [f"**{label}**\n\n{_code_block(value)}" for label, value in ticket.fields if "\n" in value]
    text = ticket.text and _code_block(ticket.text)
    link = ticket.link and f"[{_LINK_BACK}](<{ticket.link}>)"
    return "\n\n".join(filter(None, [text, "\n".join(short), *long, link]))


def _code_span(text: str) -> str:
    text, fence = _fenced(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _code_block(text: str) -> str:
    text, fence = _fenced(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fenced(text: str, shortest: int) -> tuple[str, str]:
    text = _TOO_MANY_BACKTICKS.sub(rf"\g<0>{_BREAK}", text)
    longest = max(map(len, re.findall("`+", text)), default=0)
    return text, "`" * max(shortest, longest + 1)


def _document(ticket: Ticket) -> Node:
    blocks = [_block("codeBlock", _text(ticket.text))] if ticket.text else []
    for label, value in ticket.fields:
        heading = _text(f"{label}: ", {"type": "strong"})
        if "\n" in value:
            blocks += [_block("paragraph", heading), _block("codeBlock", _text(value))]
        else:
            blocks.append(_block("paragraph", heading, _text(value, {"type": "code"})))
    if ticket.link:
        blocks.append(
            _block("paragraph", _text(_LINK_BACK, {"type": "link", "attrs": {"href": ticket.link}}))
        )
    return {"type": "doc", "version": 1, "content": blocks}


def _block(kind: str, *content: Node) -> Node:
    return {"type": kind, "content": list(content)}


def _text(text: str, mark: Node | None = None) -> Node:
    return {"type": "text", "text": text} | ({"marks": [mark]} if mark else {})
