"""The screen and the classifiers, with what the team has taught them."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, Self

from agent.triage.local.embedding import Embedder, load_embedder
from agent.triage.local.fingerprint import NO_EMBEDDING
from agent.triage.local.heads import CHOICES, COLUMNS, softmax
from agent.triage.local.reading import Reading, read
from agent.triage.local.shipped import Shipped, load_shipped
from agent.triage.local.similar import ReportIndex
from schemas.policy import Policy
from schemas.settings import Settings
from schemas.triage import Kind, Lesson


class LocalModel:
    def __init__(self, embedder: Embedder | None, shipped: Shipped) -> None:
        self.embedding = embedder.identity if embedder else NO_EMBEDDING
        self._shipped = shipped
        self._read = lru_cache(256)(lambda text: read(text, embedder))
        self._lessons: dict[str, Lesson] = {}
        self._index = ReportIndex(self)

    @classmethod
    def load(cls, settings: Settings, policy: Policy) -> Self:
        cache_dir = settings.cache_dir.expanduser()
        embedder = load_embedder(settings.embedding_model, cache_dir)
        return cls(embedder, load_shipped(embedder, cache_dir))

    def read(self, text: str) -> Reading:
        return self._read(text)

    def chances(self, reading: Reading, field: str) -> dict[Any, float]:
        for lesson in self.nearest_lessons(reading, lambda scope: True):
            if (taught := getattr(lesson.labels, field)) in CHOICES[field]:
                return {choice: float(choice == taught) for choice in CHOICES[field]}
        chances = softmax(self._shipped.scores(reading)[COLUMNS[field]])
        return dict(zip(CHOICES[field], chances.tolist(), strict=True))

    def screen(self, reading: Reading) -> Kind:
        kind = self.chances(reading, "kind")
        return "urgent" if kind["urgent"] > 0.4 else "chatter" if kind["chatter"] > 0.7 else "report"

    def continues(self, earlier: Reading, later: Reading) -> bool:
        vague = any(self.chances(reading, "actionable")[True] < 0.5 for reading in (earlier, later))
        return vague and self.chances(later, "kind")["chatter"] < 0.9

    def teach(self, lessons: Sequence[Lesson], forget: Collection[str] = ()) -> None:
        for id in forget:
            self._index.remove(id)
            self._lessons.pop(id, None)
        for lesson in lessons:
            self._lessons[lesson.id] = lesson
            self._index.add(lesson.id, self.read(lesson.text).fingerprint, lesson.scope)

    def nearest_lessons(self, reading: Reading, visible: Callable[[str], bool]) -> list[Lesson]:
        near = [match.id for match in self._index.match(reading, visible) if match.score > 0.6]
        return [lesson for id in near[:3] if (lesson := self._lessons.get(id))]
