"""What is stored of a report to find it again: hashed terms and a coarse embedding. No fit affects it.

After the header come the terms, as sorted 32-bit words: 28 bits of CRC-32, two flags, and a count up to 3,
which is 0 for a value. Then comes the embedding, at 4 bits a number. Under another embedding model the
terms still serve.
"""

import hashlib
import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.embedding import Floats
from agent.triage.local.grams import Hashes, hashed
from agent.triage.local.terms import terms_of

FORMAT = 1
NO_EMBEDDING = bytes(4)
HEADER = struct.Struct("<B4s8sBH")
"""Format, embedding model, digest of the text, the share of the text that the model could read, terms."""
IN_HEADLINE, EXACT_NAME, COUNT = 8, 4, 3
_MOST_TERMS = 96
_HEADLINE_TERMS = 32


def _headline(english: str) -> str:
    """The title; or the first two lines, where the first is only a greeting or a word."""
    first, _, rest = english.partition("\n")
    return (first if len(first.split()) > 2 else first + " " + rest.partition("\n")[0])[:400]


def pack(text: str, english: str, meaning: Floats, embedding: bytes, legible: float) -> bytes:
    found = terms_of(english)
    roles, counts = dict(found), Counter(term for term, _ in found)
    leading = {term for term, _ in terms_of(_headline(english))[:_HEADLINE_TERMS]}
    # Short words are the common ones, and what is said early matters most.
    kept = sorted(counts, key=lambda term: (term not in leading, len(term) < 3, counts[term] < 2))
    del kept[_MOST_TERMS:]
    marks = [
        IN_HEADLINE * (term in leading)
        | EXACT_NAME * (roles[term] == "name")
        | min(COUNT, counts[term].bit_length()) * (roles[term] != "value")
        for term in kept
    ]
    terms = np.sort(hashed(kept) >> 4 << 4 | np.array(marks, np.uint32)).astype("<u4")
    digest = hashlib.blake2b(" ".join(text.lower().split()).encode(), digest_size=8).digest()
    levels = np.clip(np.floor(meaning * len(meaning) ** 0.5 * 3) + 8, 0, 15).astype(np.uint8)
    levels = np.pad(levels, (0, len(levels) % 2), constant_values=8)
    header = HEADER.pack(FORMAT, embedding, digest, round(255 * legible), len(terms))
    return b"".join([header, terms.tobytes(), (levels[::2] << 4 | levels[1::2]).tobytes()])


def term_keys(terms: Sequence[str]) -> Hashes:
    return (hashed(terms) >> 4).astype(np.uint32)


@dataclass(frozen=True)
class Fingerprints:
    """Several fingerprints unpacked side by side."""

    digests: list[bytes]
    trust: Floats
    """How far each embedding can be relied on: not at all, if another model made it."""
    levels: NDArray[np.uint8]
    keys: Hashes
    marks: Hashes
    owners: NDArray[np.intp]
    """Which fingerprint each of the keys and marks belongs to."""

    @classmethod
    def unpack(cls, packed: Sequence[bytes], embedding: bytes, size: int) -> "Fingerprints":
        digests, trust, terms, meanings = [], [], [], []
        blank = bytes((size + 1) // 2)
        for each in packed:
            known = len(each) >= HEADER.size and each[0] == FORMAT
            _, made_by, digest, legible, count = HEADER.unpack_from(each if known else bytes(HEADER.size))
            end = HEADER.size + 4 * count
            comparable = made_by == embedding != NO_EMBEDDING
            digests.append(digest)
            trust.append(legible / 255 * comparable)
            terms.append(each[HEADER.size : end])
            meanings.append(each[end:] if comparable else blank)
        words = np.frombuffer(b"".join(terms), "<u4")
        pairs = np.frombuffer(b"".join(meanings), np.uint8).reshape(len(packed), len(blank))
        levels = np.stack([pairs >> 4, pairs & 15], axis=2).reshape(len(packed), 2 * len(blank))[:, :size]
        owners = np.repeat(np.arange(len(packed)), [len(each) // 4 for each in terms])
        return cls(digests, np.array(trust, np.float32), levels, words >> 4, words & 15, owners)

    def meanings(self) -> Floats:
        centred = self.levels.astype(np.float32) - np.float32(7.5)
        return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True), np.float32)

    def signs(self) -> NDArray[np.uint64]:
        """One bit a number, for a first rough comparison. A column for each fingerprint."""
        bits = np.packbits(self.levels > 7, axis=1)
        return np.ascontiguousarray(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64).T)
