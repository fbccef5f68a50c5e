"""Finds the priority whose meaning, in the team's own words, fits a report."""

import re
from typing import TYPE_CHECKING

from agent.triage.local.embedding import cosines
from agent.triage.local.lexicon import keys_of
from agent.triage.local.reading import Reading
from schemas.policy import Policy
from schemas.triage import Priority

if TYPE_CHECKING:
    from agent.triage.local.model import LocalModel

_BETWEEN_CASES = re.compile(r"[,;，；、。\n]|\. |\bor\b|或者?")
_ABSTRACT = frozenset(
    keys_of(
        "anything something affects affecting involves touches related relating requests 任何 涉及 相关"
    ).tolist()
)
_FAILING = frozenset(keys_of("fail not").tolist())


class Priorities:
    def __init__(self, model: "LocalModel", policy: Policy) -> None:
        self._model = model
        cases = [
            (level, model.read(case))
            for level, meaning in sorted(policy.priorities.items())
            for case in _BETWEEN_CASES.split(meaning)
        ]
        self._cases = [
            (level, case, words) for level, case in cases if (words := model.gist(case).claims - _ABSTRACT)
        ]

    def meant_for(self, reading: Reading) -> Priority | None:
        """The highest priority with a case that the report states: in all its words, or in most and in meaning."""
        terms = self._model.gist(reading).terms if self._cases else frozenset()
        if terms & _FAILING:
            terms |= _FAILING
        for level, case, words in self._cases:
            covered = len(words & terms) / len(words)
            meaning = cosines(case.meaning[None], reading.meaning)[0]
            # P0 calls someone, and "down" alone is in too many reports.
            if words - _FAILING and (covered == 1 or (level != "P0" and covered + meaning >= 1.05)):
                return level
        return None
