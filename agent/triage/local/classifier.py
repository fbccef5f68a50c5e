"""One classifier for all the labels: linear in n-grams, and a kernel over embeddings."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.apart import run_apart
from agent.triage.local.embedding import Floats, cosines
from agent.triage.local.grams import Hashes, Vocabulary, positions
from agent.triage.local.reading import Reading

_FAMILIAR = 0.16


@dataclass(frozen=True)
class Classifier:
    """It has two sets of weights, for plain and for titled texts: the same words weigh differently."""

    known: Hashes
    rarity: Floats
    emphasis: Floats
    gram_weights: NDArray[np.float16]
    meanings: Floats
    meaning_weights: Floats
    prior_weights: Floats
    bias: Floats

    def scores(self, reading: Reading, prior: Floats | float = 0) -> Floats:
        """Log-odds, in the columns that `heads` lays out."""
        columns, values = Vocabulary(self.known, self.rarity).weigh(reading.grams, self.emphasis)
        style = int(reading.titled)
        by_words = np.einsum("i,ij->j", values, self.gram_weights[style, columns].astype(np.float32))
        near = closeness(cosines(self.meanings, reading.meaning))
        by_meaning = np.einsum("i,ij->j", near, self.meaning_weights[style])
        return np.asarray(by_words + by_meaning + prior * self.prior_weights + self.bias, np.float32)

    def can_read(self, reading: Reading) -> bool:
        """False for a sentence in a language that it was not fitted to."""
        words = reading.grams[reading.grams >> 30 == 0]
        return len(words) < 9 or bool(positions(self.known, words)[1].mean() > _FAMILIAR)


def closeness(cosine: Floats) -> Floats:
    return 3 * np.exp(2 * (cosine - 1))


@dataclass(frozen=True)
class Course:
    """What a classifier is fitted to: one row for each text."""

    grams: list[Hashes]
    meanings: Floats
    titled: NDArray[np.bool_]
    targets: Floats
    emphasis: tuple[float, ...]
    """The weight of each group of n-grams."""
    priors: Floats
    """Another classifier's scores, which count for as much as they prove to be worth."""
    typical: NDArray[np.bool_]
    """Rows that are a fair sample, and so can tell how sure to be. Corrections are not: all were mistakes."""

    @classmethod
    def of(
        cls,
        readings: Sequence[Reading],
        targets: Floats,
        emphasis: tuple[float, ...],
        priors: Floats,
        typical: NDArray[np.bool_],
    ) -> "Course":
        meanings, titled = np.stack([each.meaning for each in readings]), [each.titled for each in readings]
        return cls(
            [each.grams for each in readings], meanings, np.array(titled), targets, emphasis, priors, typical
        )

    def fit(self) -> Classifier:
        return Classifier(**pickle.loads(run_apart("fitting", pickle.dumps(self))))
