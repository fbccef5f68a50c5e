"""HTML mail as text, with quotations marked and each link's real target beside its label."""

import re
from typing import Any, cast

import lxml.etree
import lxml.html
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.html_engine import Inscriptis
from inscriptis.html_properties import Display, WhiteSpace
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_document_state import HtmlDocumentState
from inscriptis.model.html_element import HtmlElement
from inscriptis.model.tag import CustomHtmlTagHandlerMapping

_QUOTE_START, _QUOTE_END = "\x02", "\x03"
_MAX_QUOTE_DEPTH = 8
_MAX_ELEMENT_DEPTH = 300
# Gateways and mailing lists add text after these, which libxml2 would drop.
_DOCUMENT_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_LABEL_IS_TARGET = re.compile(r"(?<!\S)(\S+) <(?:mailto:)?\1/?>")


def _start_link(state: HtmlDocumentState, attributes: dict[str, str]) -> None:
    target = "".join(attributes.get("href", "").split())
    state.link_target = "" if target.startswith("#") else target


def _end_link(state: HtmlDocumentState) -> None:
    if state.link_target:
        state.tags[-1].write(f" <{state.link_target}>")
        state.link_target = ""


def _start_quote(state: HtmlDocumentState, _attributes: dict[str, str]) -> None:
    state.canvas.flush_inline()
    state.tags[-1].write(_QUOTE_START)


def _apply_style(style: str, element: HtmlElement) -> None:
    """Margins are left out: a few bytes of them could ask for gigabytes of spaces."""
    rules = "".join(style.lower().split())
    if "display:none" in rules:
        element.display = Display.none
    if "white-space:pre" in rules:
        element.whitespace = WhiteSpace.pre


def _ignore(*_: object) -> None:
    pass


# Mail uses tables for layout. Drawn as grids, they would set unrelated text side by side.
_CONFIG = ParserConfig(
    css=CSS_PROFILES["strict"]
    | {tag: HtmlElement(display=Display.block) for tag in ("table", "tr", "ul", "ol")}
    | {tag: HtmlElement(prefix=" ", suffix=" ", limit_whitespace_affixes=True) for tag in ("td", "th")},
    custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping(
        start_tag_mapping={
            **dict.fromkeys(("table", "tr", "td", "th"), _ignore),
            "a": _start_link,
            "blockquote": _start_quote,
        },
        end_tag_mapping={
            **dict.fromkeys(("table", "td", "th"), _ignore),
            "a": _end_link,
            "blockquote": lambda state: state.tags[-1].write(_QUOTE_END),
        },
    ),
)
_CONFIG.attribute_handler.attribute_mapping = {"style": _apply_style}


def _render(html: str) -> str:
    # Unclosed tags nest ever deeper, and by default libxml2 silently stops reading at 256 levels.
    parser = lxml.html.HTMLParser(huge_tree=True, encoding="utf-8")
    tree = lxml.etree.fromstring(_DOCUMENT_END.sub("", html).encode(errors="replace"), parser)
    if tree is None:
        return ""
    for deep in cast(list[Any], tree.xpath("/*" * _MAX_ELEMENT_DEPTH)):
        lxml.etree.strip_tags(deep, "*")
    return str(Inscriptis(tree, _CONFIG).get_text())


def html_to_text(html: str) -> str:
    lines, depth = [], 0
    for line in _render(html).split("\n"):
        depth += line.count(_QUOTE_START)
        shown = line.replace(_QUOTE_START, "").replace(_QUOTE_END, "").replace("\xa0", " ").rstrip()
        if shown or not (_QUOTE_START in line or _QUOTE_END in line):
            lines.append("> " * min(depth, _MAX_QUOTE_DEPTH) + _LABEL_IS_TARGET.sub(r"\1", shown))
        depth = max(0, depth - line.count(_QUOTE_END))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))
