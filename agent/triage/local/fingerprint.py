"""What is kept of a report to find it again: hashed terms and a coarse embedding. No fit affects it."""

import hashlib
import re
import struct
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np

from agent.triage.local.embedding import Floats, unit
from agent.triage.local.grams import Hashes
from agent.triage.local.prose import HAN

FORMAT = 1
NO_EMBEDDING = bytes(4)
MOST_TERMS = 128
HEADER = struct.Struct("<B4s8sBH")
"""Format, embedding model, digest of the text, trust in the embedding, number of terms."""

_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")


def terms_of(text: str) -> list[str]:
    found: list[str] = []
    for word in _WORD.findall(text.lower()):
        found += map("".join, pairwise(word)) if "\u3400" <= word[0] <= "\u9fff" and word[1:] else [word]
    return found


def pack(text: str, prose: str, meaning: Floats, embedding: bytes) -> bytes:
    counts = Counter(terms_of(prose.partition("\n")[0]) + terms_of(prose))
    terms = sorted(crc32(t.encode()) & ~15 | min(n, 15) for t, n in counts.most_common(MOST_TERMS))
    digest = hashlib.blake2b(" ".join(text.lower().split()).encode(errors="replace"), digest_size=8).digest()
    levels = np.clip(np.floor(meaning * len(meaning) ** 0.5 * 3) + 8, 0, 15).astype(np.uint8)
    trust = 255 * len(prose.encode("ascii", "ignore")) // max(1, len(prose.encode()))
    header = HEADER.pack(FORMAT, embedding, digest, trust, len(terms))
    return header + np.array(terms, "<u4").tobytes() + (levels[::2] << 4 | levels[1::2]).tobytes()


@dataclass(frozen=True)
class Fingerprint:
    digest: bytes
    trust: float
    terms: Hashes
    counts: Floats
    meaning: Floats | None

    @classmethod
    def unpack(cls, packed: bytes, embedding: bytes) -> "Fingerprint":
        _, made_by, digest, trust, count = HEADER.unpack_from(packed)
        terms = np.frombuffer(packed, "<u4", count, HEADER.size)
        pairs = np.frombuffer(packed, np.uint8, offset=HEADER.size + 4 * count)
        levels = np.stack([pairs >> 4, pairs & 15], axis=1).ravel().astype(np.float32) - 7.5
        meaning = unit(levels) if made_by == embedding != NO_EMBEDDING else None
        return cls(digest, trust / 255, terms >> 4, (terms & 15).astype(np.float32), meaning)
