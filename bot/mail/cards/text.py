"""Long text in pieces that Slack takes, and a model's Markdown as mrkdwn that pings and hides nothing."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.slack.api import Json
from bot.slack.blocks import SECTION_LIMIT, escape, mrkdwn, plain, section

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_MARKS = {"strong": "*", "em": "_", "s": "~"}
_URL = re.compile(r"(https?://[^\s<>|`\"*\x7f-\U0010ffff]{1,500}(?<![.,;:!?)\]'_~]))")
_FENCE = "```"


def pieces(text: str, limit: int) -> list[str]:
    """They join to the text again. Each ends at a paragraph, a line or a word, where it can."""
    found, start = [], 0
    while len(text) - start > limit:
        breaks = (text.rfind(gap, start + limit // 2, start + limit) for gap in ("\n\n", "\n", " "))
        end = next((at + 1 for at in breaks if at >= 0), start + limit)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]


def plain_sections(text: str) -> list[Json]:
    """`expand` keeps Slack from folding the text behind "see more"."""
    parts = [piece.removesuffix("\n") for piece in pieces(text, SECTION_LIMIT) if piece.strip()]
    return [section(plain(part)) | {"expand": True} for part in parts]


def markdown_sections(markdown: str) -> list[Json]:
    sections, in_code = [], False
    for piece in pieces(to_mrkdwn(markdown), SECTION_LIMIT - 2 * len(_FENCE)):
        piece = _FENCE * in_code + piece
        in_code = piece.count(_FENCE) % 2 == 1
        sections.append(section(mrkdwn(piece + _FENCE * in_code)) | {"expand": True})
    return sections


def to_mrkdwn(markdown: str) -> str:
    return "\n\n".join(map(_block, SyntaxTreeNode(_MARKDOWN.parse(markdown)).children))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "fence" | "code_block":
            return f"{_FENCE}\n{escape(node.content)}{_FENCE}"
        case "heading":
            return f"*{_inline(node).replace('*', '')}*"
        case "bullet_list" | "ordered_list":
            lines = []
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                text = "\n".join(map(_block, item.children)).replace("\n", "\n    ")
                lines.append(f"• {text}" if node.type == "bullet_list" else f"{number}. {text}")
            return "\n".join(lines)
        case "blockquote":
            return "> " + "\n".join(map(_block, node.children)).replace("\n", "\n> ")
        case "table":
            rows = (row for part in node.children for row in part.children)
            return "\n".join(" · ".join(map(_inline, row.children)) for row in rows)
        case "hr":
            return "―――"
    return _inline(node)


def _inline(node: SyntaxTreeNode) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "text":
            return _with_links(node.content)
        case "code_inline":
            return f"`{escape(node.content)}`"
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" | "image":
            target = str(node.attrs.get("href") or node.attrs.get("src") or "").removeprefix("mailto:")
            shown = _with_links(target)
            return shown if inner in ("", shown) else f"{inner} ({shown})"
    mark = _MARKS.get(node.type, "")
    return f"{mark}{inner}{mark}"


def _with_links(text: str) -> str:
    """A link has no label: what it shows is where it leads."""
    return "".join(f"<{escape(part)}>" if i % 2 else escape(part) for i, part in enumerate(_URL.split(text)))


def size(count: int) -> str:
    if count < 1024:
        return f"{count} bytes"
    return f"{count / 1024:.0f} KB" if count < 2**20 else f"{count / 2**20:.1f} MB"
