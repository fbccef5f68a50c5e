"""Picks the words of a report that name the affected system. Each is scored with its neighbours."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agent.triage.local.embedding import Floats
from agent.triage.local.glossary import HAN, in_english, words_of
from agent.triage.local.grams import Hashes, hashed
from agent.triage.local.prose import prose

_TOKEN = re.compile(rf"([{HAN}]+)|/?[^\W{HAN}]+(?:[./'’-][^\W{HAN}]+)*|\n|\S")
_WORDLIKE = re.compile(r"/?\w")
_SHAPES = [(re.compile(letters), mark) for letters, mark in (("[A-Z]+", "A"), ("[a-z]+", "a"), (r"\d+", "0"))]
_SLOTS = 1 << 18
_MOST_TOKENS = 48
_LONGEST_NAME = 6
_LIKELY = 0.25


class Token(NamedTuple):
    word: str
    start: int
    end: int


@dataclass(frozen=True)
class Tagger:
    weights: Floats

    @classmethod
    def fit(cls, examples: Sequence[tuple[str, str | None]]) -> "Tagger":
        """Logistic regression, by AdaGrad, from texts and the system that each names."""
        rows, inside = [], []
        for text, system in examples:
            opening, tokens = _opening(text)
            named = re.search(re.escape(system), opening, re.IGNORECASE) if system else None
            start, end = named.span() if named else (0, 0)
            rows.append(_features(tokens))
            inside += [start < token.end and token.start < end for token in tokens]
        used, slots = np.unique(np.concatenate(rows), return_inverse=True)
        wanted, weights, squares = np.array(inside), np.zeros(len(used)), np.ones(len(used))
        for _ in range(40):
            errors = _chance(weights[slots].sum(axis=1)) - wanted
            slope = np.bincount(slots.ravel(), errors.repeat(slots.shape[1])) + weights
            squares += slope**2
            weights -= 0.4 * slope / np.sqrt(squares)
        return cls(np.bincount(used, weights, _SLOTS).astype(np.float32))

    def system_in(self, text: str) -> str | None:
        opening, tokens = _opening(text)
        gains = _chance(self.weights[_features(tokens)].sum(axis=1)) - _LIKELY
        best, name = 0.0, None
        for start, first in enumerate(tokens):
            total = 0.0
            for last, gain in zip(tokens[start : start + _LONGEST_NAME], gains[start:], strict=False):
                if not _WORDLIKE.match(last.word):
                    break
                total += gain
                words = opening[first.start : last.end]
                if total > best and 1 < len(words) <= 60 and words != "URL" and not words[0].isdigit():
                    best, name = total, words
        return name


def _chance(scores: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-scores)), np.float32)


def _opening(text: str) -> tuple[str, list[Token]]:
    opening, tokens = prose(text)[:400], []
    for found in _TOKEN.finditer(opening):
        start = found.start()
        for word in words_of(found[0]) if found[1] else [found[0]]:
            tokens.append(Token(word, start, start + len(word)))
            start += len(word)
    return opening, tokens[:_MOST_TOKENS]


def _shape(word: str) -> str:
    for letters, mark in _SHAPES:
        word = letters.sub(mark, word)
    return word[:5] if word.isascii() else "字" * min(2, len(word))


def _features(tokens: list[Token]) -> Hashes:
    words = ["^", "^", *(in_english(token.word).lower() for token in tokens), "$", "$"]
    shapes = ["^", *(_shape(token.word) for token in tokens), "$"]
    found: list[str] = []
    line = 0
    for n in range(len(tokens)):
        far_left, left, word, right, far_right = words[n : n + 5]
        shape = shapes[n + 1]
        line += word == "\n"
        found += (
            *(f"w {word}", f"l {left}", f"r {right}", f"ll {far_left}", f"rr {far_right}"),
            *(f"lw {left} {word}", f"wr {word} {right}", f"r2 {right} {far_right}", f"end {word[-3:]}"),
            *(
                f"s {shape} {n == 0}",
                f"ss {shapes[n : n + 3]}",
                f"at {n.bit_length()} {min(line, 1)} {shape.isascii()}",
            ),
        )
    return (hashed(found) % _SLOTS).reshape(len(tokens), 12)
