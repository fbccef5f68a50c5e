"""A block of reports, arranged to find quickly the few that deserve a close comparison."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.embedding import Floats
from agent.triage.local.fingerprint import Fingerprints
from agent.triage.local.grams import Hashes

_ROW_BITS = 12
BLOCK = 1 << _ROW_BITS
SLOTS = 1 << (32 - _ROW_BITS)


@dataclass(frozen=True)
class Block:
    postings: Hashes
    """Sorted. Each is a term's slot, and below it the row of a report that has the term."""
    lengths: Floats
    signs: NDArray[np.uint64]
    trust: Floats

    @classmethod
    def of(cls, reports: Fingerprints) -> "Block":
        postings = np.sort(reports.keys << _ROW_BITS | reports.owners.astype(np.uint32))
        lengths = np.sqrt(np.bincount(reports.owners, minlength=len(reports.trust)) + 4).astype(np.float32)
        return cls(postings, lengths, reports.signs(), reports.trust)

    def by_words(self, keys: Hashes, weights: Floats) -> Floats:
        starts = np.searchsorted(self.postings, keys << _ROW_BITS)
        counts = np.searchsorted(self.postings, keys << _ROW_BITS | BLOCK - 1, "right") - starts
        places = np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)
        totals = np.bincount(self.postings[places] & BLOCK - 1, weights.repeat(counts), len(self.lengths))
        return (totals / self.lengths).astype(np.float32)

    def by_meaning(self, signs: NDArray[np.uint64]) -> Floats:
        """How many more of the embedding's signs agree than would by chance."""
        differing = np.bitwise_count(self.signs ^ signs).sum(axis=0, dtype=np.int16)
        return np.asarray((32 * len(signs) - differing) * self.trust, np.float32)
