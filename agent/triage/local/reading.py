"""A text, turned once into everything that the local models need."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from agent.triage.local import fingerprint
from agent.triage.local.embedding import Embedder, Floats
from agent.triage.local.glossary import HAN, glossed
from agent.triage.local.grams import Hashes, grams
from agent.triage.local.prose import plain, prose

_LONGEST = 8000
_HAN = re.compile(f"[{HAN}]+")
_NOT_LATIN = re.compile(r"[^\W\x00-\u024f]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True, eq=False)
class Reading:
    text: str = field(repr=False)
    fingerprint: bytes = field(repr=False)
    titled: bool
    """It has a title and a body, as a tracker's issue has and a chat message has not."""
    grams: Hashes = field(repr=False)
    meaning: Floats = field(repr=False)
    """Empty without an embedding model."""


def read(text: str, embedder: Embedder | None) -> Reading:
    safe = text[:_LONGEST].encode(errors="replace").decode()
    words = prose(safe)[:2000]
    english, everything = glossed(words), glossed(plain(safe))
    meaning, made_by, legible = np.zeros(0, np.float32), fingerprint.NO_EMBEDDING, 1.0
    if embedder and embedder.knows_chinese:
        meaning, made_by = embedder.embed(words), embedder.identity
    elif embedder:
        meaning, made_by, legible = embedder.embed(_HAN.sub("", english)), embedder.identity, _latin(english)
    packed = fingerprint.pack(safe, everything, meaning, made_by, legible)
    return Reading(text, packed, "\n\n" in safe[:300], grams(safe, words, english), meaning)


def _latin(text: str) -> float:
    """The share of words in Latin letters. To an English model, all texts in another script look alike."""
    latin, other = len(_LATIN_WORD.findall(text[:600])), len(_NOT_LATIN.findall(text[:600])) / 2
    return latin / max(1, latin + other)


def read_all(texts: Sequence[str], embedder: Embedder | None) -> list[Reading]:
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1) if embedder else 1) as pool:
        return list(pool.map(lambda text: read(text, embedder), texts))
