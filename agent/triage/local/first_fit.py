"""Fits the shipped examples: the embedder's folder on standard input, an archive on standard output."""

import io
import json
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from agent.text import language_of, width
from agent.triage.local.classifier import Course
from agent.triage.local.embedding import Embedder
from agent.triage.local.heads import targets
from agent.triage.local.lexicon import Lexicon
from agent.triage.local.reading import read_all
from agent.triage.local.shipped import example_files
from agent.triage.local.tagger import Tagger

_EMPHASIS = (1.4, 1.4, 0.9, 0.7)
_SHARE_AMID_SMALL_TALK = 0.25


def fit(embedder: Embedder | None) -> bytes:
    rows = [json.loads(line) for file in example_files() for line in file.read_bytes().splitlines()]
    readings = read_all(_amid_small_talk(rows), embedder)
    wanted = np.stack([targets(row) for row in rows])
    course = Course.of(readings, wanted, _EMPHASIS, np.zeros_like(wanted), np.ones(len(rows), bool))
    named = [(row["text"], row["affected_system"]) for row in rows if "affected_system" in row]
    with ThreadPoolExecutor(1) as pool:
        classifier = pool.submit(course.fit)
        arrays = vars(Tagger.fit(named)) | vars(Lexicon.fit(named)) | vars(classifier.result())
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


def _amid_small_talk(rows: list[dict[str, Any]]) -> list[str]:
    """The texts, some reports with a pleasantry around them. Else every "good morning" counts as chatter."""
    chance = random.Random(0)
    brief = [row["text"] for row in rows if row["kind"] == "chatter" and width(row["text"]) <= 22]
    pleasantries = {language: [t for t in brief if language_of(t) == language] for language in ("en", "zh")}

    def surround(text: str) -> str:
        before, after = chance.sample(pleasantries[language_of(text)], 2)
        return chance.choice([f"{before} {text}", f"{text} {after}", f"{before} {text} {after}"])

    return [
        surround(row["text"])
        if row["kind"] in ("report", "urgent")
        and "\n" not in row["text"]
        and chance.random() < _SHARE_AMID_SMALL_TALK
        else row["text"]
        for row in rows
    ]


if __name__ == "__main__":
    folder = os.fsdecode(sys.stdin.buffer.read())
    sys.stdout.buffer.write(fit(Embedder(Path(folder)) if folder else None))
