"""What the shipped examples tell about each term: how common it is, and whether it names a system."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.embedding import Floats
from agent.triage.local.fingerprint import term_keys
from agent.triage.local.glossary import glossed
from agent.triage.local.grams import Hashes, positions
from agent.triage.local.terms import terms_of


def keys_of(text: str) -> Hashes:
    return np.unique(term_keys([term for term, _ in terms_of(glossed(text))]))


@dataclass(frozen=True)
class Lexicon:
    keys: Hashes
    shares: Floats
    """The share of reports that have the term."""
    naming: NDArray[np.bool_]

    @classmethod
    def fit(cls, examples: Sequence[tuple[str, str | None]]) -> "Lexicon":
        keys, counts = np.unique(np.concatenate([keys_of(text) for text, _ in examples]), return_counts=True)
        places, there = positions(keys, np.concatenate([keys_of(system or "") for _, system in examples]))
        named = np.bincount(places[there], minlength=len(keys))
        return cls(keys, (counts / len(examples)).astype(np.float32), (named + 0.4) / (counts + 1) > 0.16)

    def share(self, keys: Hashes) -> Floats:
        places, there = positions(self.keys, keys)
        return self.shares[places] * there

    def names_a_thing(self, keys: Hashes) -> NDArray[np.bool_]:
        """A word that no example has is most likely the name of something of the team's."""
        places, there = positions(self.keys, keys)
        return self.naming[places] | ~there
