"""What a team has taught: a classifier fitted to its history, and corrections that rule their neighbours."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from agent.triage.local.classifier import Classifier, Course
from agent.triage.local.embedding import Embedder
from agent.triage.local.heads import COLUMNS, targets
from agent.triage.local.likeness import Match
from agent.triage.local.reading import Reading, read, read_all
from agent.triage.local.similar import ReportIndex
from schemas.triage import Lesson

if TYPE_CHECKING:
    from agent.triage.local.model import LocalModel

_FEWEST_LESSONS = 20
_MOST_LESSONS = 4000
"""Only the newest are fitted: the work grows with the cube of their number."""
_EMPHASIS = (2.0, 0.9, 0.9, 1.8)


@dataclass(frozen=True)
class History:
    classifier: Classifier
    fields: frozenset[str]


class Teaching:
    def __init__(self, model: "LocalModel", embedder: Embedder | None, shipped: Classifier) -> None:
        self._embedder, self._shipped = embedder, shipped
        self._lock = threading.Lock()
        self._lessons: dict[str, Lesson] = {}
        self._readings: dict[str, Reading] = {}
        # Apart, so that a mass of history cannot crowd out a correction.
        self._corrected, self._imported = ReportIndex(model), ReportIndex(model)
        self._unfitted = 0
        self.history: History | None = None

    def teach(self, lessons: Sequence[Lesson], forget: Collection[str]) -> None:
        with self._lock:
            older, newest = lessons[:-_MOST_LESSONS], lessons[-_MOST_LESSONS:]
            for id in forget:
                self._forget(id)
            for lesson in older:
                self._keep(lesson, read(lesson.text, self._embedder if lesson.correction else None))
            for lesson, reading in zip(
                newest, read_all([each.text for each in newest], self._embedder), strict=True
            ):
                self._keep(lesson, reading)
                self._readings[lesson.id] = replace(reading, text="")
            for id in list(self._readings)[:-_MOST_LESSONS]:
                del self._readings[id]
            if self._unfitted >= _FEWEST_LESSONS:
                self.history, self._unfitted = self._fit(), 0

    def nearest(self, reading: Reading, visible: Callable[[str], bool]) -> list[tuple[Match, Lesson]]:
        """Corrections first, then history; each nearest first."""
        matches = [*self._corrected.match(reading, visible), *self._imported.match(reading, visible)]
        return [(match, lesson) for match in matches if (lesson := self._lessons.get(match.id))]

    def _keep(self, lesson: Lesson, reading: Reading) -> None:
        index, other = (self._corrected, self._imported)[:: 1 if lesson.correction else -1]
        other.remove(lesson.id)
        self._readings.pop(lesson.id, None)
        self._lessons[lesson.id] = lesson
        index.add(lesson.id, reading.fingerprint, lesson.scope)
        self._note_change(lesson)

    def _forget(self, id: str) -> None:
        if lesson := self._lessons.pop(id, None):
            (self._corrected if lesson.correction else self._imported).remove(id)
            self._readings.pop(id, None)
            self._note_change(lesson)

    def _note_change(self, lesson: Lesson) -> None:
        """A correction works at once through its neighbours, so it can wait for others to share a fit."""
        self._unfitted += 1 if lesson.correction else _FEWEST_LESSONS

    def _fit(self) -> History | None:
        lessons, readings = [self._lessons[id] for id in self._readings], list(self._readings.values())
        typical = np.array([not lesson.correction for lesson in lessons])
        if typical.sum() < _FEWEST_LESSONS:
            return None
        wanted = np.stack([targets(vars(lesson.labels)) for lesson in lessons])
        fields = set()
        for field, head in COLUMNS.items():
            counts = wanted[typical, head].sum(axis=0)
            if counts.sum() >= _FEWEST_LESSONS and np.count_nonzero(counts) > 1:
                fields.add(field)
            else:
                wanted[:, head] = 0
        if not fields:
            return None
        priors = np.stack([self._shipped.scores(each) for each in readings])
        return History(Course.of(readings, wanted, _EMPHASIS, priors, typical).fit(), frozenset(fields))
