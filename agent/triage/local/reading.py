"""A text, turned once into everything that the local models need."""

from dataclasses import dataclass, field

import numpy as np

from agent.triage.local import fingerprint
from agent.triage.local.embedding import Embedder, Floats
from agent.triage.local.grams import Hashes, grams
from agent.triage.local.prose import prose


@dataclass(frozen=True, eq=False)
class Reading:
    text: str = field(repr=False)
    fingerprint: bytes = field(repr=False)
    grams: Hashes = field(repr=False)
    meaning: Floats = field(repr=False)
    """Empty without an embedding model."""


def read(text: str, embedder: Embedder | None) -> Reading:
    words = prose(text)
    meaning = embedder.embed(words) if embedder else np.zeros(0, np.float32)
    made_by = embedder.identity if embedder else fingerprint.NO_EMBEDDING
    return Reading(text, fingerprint.pack(text, words, meaning, made_by), grams(words), meaning)
