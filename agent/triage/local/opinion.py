"""What the shipped examples, the team's history and its corrections together make of one text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.triage.local.classifier import Classifier
from agent.triage.local.heads import CHOICES, COLUMNS, UNSEEN, softmax
from agent.triage.local.likeness import Match
from agent.triage.local.reading import Reading
from agent.triage.local.teaching import History
from schemas.triage import Kind, Lesson

_URGENT = 0.4
_SURELY_CHATTER = 0.7


@dataclass(frozen=True)
class Opinion:
    chances: dict[str, dict[Any, float]]
    taught: dict[str, Any]
    """Labels that the team gave a report very like this one."""
    learnt: frozenset[str]
    """Fields whose chances come from the team's own labels."""

    @property
    def kind(self) -> Kind:
        chances = self.chances["kind"]
        whole = max(1e-9, 1 - chances["detail"])
        if chances["urgent"] > _URGENT:
            return "urgent"
        return "chatter" if chances["chatter"] > _SURELY_CHATTER * whole else "report"

    def ranked(self, field: str, but: Collection[object] = ()) -> list[Any]:
        chances = self.chances[field]
        return sorted(
            (choice for choice in chances if choice not in but), key=lambda choice: -chances[choice]
        )


def form_opinion(
    reading: Reading, shipped: Classifier, history: History | None, near: list[tuple[Match, Lesson]]
) -> Opinion:
    prior = shipped.scores(reading)
    chances = {field: softmax(prior[head]) for field, head in COLUMNS.items()}
    learnt = history.fields if history else frozenset()
    if history:
        scores = history.classifier.scores(reading, prior)
        for field in learnt:
            # A choice that the history never makes, such as urgent, keeps the chance that it had.
            unseen = history.classifier.bias[COLUMNS[field]] < UNSEEN / 2
            rest = softmax(scores[COLUMNS[field]]) * chances[field][~unseen].sum()
            chances[field] = np.where(unseen, chances[field], rest)
    named = {field: dict(zip(CHOICES[field], chances[field].tolist(), strict=True)) for field in CHOICES}
    taught = _taught(near, learnt, looks_urgent=named["kind"]["urgent"] > _URGENT)
    for field, label in taught.items():
        # The old chances still order the other choices.
        named[field] = {choice: 0.99 * (choice == label) + 0.01 * was for choice, was in named[field].items()}
    return Opinion(named, taught, learnt.union(taught))


def _taught(near: list[tuple[Match, Lesson]], learnt: Collection[str], looks_urgent: bool) -> dict[str, Any]:
    taught: dict[str, Any] = {}
    for match, lesson in near:
        for field, label in _labels(lesson).items():
            # A wrong alarm, or a silenced one, costs more than a wrong label.
            grave = field == "kind" or label in ("P0", "critical")
            if (field in learnt and not lesson.correction) or (field == "kind" and looks_urgent):
                applies = match.duplicate
            else:
                applies = match.related and not (grave and match.differs)
            if applies:
                taught.setdefault(field, label)
    return taught


def _labels(lesson: Lesson) -> dict[str, Any]:
    labels = {field: label for field, label in vars(lesson.labels).items() if label in CHOICES.get(field, ())}
    if level := labels.get("priority") or labels.get("severity"):
        labels.setdefault("kind", "urgent" if level in ("P0", "critical") else "report")
    return labels
