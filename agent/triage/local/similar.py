"""Finds earlier reports by their words and their meaning."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from agent.triage.local.fingerprint import Fingerprint
from agent.triage.local.reading import Reading

if TYPE_CHECKING:
    from agent.triage.local.model import LocalModel


@dataclass(frozen=True)
class Match:
    id: str
    score: float
    related: bool
    duplicate: bool
    same_outage: bool


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    if one.digest == other.digest:
        return 1.0
    words = len(np.intersect1d(one.terms, other.terms)) / max(1, len(one.terms) * len(other.terms)) ** 0.5
    if one.meaning is None or other.meaning is None:
        return float(words)
    share = min(one.trust, other.trust) / 2
    return float(words * (1 - share) + share * max(0, one.meaning @ other.meaning))


class ReportIndex:
    def __init__(self, model: "LocalModel") -> None:
        self._model = model
        self._lock = threading.Lock()
        self._reports: dict[str, tuple[Fingerprint, str]] = {}

    def add(self, id: str, fingerprint: bytes, scope: str) -> None:
        with self._lock:
            self._reports[id] = (Fingerprint.unpack(fingerprint, self._model.embedding), scope)

    def remove(self, id: str) -> None:
        with self._lock:
            self._reports.pop(id, None)

    def match(
        self, reading: Reading, visible: Callable[[str], bool], before: str | None = None
    ) -> list[Match]:
        ranked = self._ranked(reading, visible, before)[:5]
        return [Match(id, score, score > 0.45, score > 0.85, score > 0.45) for score, id in ranked if score]

    def search(self, query: str, visible: Callable[[str], bool], limit: int = 10) -> list[str]:
        return [id for score, id in self._ranked(self._model.read(query), visible)[:limit] if score > 0.22]

    def _ranked(
        self, reading: Reading, visible: Callable[[str], bool], before: str | None = None
    ) -> list[tuple[float, str]]:
        asked = Fingerprint.unpack(reading.fingerprint, self._model.embedding)
        with self._lock:
            reports = list(self._reports.items())
        found = []
        for id, (fingerprint, scope) in reports:
            if id == before:
                break
            if visible(scope):
                found.append((likeness(asked, fingerprint), id))
        return sorted(found, key=lambda pair: -pair[0])
