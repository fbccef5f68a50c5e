"""Word and character n-grams, hashed so that no vocabulary is needed to make them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.embedding import Floats
from agent.triage.local.glossary import HAN

Hashes = NDArray[np.uint32]

GROUPS = ("words", "characters", "opening line", "form")
_MOST_KNOWN = 100_000

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:'[a-z]+)?|[?!]|```")
_FORM_TOKEN = re.compile(r"[a-z]+|[^\w\s]|[^\x00-\x7f]")
_DIGIT = re.compile(r"\d")
_MIXER = np.uint32(0x9E3779B1)


def grams(text: str, prose: str, english: str) -> Hashes:
    """Sorted and distinct. The top two bits name the group."""
    english = english.lower().replace("’", "'")
    opening = english.partition("\n")[0][:200]
    groups = (_words(english[:2000]), _characters(prose[:400].lower()), _words(opening), _form(text))
    return np.unique(np.concatenate([found >> 2 | np.uint32(n << 30) for n, found in enumerate(groups)]))


def hashed(pieces: Iterable[str]) -> Hashes:
    return np.fromiter(map(crc32, map(str.encode, pieces)), np.uint32)


def _words(text: str) -> Hashes:
    words = _TOKEN.findall(text)
    return hashed((*words, *map(" ".join, pairwise(["^", *words, "$"]))))


def _characters(text: str) -> Hashes:
    points = np.frombuffer(f" {' '.join(_DIGIT.sub('0', text).split())} ".encode("utf-32-le"), np.uint32)
    rolling = points * _MIXER
    found = [rolling[points >= 0x3400]]
    for length in range(1, 5):
        rolling = (rolling[:-1] ^ rolling[:-1] >> 15 ^ points[length:]) * _MIXER
        # Four Chinese characters are a phrase, too rare to learn from.
        found.append(rolling if length < 3 else rolling[points[length:] < 0x3400])
    return np.concatenate(found)


def _form(text: str) -> Hashes:
    """How each line begins, markup and all: that tells which of a team's templates was filled in."""
    lines = [_FORM_TOKEN.findall(line[:80].lower()) for line in text.split("\n", 120)]
    return hashed(" ".join(line[:length]) for line in lines if line for length in (1, 3, 6))


def positions(known: Hashes, found: Hashes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each hash stands in a sorted array, and whether it is really there."""
    places = np.searchsorted(known, found).clip(max=len(known) - 1)
    return places, known[places] == found


@dataclass(frozen=True)
class Vocabulary:
    """The n-grams that some texts share, and how rare each is among them."""

    known: Hashes
    rarity: Floats

    @classmethod
    def of(cls, texts: Sequence[Hashes]) -> "Vocabulary":
        known, counts = np.unique(np.concatenate(texts), return_counts=True)
        shared = max(1, int((counts > 1).sum()))
        kept = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_KNOWN, shared)])
        return cls(known[kept], (1 + np.log(len(texts) / counts[kept])).astype(np.float32))

    def weigh(self, found: Hashes, emphasis: Floats) -> tuple[NDArray[np.int32], Floats]:
        """Columns and values of a text's row, in which each group's squares add up to its emphasis."""
        places, there = positions(self.known, found)
        columns = places[there]
        values, group = self.rarity[columns], self.known[columns] >> 30
        squares = np.bincount(group, values**2, len(GROUPS))
        return columns.astype(np.int32), (values * np.sqrt(emphasis[group] / squares[group])).astype(
            np.float32
        )
