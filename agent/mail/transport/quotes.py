"""Setting quoted history aside. In doubt, text is kept: a lost answer is worse than a long mail."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

import quotequail

FORWARD_PREFIX = re.compile(r"(\[[^\]]*\]\s*)?(fwd?|wg|tr|rv|enc|转发|轉寄|転送|전달)\s*[:：]", re.IGNORECASE)
REPLY_PREFIX = re.compile(r"(\[[^\]]*\]\s*)?(re|aw|sv|antw|回复|答复|回覆)\s*[:：]", re.IGNORECASE)

_FORWARD_MARK = re.compile(
    r"\W*(begin )?(forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado"
    r"|转发的?邮件)\w*\W*$",
    re.IGNORECASE,
)
_POINTS_BELOW = re.compile(
    r"\b(below|in-?line|in (red|blue|green|bold|caps)|unten|ci-dessous)\b|如下|见下|下面", re.I
)
# In any language, "On <date>, <someone> wrote:" has a year and an address, and ends in a colon.
_DATED_LINE = re.compile(r"(?=.*(@|写道|寫道|작성))(?=.*(?<!\d)(19|20)\d\d).*[:：]$")
# Header blocks in scripts that quotequail does not know.
_CJK_HEADERS = re.compile(
    r"^([-_ ]{3,}.*\n+)?(发件人|寄件者|差出人|보낸 사람) ?[:：].*\n.{2,10}[:：]", re.MULTILINE
)
# quotequail is slow on each line, and quadratic in lines that look like headers.
_LINE_CHARS_EXAMINED = 300
_LINES_EXAMINED_FOR_HEADERS = 400
_MAX_QUOTATIONS = 200


def without_history(body: str, subject: str, *, is_reply: bool) -> str:
    if FORWARD_PREFIX.match(subject):
        return body
    lines = body.split("\n")
    heads = [line[:_LINE_CHARS_EXAMINED].strip() for line in lines]
    quotes = list(islice(_quoted_blocks(heads), _MAX_QUOTATIONS))
    if len(quotes) == _MAX_QUOTATIONS:
        return body
    own = heads.copy()
    for start, end, _ in quotes:
        own[start:end] = ["…"] * (end - start)

    cut = _header_block(own)
    # A mark deep in the history belongs to an older mail; one at the head of a quotation, to this one.
    marks = [*own[: cut + 3], *(heads[start] for start, _, _ in quotes if start < cut)]
    if any(map(_FORWARD_MARK.match, marks)) or _POINTS_BELOW.search("\n".join(own[:cut])):
        return body
    quotes = [quote for quote in quotes if quote[0] < cut]
    kept = lines[:cut]
    if quotes:
        # Quotations before the last are the questions that inline answers refer to.
        start, end, attributed = quotes[-1]
        is_last = not any(heads[end:cut])
        answered_inline = len(quotes) > 1 and not is_last
        if not answered_inline and (attributed or (is_last and (is_reply or REPLY_PREFIX.match(subject)))):
            del kept[start:end]
    return "\n".join(kept).strip() or body


def _quoted_blocks(lines: list[str]) -> Iterator[tuple[int, int, bool]]:
    """Each run of `>` lines as (start, end, attributed), from its "… wrote:" line if it has one."""
    filled = [number for number, line in enumerate(lines) if line]
    previous: list[int] = []
    for quoted, run in groupby(filled, key=lambda number: lines[number].startswith(">")):
        numbers = list(run)
        if quoted:
            intro = _attribution([lines[number] for number in previous[-2:]])
            start = previous[-intro] if intro else numbers[0]
            yield start, numbers[-1] + 1, bool(intro) or _introduces(lines[numbers[0]])
        previous = numbers


def _introduces(line: str) -> bool:
    return len(quotequail.quote(line)) > 1 or bool(_DATED_LINE.match(line))


def _attribution(lines: list[str]) -> int:
    """How many of these (at most two) lines say who wrote the quotation under them."""
    if len(lines) == 2 and lines[0].endswith("<") and _introduces("".join(lines)):
        return 2
    if lines and _introduces(lines[-1]):
        return 1
    return (
        2 if len(lines) == 2 and re.search(r"\d{4}|\d:\d\d", lines[0]) and _introduces(" ".join(lines)) else 0
    )


def _header_block(lines: list[str]) -> int:
    """The line where Outlook's way of quoting starts (From, Sent, To, then the old mail), else the end."""
    text = "\n".join(lines[:_LINES_EXAMINED_FOR_HEADERS])
    found = quotequail.unwrap(text) or {}
    if found.get("type") == "forward" and {"from", "date", "subject"} <= found.keys():
        return found["text_top"].count("\n") + 1 if "text_top" in found else len(lines)
    block = _CJK_HEADERS.search(text)
    return (text.count("\n", 0, block.start()) if block else 0) or len(lines)
