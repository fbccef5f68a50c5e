"""The screen and the classifiers, with what the team has taught them."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, Self

from agent.triage.local.embedding import Embedder, load_embedder
from agent.triage.local.fingerprint import NO_EMBEDDING, Fingerprints
from agent.triage.local.likeness import GENERAL, Gist, compare
from agent.triage.local.opinion import Opinion, form_opinion
from agent.triage.local.prose import is_pasted
from agent.triage.local.reading import Reading, read
from agent.triage.local.shipped import Shipped, load_shipped
from agent.triage.local.similar import ReportIndex
from agent.triage.local.teaching import Teaching
from schemas.settings import Settings
from schemas.triage import Kind, Lesson

_DETAIL = 0.3
_PRECEDENT = 0.3
_MOST_PRECEDENTS = 3


class LocalModel:
    """Safe to use from several threads, also while one of them teaches it."""

    def __init__(self, embedder: Embedder | None, shipped: Shipped) -> None:
        self.embedding = embedder.identity if embedder else NO_EMBEDDING
        self.embedding_size = embedder.size if embedder else 0
        self.lexicon, self.tagger, self._classifier = shipped.lexicon, shipped.tagger, shipped.classifier
        self._teaching = Teaching(self, embedder, shipped.classifier)
        self._read = lru_cache(256)(lambda text: read(text, embedder))
        self._opinion = lru_cache(256)(self._form_opinion)

    @classmethod
    def load(cls, settings: Settings) -> Self:
        cache_dir = settings.cache_dir.expanduser()
        embedder = load_embedder(settings.embedding_model, cache_dir)
        return cls(embedder, load_shipped(embedder, cache_dir))

    def read(self, text: str) -> Reading:
        return self._read(text)

    def opinion(self, reading: Reading) -> Opinion:
        return self._opinion(reading)

    def chances(self, reading: Reading, field: str) -> dict[Any, float]:
        return self.opinion(reading).chances[field]

    def screen(self, reading: Reading) -> Kind:
        return self.opinion(reading).kind

    def continues(self, earlier: Reading, later: Reading) -> bool:
        """Whether a person's next message adds to their last one."""
        if is_pasted(later.text):
            return True
        opinion = self.opinion(later)
        if opinion.kind != "urgent" and opinion.chances["kind"]["detail"] > _DETAIL:
            return True
        if opinion.kind == "chatter":
            return False
        before, after, vague = self.gist(earlier), self.gist(later), self._is_vague(earlier)
        # "Something is broken" needs what follows it. A whole report does not.
        if not before.terms or (vague and not before.things):
            return True
        if not vague and not self._is_vague(later):
            return False
        index = ReportIndex(self)
        index.add("", earlier.fingerprint, "")
        match = next(iter(index.match(later, lambda _: True)), compare("", 0, before, after))
        if match.same_outage and self.screen(earlier) == "urgent":
            return True
        if match.differs or (before.names and after.names) or (opinion.kind == "urgent" and not vague):
            return False
        if before.things & after.things:
            return vague or (self._is_vague(later) and after.things <= before.terms)
        return vague and not after.things and not after.claims & GENERAL

    def teach(self, lessons: Sequence[Lesson], forget: Collection[str] = ()) -> None:
        """A lesson replaces the one with its id."""
        try:
            self._teaching.teach(lessons, forget)
        finally:
            self._opinion = lru_cache(256)(self._form_opinion)

    def nearest_lessons(self, reading: Reading, visible: Callable[[str], bool]) -> list[Lesson]:
        near = self._teaching.nearest(reading, visible)
        near.sort(key=lambda pair: (not (pair[0].related and pair[1].correction), -pair[0].score))
        return [lesson for match, lesson in near if match.score >= _PRECEDENT][:_MOST_PRECEDENTS]

    def taught_system(self, reading: Reading, lessons: Sequence[Lesson]) -> str | None:
        """The system that the team gave a report on the same thing. Only `lessons` may tell it."""
        naming = {lesson.id for lesson in lessons if lesson.labels.affected_system}
        scopes = {lesson.scope for lesson in lessons}
        for match, lesson in self._teaching.nearest(reading, scopes.__contains__) if naming else []:
            if lesson.id in naming and match.related and not match.differs:
                return lesson.labels.affected_system
        return None

    def gist(self, reading: Reading) -> Gist:
        unpacked = Fingerprints.unpack([reading.fingerprint], self.embedding, self.embedding_size)
        return Gist.of(unpacked.keys, unpacked.marks, self.lexicon)

    def _is_vague(self, reading: Reading) -> bool:
        return self.opinion(reading).chances["actionable"][True] < 0.5

    def _form_opinion(self, reading: Reading) -> Opinion:
        near = self._teaching.nearest(reading, lambda _: True)
        return form_opinion(reading, self._classifier, self._teaching.history, near)
