"""The part of a report that each stage reads. A model on a CPU spends half its time reading.

A short report is read whole. A long one loses what a form hid in comments, and the middle of long
logs, tables and code. Extract and the judge still read every sentence that the person wrote,
unless the model is so slow that this would take a minute.
"""

import re
from itertools import groupby
from typing import NamedTuple

from agent.text import clip, head_and_tail, width
from agent.triage.lines import Lines

GAP = "[…]"
_SHORT_REPORT = 500
_OUTPUT_FOR_EXTRACT = 400
_OUTPUT_FOR_JUDGE = 200
_LONGEST_OUTPUT_LINE = 200
_MOST_FAILURES = 3
_HEADING = 30

_CODE_OR_COMMENT = re.compile(
    r"(?P<code>```.*?```)|^[ \t]*<!--(?:(?!-->|<!--).)*-->[ \t]*$", re.DOTALL | re.MULTILINE
)
_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\s]*\)|<img [^>]{0,400}>")
_LINK_TAIL = re.compile(r"(https?://[!-~]{50})[!-~]{10,}")
_DECORATION = re.compile(r"^#{2,6} |\*\*|</?(?:b|details|summary)>|^```\w*$")
_PRINTED = re.compile(r"\W{0,2}(\d{4}[-/]\d\d|\d\d:\d\d:\d\d|(TRACE|DEBUG|INFO|WARN)\b)|\||[-*] \[[ xX]\]")
_STEP = re.compile(r"\d{1,2}(?:[.)] |、)")
_WORD = re.compile(r"(?<![^\s(\"])[^\W\d_](?:[^\W\d_]|['’-])*(?=[.,:;!?)\"]*(?:\s|$))|[\u3000-\u9fff]")
_FAILURE = re.compile(r"error|exception|fatal|panic|fail|caused by|denied|refused|timed? ?out|killed", re.I)


class _Line(NamedTuple):
    number: int
    text: str
    written: bool
    """By a person, as against printed by a program or a form."""


class Excerpt(Lines):
    """Lines keep the numbers that they have in the whole report, and quotes are cut from the whole."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_one_line = len(self._spans) == 1
        self._is_short = width(text) <= _SHORT_REPORT
        self._lines = [] if self._is_short else self._visible_lines()

    def for_extract(self) -> str:
        if not self._lines:
            return self.numbered()
        return "\n".join(
            f"{line.number}|{line.text}" if line else GAP for line in self._folded(_OUTPUT_FOR_EXTRACT)
        )

    def for_judge(self) -> str:
        lines = self._folded(_OUTPUT_FOR_JUDGE)
        return "\n".join(line.text if line else GAP for line in lines) or self._text

    def for_decide(self, description: str) -> str:
        """The opening, the close, and between them the problem's own line and the first failure."""
        ends = head_and_tail(self.for_judge(), _SHORT_REPORT)
        if self._is_short:
            return ends
        failure = next((line.text for line in self._lines if _FAILURE.search(line.text)), "")
        keys = dict.fromkeys(head_and_tail(key, _LONGEST_OUTPUT_LINE) for key in (description, failure))
        return "\n".join([ends, *(key for key in keys if _tidy(key)[:60] not in ends)])

    def brief(self, room: int) -> str:
        """For a slow model: the first sentences, less a form's headings, and the first failure."""
        if self._is_short or not self._lines:
            return self._text
        title, *rest = self._lines
        said = [title.text, *(line.text for line in rest if line.written and width(line.text) > _HEADING)]
        opening = clip("\n".join(said), room * len(self._text) // width(self._text))
        failure = next((line.text for line in rest if _FAILURE.search(line.text)), "")
        return opening if failure[:40] in opening else f"{opening}\n{GAP}\n{clip(failure, room // 3)}"

    def description(self, number: int) -> str:
        """Never a line that the model was not shown, such as a form's opening comment."""
        shown = [line.number for line in self._lines]
        return super().description(number if number in shown or not shown else shown[0])

    def _visible_lines(self) -> list[_Line]:
        blocks = list(_CODE_OR_COMMENT.finditer(self._text))
        lines = []
        for number, (start, end) in enumerate(self._spans, 1):
            block = next((each for each in blocks if each.start() < end and start < each.end()), None)
            if (text := _tidy(self._text[start:end])) and (not block or block["code"]):
                written = _is_written(text, in_code=bool(block))
                shown = text if written else head_and_tail(text, _LONGEST_OUTPUT_LINE).replace("\n", "")
                lines.append(_Line(number, shown, written))
        return lines

    def _folded(self, room: int) -> list[_Line | None]:
        """None stands for lines that were left out."""
        folded: list[_Line | None] = []
        for written, group in groupby(self._lines, lambda line: line.written):
            run = list(group)
            kept = set(run) if written else _telling(run, room)
            for is_kept, lines in groupby(run, kept.__contains__):
                folded += lines if is_kept else [None]
        return folded


def _tidy(line: str) -> str:
    line = _DECORATION.sub("", _IMAGE.sub("(image)", line.strip()))
    return " ".join(_LINK_TAIL.sub(r"\1…", line).split())


def _is_written(line: str, *, in_code: bool) -> bool:
    """Mostly plain words. People put whole reports in code blocks, so a full sentence counts there too."""
    if _PRINTED.match(line):
        return False
    words = _WORD.findall(line)
    plain = sum(map(len, words)) / len(line.replace(" ", ""))
    if in_code:
        return bool(_STEP.match(line)) or (len(words) >= 6 and plain > 0.7)
    return bool(_STEP.match(line)) or plain > (0.4 if len(words) >= 8 else 0.6)


def _telling(output: list[_Line], room: int) -> set[_Line]:
    """Its first and last line and its distinct failures, then as much from both ends as there is room for."""
    failures = {re.sub(r"\d+", "", line.text): line for line in output if _FAILURE.search(line.text)}
    distinct = list(failures.values())
    kept = {output[0], output[-1], *distinct[: _MOST_FAILURES - 1], *distinct[-1:]}
    room -= sum(width(line.text) for line in kept)
    for pair in zip(output, reversed(output), strict=True):
        for line in pair:
            if line not in kept and (room := room - width(line.text)) >= 0:
                kept.add(line)
    return kept
