"""Finds the priority whose meaning, in the team's own words, fits a report."""

import re
from typing import TYPE_CHECKING

from agent.triage.local.embedding import cosines
from agent.triage.local.lexicon import keys_of
from agent.triage.local.likeness import FAILING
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
_SAME_MEANING = 0.65
_WORDS_AND_MEANING = 1.05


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
        """The highest priority with a case whose words the report has: all, or most and its meaning."""
        if not self._cases:
            return None
        gist = self._model.gist(reading)
        terms = gist.terms | FAILING if gist.terms & FAILING else gist.terms
        for level, case, words in self._cases:
            covered = len(words & terms) / len(words)
            meaning = cosines(case.meaning[None], reading.meaning)[0]
            if level == "P0":
                # A broken tooltip on the checkout page has every word of "checkout is down".
                only_a_part = words & FAILING and gist.things - words and meaning < _SAME_MEANING
                fits = covered == 1 and not only_a_part
            else:
                fits = covered == 1 or covered + meaning >= _WORDS_AND_MEANING
            if fits and words - FAILING:
                return level
        return None
