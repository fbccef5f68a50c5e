"""Finds earlier reports by words and meaning: a rough pass over all, then a close look at a few."""

import threading
from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.embedding import Floats, cosines
from agent.triage.local.fingerprint import COUNT, IN_HEADLINE, Fingerprints
from agent.triage.local.grams import Hashes, positions
from agent.triage.local.likeness import FILLER, Gist, Match, compare
from agent.triage.local.postings import BLOCK, SLOTS, Block
from agent.triage.local.reading import Reading

if TYPE_CHECKING:
    from agent.triage.local.model import LocalModel

_MOST_MATCHES = 5
_SHORTLIST = 48
_RAREST_TERMS = 32
_MEANING_SHARE = 0.4
_PRIOR_REPORTS = 200
"""Until an index has some hundreds of reports, the shipped examples tell it which words are common."""
_FADING, _HALF_FADED = 0.15, 100
"""A problem is most often reported again soon, so a report's rank fades a little as others arrive."""
_FOUND_BY_WORDS, _FOUND = 0.3, 0.18
_REMOVED = 0
_FILLER = np.array(sorted(FILLER), np.uint32)

Rows = NDArray[np.intp]


class ReportIndex:
    """Safe to use from several threads. A report that is added again keeps its place in line."""

    def __init__(self, model: "LocalModel") -> None:
        self._model = model
        self._lock = threading.Lock()
        self._scope_numbers: dict[str, int] = {}
        self._arrived = 0
        self._empty()

    def _empty(self) -> None:
        self._rows: dict[str, int] = {}
        self._ids: list[str] = []
        self._packed: list[bytes] = []
        self._scopes, self._arrivals = array("i"), array("q")
        self._blocks: list[Block] = []
        self._blocked = self._counted = 0
        self._reports_with = np.zeros(SLOTS, np.int32)

    def add(self, id: str, fingerprint: bytes, scope: str) -> None:
        with self._lock:
            arrival = self._arrivals[self._rows[id]] if id in self._rows else self._arrived
            self._arrived += 1
            self._drop(id)
            scope_number = self._scope_numbers.setdefault(scope, len(self._scope_numbers) + 1)
            self._append(id, fingerprint, scope_number, arrival)

    def remove(self, id: str) -> None:
        with self._lock:
            self._drop(id)

    def match(
        self, reading: Reading, visible: Callable[[str], bool], before: str | None = None
    ) -> list[Match]:
        """The nearest visible reports, best first; of equals, the newest."""
        if not self._rows:
            return []
        asked = self._unpack([reading.fingerprint])
        with self._lock:
            ids, found = self._shortlist(asked, visible, before)
            mine, theirs = self._weights(asked), self._weights(found)
            now = self._arrivals[self._rows[before]] if before in self._rows else self._arrived
            ages = now - np.array([self._arrivals[self._rows[id]] for id in ids])
        lengths = np.sqrt(np.bincount(found.owners, theirs**2, len(ids)) * (mine**2).sum())
        words = _shared(asked, mine, found, theirs) / lengths.clip(min=1e-9)
        scores = _with_meaning(words, reading, asked, found).clip(0, 0.99)
        ranks = scores * (1 - _FADING * ages / (ages + _HALF_FADED))
        same = np.array([digest == asked.digests[0] for digest in found.digests], bool)
        scores[same] = ranks[same] = 1
        gist = self._gist(asked, 0)
        return [
            replace(
                compare(ids[n], float(scores[n]), gist, self._gist(found, n)), score=round(ranks[n].item(), 3)
            )
            for n in np.argsort(-ranks, kind="stable")[:_MOST_MATCHES]
            if scores[n] > 0.05
        ]

    def search(self, query: str, visible: Callable[[str], bool], limit: int = 10) -> list[str]:
        """A report is found by having the query's words, however much else it says."""
        reading = self._model.read(query)
        asked = self._unpack([reading.fingerprint])
        with self._lock:
            ids, found = self._shortlist(asked, visible, None, max(limit, _SHORTLIST))
            wanted = self._weights(asked) ** 2
        prominence = np.where(found.marks & IN_HEADLINE, 1, 0.8).astype(np.float32)
        words = _shared(asked, wanted, found, prominence) / max(1e-9, wanted.sum())
        scores = _with_meaning(words, reading, asked, found)
        enough = (scores >= _FOUND) | (words >= _FOUND_BY_WORDS)
        return [ids[n] for n in np.argsort(-scores, kind="stable") if enough[n]][:limit]

    def _unpack(self, packed: Sequence[bytes]) -> Fingerprints:
        return Fingerprints.unpack(packed, self._model.embedding, self._model.embedding_size)

    def _gist(self, reports: Fingerprints, n: int) -> Gist:
        own = reports.owners == n
        return Gist.of(reports.keys[own], reports.marks[own], self._model.lexicon)

    def _append(self, id: str, fingerprint: bytes, scope: int, arrival: int) -> None:
        self._rows[id] = len(self._ids)
        self._ids.append(id)
        self._packed.append(fingerprint)
        self._scopes.append(scope)
        self._arrivals.append(arrival)
        if len(self._ids) % BLOCK == 0:
            self._arrange()

    def _drop(self, id: str) -> None:
        if (row := self._rows.pop(id, None)) is not None:
            if row < self._counted:
                np.subtract.at(self._reports_with, self._unpack([self._packed[row]]).keys % SLOTS, 1)
            self._ids[row], self._packed[row], self._scopes[row] = "", b"", _REMOVED
            if len(self._ids) > 2 * len(self._rows) + _SHORTLIST:
                self._compact()

    def _compact(self) -> None:
        """Once most rows are of removed reports, which would else take memory and time for good."""
        rows = zip(self._ids, self._packed, self._scopes, self._arrivals, strict=True)
        self._empty()
        for id, fingerprint, scope, arrival in rows:
            if scope != _REMOVED:
                self._append(id, fingerprint, scope, arrival)

    def _count(self) -> None:
        if fresh := self._packed[self._counted :]:
            np.add.at(self._reports_with, self._unpack(fresh).keys % SLOTS, np.int32(1))
            self._counted = len(self._packed)

    def _arrange(self) -> None:
        """Builds the last block anew, with the reports that came since."""
        self._count()
        full = self._blocked // BLOCK
        self._blocks[full:] = [Block.of(self._unpack(self._packed[full * BLOCK :]))]
        self._blocked = len(self._packed)

    def _rarity(self, keys: Hashes) -> Floats:
        having = self._reports_with[keys % SLOTS] + _PRIOR_REPORTS * self._model.lexicon.share(keys)
        rarity = np.log((len(self._rows) + _PRIOR_REPORTS + 2) / (having + 1))
        # In a storm of one alert, its words are common and still matter.
        return np.where(positions(_FILLER, keys)[1], 0.6, rarity.clip(min=1.5)).astype(np.float32)

    def _weights(self, reports: Fingerprints) -> Floats:
        stress = 1 + 0.5 * ((reports.marks & COUNT) - 1.0) + 1.3 * (reports.marks & IN_HEADLINE > 0)
        return np.asarray(self._rarity(reports.keys) * stress, np.float32)

    def _shortlist(
        self, asked: Fingerprints, visible: Callable[[str], bool], before: str | None, most: int = _SHORTLIST
    ) -> tuple[list[str], Fingerprints]:
        """Newest first."""
        self._count()
        if len(self._ids) - self._blocked > _SHORTLIST:
            self._arrange()
        allowed = np.array([False, *map(visible, self._scope_numbers)], bool).take(np.array(self._scopes))
        arrivals = np.array(self._arrivals)
        if before in self._rows:
            allowed &= arrivals < arrivals[self._rows[before]]
        chosen = [self._blocked + np.flatnonzero(allowed[self._blocked :])]
        if self._blocks:
            weights = self._weights(asked) * self._rarity(asked.keys)
            rarest, signs = np.argsort(-weights)[:_RAREST_TERMS], asked.signs()
            keys, weights = asked.keys[rarest], weights[rarest]
            words = np.concatenate([block.by_words(keys, weights) for block in self._blocks])
            meaning = np.concatenate([block.by_meaning(signs) for block in self._blocks])
            chosen += [_best(rough * allowed[: self._blocked], most) for rough in (words, meaning)]
        rows = sorted(set(np.concatenate(chosen).tolist()), key=lambda row: -self._arrivals[row])
        return [self._ids[row] for row in rows], self._unpack([self._packed[row] for row in rows])


def _best(scores: Floats, most: int) -> Rows:
    """Of equal scores the last are taken: a repeating alert must find its newest copy."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > most:
        rows = rows[scores[rows] >= np.partition(scores[rows], -most)[-most]]
    return rows[np.argsort(scores[rows], kind="stable")[-most:]]


def _shared(asked: Fingerprints, mine: Floats, found: Fingerprints, theirs: Floats) -> Floats:
    if not len(mine):
        return np.zeros(len(found.trust), np.float32)
    places, there = positions(asked.keys, found.keys)
    return np.bincount(found.owners, theirs * mine[places] * there, len(found.trust)).astype(np.float32)


def _with_meaning(words: Floats, reading: Reading, asked: Fingerprints, found: Fingerprints) -> Floats:
    share = _MEANING_SHARE * np.minimum(asked.trust, found.trust)
    meaning = cosines(found.meanings(), reading.meaning).clip(min=0)
    return np.asarray(words * (1 - share) + share * meaning, np.float32)
