"""What the shipped examples, the team's history and its corrections together make of one text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.triage.local.classifier import Classifier
from agent.triage.local.heads import CHOICES, COLUMNS, UNSEEN, softmax
from agent.triage.local.likeness import Match
from agent.triage.local.prose import is_all_clear
from agent.triage.local.reading import Reading
from agent.triage.local.teaching import History
from schemas.triage import Kind, Lesson

_URGENT = 0.33
_SURELY_CHATTER = 0.55
_SURELY_TITLED_CHATTER = 0.9
"""Someone who writes a title and a body has taken trouble, and is ignored less readily."""
_SURELY_CALM = 0.15
_OPEN_ENDED = ("kind", "problem_type")


@dataclass(frozen=True)
class Opinion:
    chances: dict[str, dict[Any, float]]
    taught: dict[str, Any]
    """Labels that the team gave a report very like this one."""
    learnt: frozenset[str]
    """Fields whose chances come from the team's own labels."""
    titled: bool
    legible: bool

    @property
    def kind(self) -> Kind:
        chances = self.chances["kind"]
        whole = max(1e-9, 1 - chances["detail"])
        if chances["urgent"] > _URGENT:
            return "urgent"
        sure = chances["chatter"] > whole * (_SURELY_TITLED_CHATTER if self.titled else _SURELY_CHATTER)
        return "chatter" if sure and self.legible and chances["urgent"] < _SURELY_CALM else "report"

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
            theirs = softmax(scores[COLUMNS[field]])
            # A history with no outage or security hole in it does not show that there will be none.
            kept = (history.classifier.bias[COLUMNS[field]] < UNSEEN / 2) & (field in _OPEN_ENDED)
            chances[field] = np.where(kept, chances[field], theirs * chances[field][~kept].sum())
    named = {field: dict(zip(CHOICES[field], chances[field].tolist(), strict=True)) for field in CHOICES}
    if is_all_clear(reading.text):
        named["kind"] = {choice: float(choice == "chatter") for choice in CHOICES["kind"]}
        near = []  # The alert that it repeats may have been taught as urgent.
    taught = _taught(near, learnt, looks_urgent=named["kind"]["urgent"] > _URGENT)
    for field, label in taught.items():
        # The old chances still order the other choices.
        named[field] = {choice: 0.99 * (choice == label) + 0.01 * was for choice, was in named[field].items()}
    legible = (
        "kind" in taught
        or shipped.can_read(reading)
        or bool(history and history.classifier.can_read(reading))
    )
    return Opinion(named, taught, learnt.union(taught), reading.titled, legible)


def _taught(near: list[tuple[Match, Lesson]], learnt: Collection[str], looks_urgent: bool) -> dict[str, Any]:
    taught: dict[str, Any] = {}
    for match, lesson in near:
        for field, label in _labels(lesson).items():
            # A wrong alarm, or a silenced one, costs more than a wrong label.
            grave = field == "kind" or label in ("P0", "critical")
            if field == "kind" and looks_urgent:
                applies = match.duplicate and not match.broader
            elif field in learnt and not lesson.correction:
                applies = match.duplicate
            else:
                applies = match.related and not (grave and match.differs)
            if applies:
                taught.setdefault(field, label)
    return taught


def _labels(lesson: Lesson) -> dict[str, Any]:
    labels = {field: label for field, label in vars(lesson.labels).items() if label in CHOICES.get(field, ())}
    # On a card, a change of severity neither raises the alarm nor calms it.
    if level := labels.get("priority") or (not lesson.correction and labels.get("severity")):
        labels.setdefault("kind", "urgent" if level in ("P0", "critical") else "report")
    return labels
