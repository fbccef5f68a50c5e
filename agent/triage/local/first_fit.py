"""Fits the shipped examples: the embedder's folder on standard input, an archive on standard output."""

import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from agent.triage.local.classifier import Course
from agent.triage.local.embedding import Embedder
from agent.triage.local.heads import targets
from agent.triage.local.lexicon import Lexicon
from agent.triage.local.reading import read_all
from agent.triage.local.shipped import example_files
from agent.triage.local.tagger import Tagger

_EMPHASIS = (1.4, 1.4, 0.9, 0.7)


def fit(embedder: Embedder | None) -> bytes:
    rows = [json.loads(line) for file in example_files() for line in file.read_bytes().splitlines()]
    readings = read_all([row["text"] for row in rows], embedder)
    wanted = np.stack([targets(row) for row in rows])
    course = Course.of(readings, wanted, _EMPHASIS, np.zeros_like(wanted), np.ones(len(rows), bool))
    named = [(row["text"], row["affected_system"]) for row in rows if "affected_system" in row]
    with ThreadPoolExecutor(1) as pool:
        classifier = pool.submit(course.fit)
        arrays = vars(Tagger.fit(named)) | vars(Lexicon.fit(named)) | vars(classifier.result())
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    return archive.getvalue()


if __name__ == "__main__":
    folder = os.fsdecode(sys.stdin.buffer.read())
    sys.stdout.buffer.write(fit(Embedder(Path(folder)) if folder else None))
