"""Turns a Slack message into the text that its author wrote."""

import re
from collections.abc import Iterator
from typing import Any

from bot.slack.api import Json

_FORM = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_WORDS_IN_ATTACHMENT = ("pretext", "title", "text")
_CONTROLS = {"actions", "button", "image", "overflow"}


def decode(text: str) -> str:
    """Undo Slack's link forms and its three escapes."""
    return _FORM.sub(_spell_out, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _spell_out(form: re.Match[str]) -> str:
    target, label = form[1], form[2]
    if target.startswith(("@", "#")):
        return target[0] + (label or target[1:])
    if target.startswith("!"):
        return label or "@" + target[1:].partition("^")[0]
    typed = target.removeprefix("mailto:").removeprefix("tel:")
    if not label or label == typed:
        return typed
    return label if typed.partition("://")[2] == label else f"{label} ({typed})"


def raw_text(message: Json) -> str:
    """All of a message's words, still in Slack's form. Alerts keep theirs in attachments or blocks."""
    pieces = [message.get("text") or ""]
    from_app = bool(message.get("bot_id"))
    if from_app or not pieces[0]:
        pieces += _in_blocks(message.get("blocks"))
    for attachment in message.get("attachments") or []:
        is_preview = (
            attachment.get("from_url") or attachment.get("original_url") or attachment.get("is_app_unfurl")
        )
        if attachment.get("is_share") or not is_preview:
            pieces += _in_attachment(attachment)
    said = list(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))
    if len(said) > 1 and any(said[0] in piece for piece in said[1:]):
        del said[0]  # An app's `text` often only repeats a part of its blocks.
    return "\n".join(said)


def _in_attachment(attachment: Json) -> list[str]:
    pieces = [attachment[name] for name in _WORDS_IN_ATTACHMENT if attachment.get(name)]
    pieces += [
        f"{field.get('title', '')}: {field.get('value', '')}" for field in attachment.get("fields") or []
    ]
    pieces += _in_blocks(attachment.get("blocks"))
    return pieces or [attachment.get("fallback") or ""]


def _in_blocks(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _in_blocks(child)
    elif isinstance(node, dict) and node.get("type") not in _CONTROLS:
        if node.get("type") in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"):
            literal = "".join(leaf.get("text") or leaf.get("url") or "" for leaf in node["elements"])
            yield _as_sent(literal.replace("&", "&amp;"))
        elif isinstance(node.get("text"), str):
            yield node["text"] if node.get("type") == "mrkdwn" else _as_sent(node["text"])
        else:
            for name in ("text", "fields", "elements", "rows"):
                yield from _in_blocks(node.get(name))


def _as_sent(literal: str) -> str:
    """Literal text, hidden from `decode`."""
    return literal.replace("<", "&lt;").replace(">", "&gt;")
