"""A report as numbered lines. The model points at them, so that it cannot invent a quote."""

import re

from agent.text import clip
from schemas.triage import SHORTEST_DESCRIPTION

# A one-paragraph report has its steps and its context in separate sentences.
_BREAK = re.compile(r"\n|(?<=[a-z)\"'`][.!?]) +(?=[A-Z])|(?<=[。！？])")


class Lines:
    def __init__(self, text: str) -> None:
        self._text = text
        edges = [0, *(edge for gap in _BREAK.finditer(text) for edge in gap.span()), len(text)]
        self._spans = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if text[a:b].strip()]

    def numbered(self) -> str:
        return "\n".join(f"{n}|{self._text[a:b].strip()}" for n, (a, b) in enumerate(self._spans, 1))

    def quote(self, numbers: list[int]) -> str | None:
        """The reporter's words from the lowest of these lines to the highest."""
        if not numbers:
            return None
        spans = self._spans[max(min(numbers), 1) - 1 : max(max(numbers), 0)]
        return self._text[spans[0][0] : spans[-1][1]].strip() if spans else None

    def description(self, number: int) -> str:
        """That line; or the report's opening, where the line is too short or does not exist."""
        line = self.quote([number]) or ""
        return clip(line if len(line) >= SHORTEST_DESCRIPTION else self._text, 300)
