"""Picks a report's description, steps and context from its own lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, groupby, takewhile

from agent.triage.lines import Lines
from agent.triage.local.prose import CODE, MACHINE_LINE, without_markup
from schemas.triage import SHORTEST_DESCRIPTION

_STEPS_HEADING = re.compile(
    r"\W*(?:(?:steps|how)? ?to reproduce(?: it| the \w+)?|repro(?:duction)?(?: steps)?|steps"
    r"|(?:复现|重现|操作|测试)?步骤(?:重现)?|如何复现)[ *]*(?:$|[:：])",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"#+ |\*\*[^*]+\*\*:?$|.{1,40}[:：]$|(?:expected|actual|预期|期望|实际).{0,12}[:：]", re.IGNORECASE
)
_PROMPT = re.compile(r"\*\*[^*]*(?:\*\*:?)?$")
"""A line all in bold is a form's question."""
_NUMBERED = re.compile(r"\d{1,2}(?:[.)](?!\d)|、)\s*\S")
_DOING = re.compile(
    r"\b(?:(?:when(?:ever)?|if|after) (?:i|you|we) |to reproduce|"
    r"(?:click|tap|press|open)\w* .{1,80}\b(?:then|and)\b)"
    r"|(?:点击|打开|进入|选择|输入).{1,30}(?:后|时|再)",
    re.IGNORECASE,
)
_SETTING = re.compile(
    r"\b(?:version|os|platform|browser|environment|env|device)\b.{0,20}[:=]|\bv?\d+\.\d+\.\d+"
    r"|\b(?:chrome|safari|firefox|ios|android|windows|macos|ubuntu|staging|prod|production)\b|版本|环境|机型|安卓",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\b(?:since|started|yesterday|this morning|last (?:night|week)|\d+ ?(?:am|pm))\b"
    r"|\d:\d\d|昨[天晚]|今[天早]|上周|点起",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"(?:hi|hey|hello|good \w+|大家好|你好|您好|各位)\b.{0,14}$|(?:issue )?type:", re.IGNORECASE
)


@dataclass(frozen=True)
class Quotes:
    description: str
    steps: str | None
    context: str | None
    has_log: bool
    has_time: bool


def pick_quotes(text: str) -> Quotes:
    lines, shown = Lines(text), without_markup(text)
    every = enumerate(takewhile(bool, (lines.quote([number]) or "" for number in count(1))), 1)
    # A template's comments and checklists are not the reporter's words.
    own = {n: line for n, line in every if (bare := without_markup(line)) and bare in shown}
    prose = CODE.sub("", text)
    logs = {n for n, line in own.items() if MACHINE_LINE.match(line) or line not in prose}
    said = {n: line for n, line in own.items() if n not in logs and not _PROMPT.match(line)}
    summary = next((n for n, line in said.items() if _can_describe(line)), next(iter(own), 1))
    rest = {n: line for n, line in own.items() if n != summary}
    steps = _under_heading(rest) or _longest_run(rest, lambda n: bool(_NUMBERED.match(rest[n])), fewest=2)
    steps = steps or [n for n in rest if n in said and _DOING.search(rest[n])][:1]
    rest = {n: line for n, line in rest.items() if n not in steps}
    context = _longest_run(
        rest, lambda n: n in logs or bool(_SETTING.search(rest[n]) or _TIME.search(rest[n]))
    )
    timed = any(map(_TIME.search, said.values()))
    return Quotes(lines.description(summary), lines.quote(steps), lines.quote(context), bool(logs), timed)


def _can_describe(line: str) -> bool:
    return (
        len(line) >= SHORTEST_DESCRIPTION and not _GREETING.match(line) and not line.startswith(("#", "http"))
    )


def _under_heading(lines: dict[int, str]) -> list[int]:
    for number, line in lines.items():
        if heading := _STEPS_HEADING.match(line):
            below = list(takewhile(lambda n: not _HEADING.match(lines[n]), (n for n in lines if n > number)))
            if below and _NUMBERED.match(lines[below[0]]):
                below = below[: max(i for i, n in enumerate(below, 1) if _NUMBERED.match(lines[n]))]
            steps = [number] * bool(line[heading.end() :].strip(" *")) + below
            return steps if any(len(lines[n]) > 3 and lines[n] != "_No response_" for n in steps) else []
    return []


def _longest_run(lines: dict[int, str], wanted: Callable[[int], bool], fewest: int = 1) -> list[int]:
    numbers = range(1, max(lines, default=0) + 1)
    runs = [list(run) for chosen, run in groupby(numbers, lambda n: n in lines and wanted(n)) if chosen]
    return max((run for run in runs if len(run) >= fewest), key=len, default=[])
