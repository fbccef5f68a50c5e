"""Word and character n-grams, hashed so that no vocabulary is needed to make them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.embedding import Floats
from agent.triage.local.prose import HAN

Hashes = NDArray[np.uint32]

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:'[a-z]+)?|[?!]|```")
_DIGIT = re.compile(r"\d")
_MIXER = np.uint32(0x9E3779B1)
GROUPS = 3


def grams(prose: str) -> Hashes:
    """Sorted and distinct. The top two bits name the group: words, characters, or the opening line."""
    text = prose.lower().replace("’", "'")
    opening = text.partition("\n")[0][:200]
    groups = (_words(text[:2000]), _characters(_DIGIT.sub("0", text[:400])), _words(opening))
    return np.unique(np.concatenate([found >> 2 | np.uint32(n << 30) for n, found in enumerate(groups)]))


def _words(text: str) -> Hashes:
    words = _TOKEN.findall(text)
    pairs = map(" ".join, pairwise(["^", *words, "$"]))
    return np.array([crc32(gram.encode()) for gram in (*words, *pairs)], np.uint32)


def _characters(text: str) -> Hashes:
    points = np.frombuffer(f" {' '.join(text.split())} ".encode("utf-32-le"), np.uint32)
    rolling, found = points * _MIXER, []
    for length in range(1, 5):
        rolling = (rolling[:-1] ^ rolling[:-1] >> 15 ^ points[length:]) * _MIXER
        # Four Chinese characters are a phrase, too rare to learn from.
        found.append(rolling if length < 3 else rolling[points[length:] < 0x3400])
    return np.concatenate(found)


@dataclass(frozen=True)
class Vocabulary:
    """The n-grams that some texts share, and how rare each is among them."""

    known: Hashes
    rarity: Floats

    @classmethod
    def of(cls, texts: list[Hashes], most: int = 120_000) -> "Vocabulary":
        known, counts = np.unique(np.concatenate(texts), return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, max(1, int((counts > 1).sum())))])
        return cls(known[kept], (1 + np.log(len(texts) / counts[kept])).astype(np.float32))

    def weigh(self, found: Hashes) -> tuple[NDArray[np.int32], Floats]:
        """Columns and values of a text's row, in which each group has unit length."""
        columns = np.searchsorted(self.known, found).clip(max=len(self.known) - 1)
        columns = columns[self.known[columns] == found]
        values, group = self.rarity[columns], self.known[columns] >> 30
        lengths = np.sqrt(np.bincount(group, values**2, GROUPS))
        return columns.astype(np.int32), (values / lengths[group]).astype(np.float32)
