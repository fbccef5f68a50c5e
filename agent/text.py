"""Measuring and cutting text in which Chinese and English are mixed."""

import re
from unicodedata import east_asian_width

from schemas import mail_text
from schemas.triage import Language

_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|https?://[!-~]+", re.DOTALL)
_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_LATIN_WORD = re.compile(r"[A-Za-z][!-~]*")


def width(text: str) -> int:
    """Length with wide characters counted twice: each says about as much as two letters."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int) -> str:
    return clip(mail_text.one_line(text.lstrip()[: limit * 8]), limit)


def head_and_tail(text: str, limit: int) -> str:
    """At most `limit` wide. A log tells what started at its head, and what went wrong at its tail."""
    if len(text) <= limit and width(text) <= limit:
        return text
    gap = "\n[…]\n"
    room = limit - len(gap)
    head = _fitting(text[:room], room * 3 // 5)
    tail = _fitting(text[-room:][::-1], room - width(head))[::-1]
    return head + gap + tail


def _fitting(text: str, room: int) -> str:
    for index, character in enumerate(text):
        room -= width(character)
        if room < 0:
            return text[:index]
    return text


def language_of(text: str) -> Language:
    """The language of the person's own words: code, links and a pasted English log do not count."""
    prose = _CODE_OR_LINK.sub(" ", text[:2000]).strip() or text[:2000]
    opening = prose.partition("\n")[0]
    chinese = any(len(_HAN.findall(part)) > len(_LATIN_WORD.findall(part)) * 0.7 for part in (opening, prose))
    return "zh" if chinese and not _KANA.search(opening) else "en"
