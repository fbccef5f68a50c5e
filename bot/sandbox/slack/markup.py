"""Slack's text markup: what typing produces, and what a piece of text shows, links and pings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt

from bot.sandbox.slack import emoji
from bot.sandbox.slack.wire import Json, present

BROADCASTS = ("here", "channel", "everyone")

_DOMAIN = r"(?:[a-z0-9-]{1,63}\.){1,8}"
_TAIL = r"[^\s<>|`\"\u3000-\u303f\uff00-\uffef]*[^\s<>|`\"\u3000-\u303f\uff00-\uffef.,;:!?)\]'*_~]"
_BARE = (
    rf"(?P<url>https?://{_TAIL})"
    rf"|(?<![\w.+-])(?P<email>[\w.+-]{{1,64}}@{_DOMAIN}[a-z]{{2,24}})\b"
    rf"|(?<![\w.@/-])(?P<domain>{_DOMAIN}(?:com|org|net|io|dev|co|ai|cn|uk|de)\b(?:/{_TAIL})?)(?!\.?\w)"
    r"|(?<![\w&])(?P<name>[@#][\w-]+)"
)
_AUTOMATIC = re.compile(_BARE, re.ASCII | re.IGNORECASE)
_TYPED = re.compile(
    r"(?P<picked><(?:@[UW]|#[CG]|!subteam\^S)[A-Z0-9]+>|<!(?:here|channel|everyone)>)|(?P<sign>[&<>])|"
    + _BARE,
    re.ASCII | re.IGNORECASE,
)
_CONTROL = re.compile(r"<((?:[@#!]|[a-zA-Z][a-zA-Z0-9+.-]*:)[^<>|]*)(?:\|([^<>]*))?>")
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


class Link(NamedTuple):
    url: str
    label: str


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _address(found: re.Match[str]) -> str:
    return {"email": "mailto:", "domain": "http://"}.get(found.lastgroup or "", "") + found[0]


def typed(text: str, handles: Mapping[str, str]) -> str:
    """What an app receives when a person types `text`. `handles` maps `@ada` and `#bugs` to their markup."""

    def convert(found: re.Match[str]) -> str:
        match found.lastgroup:
            case "picked":
                return found[0]
            case "sign":
                return escape(found[0])
            case "name":
                return handles.get(found[0].lower(), found[0])
            case "url":
                return f"<{escape(found[0])}>"
        return f"<{escape(_address(found))}|{escape(found[0])}>"

    return emoji.to_names(_TYPED.sub(convert, text))


def rich_text(text: str) -> list[Json]:
    """The blocks that Slack sends beside a person's `text`, saying the same thing again."""
    parts = [
        {"type": "rich_text_preformatted" if index % 2 else "rich_text_section", "elements": _inline(part)}
        for index, part in enumerate(text.split("```"))
        if part
    ]
    return [{"type": "rich_text", "block_id": "typed", "elements": parts}] if parts else []


def _inline(text: str) -> list[Json]:
    pieces = _CONTROL.split(text)
    elements: list[Json] = []
    for index in range(0, len(pieces), 3):
        if pieces[index]:
            elements.append({"type": "text", "text": unescape(pieces[index])})
        if index + 1 < len(pieces):
            elements.append(_control_element(pieces[index + 1], pieces[index + 2] or ""))
    return elements


def _control_element(target: str, label: str) -> Json:
    if target.startswith("@"):
        return {"type": "user", "user_id": target[1:]}
    if target.startswith("#"):
        return {"type": "channel", "channel_id": target[1:]}
    if target.startswith("!subteam^"):
        return {"type": "usergroup", "usergroup_id": target.partition("^")[2]}
    if target[1:] in BROADCASTS:
        return {"type": "broadcast", "range": target[1:]}
    if target.startswith("!"):
        return {"type": "date", "fallback": unescape(label)}
    return {"type": "link", "url": unescape(target), **present(text=unescape(label))}


@dataclass
class Reading:
    """What a reader gets from a message or view: its lines, who is pinged, and where its links lead."""

    handles: Mapping[str, str]
    lines: list[str] = field(default_factory=list)
    pings: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    def mrkdwn(self, text: str, *, bare_links: bool, bare_names: bool) -> None:
        elements = _inline(text)
        self.lines.append("".join(map(self._element, elements)))
        for element in elements:
            if element["type"] == "text" and (bare_links or bare_names):
                self._bare(element["text"], names=bare_names)

    def markdown(self, text: str) -> None:
        self.lines.append(text)
        for element in _inline(text):
            if element["type"] != "link":
                self._element(element)
        for block in _MARKDOWN.parse(text):
            url, label = None, ""
            for token in block.children or []:
                if token.type == "link_open":
                    url, label = str(token.attrs["href"]), ""
                elif token.type == "image":
                    self.links.append(Link(str(token.attrs["src"]), token.content))
                elif token.type == "link_close" and url is not None:
                    self.links.append(Link(url, label))
                    url = None
                elif url is not None:
                    label += token.content
                elif token.type == "text":
                    self._bare(token.content, names=True)

    def rich(self, node: Json) -> None:
        children = node["elements"]
        if any("elements" in child for child in children):
            for child in children:
                self.rich(child)
        else:
            self.lines.append("".join(map(self._element, children)))

    def _bare(self, text: str, *, names: bool) -> None:
        for found in _AUTOMATIC.finditer(text):
            if found.lastgroup != "name":
                self.links.append(Link(_address(found), found[0]))
            elif names:
                for element in _inline(self.handles.get(found[0].lower(), "")):
                    self._element(element)

    def _element(self, element: Json) -> str:
        match element["type"]:
            case "user" | "usergroup" as kind:
                self.pings.append(element[f"{kind}_id"])
                return f"<{'@' if kind == 'user' else '!subteam^'}{self.pings[-1]}>"
            case "broadcast":
                self.pings.append(element["range"])
                return f"@{element['range']}"
            case "channel":
                return f"<#{element['channel_id']}>"
            case "link":
                self.links.append(Link(element["url"], element.get("text") or element["url"]))
                return self.links[-1].label
            case "emoji":
                return f":{element['name']}:"
        return str(element.get("text") or element.get("fallback", ""))
