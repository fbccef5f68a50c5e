"""Fits the shipped examples by kernel ridge regression, and writes the arrays to standard output."""

import io
import json
import sys
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from agent.triage.local.embedding import Embedder
from agent.triage.local.grams import Vocabulary
from agent.triage.local.heads import COLUMNS, WIDTH, targets
from agent.triage.local.reading import read
from agent.triage.local.shipped import EXAMPLES, Shipped, closeness
from schemas.triage import Labels


def fit(embedder: Embedder | None) -> Shipped:
    rows = [json.loads(line) for file in sorted(EXAMPLES.glob("*.jsonl")) for line in file.open("rb")]
    readings = [read(row["text"], embedder) for row in rows]
    wanted = np.stack([targets(Labels(**row)) for row in rows])
    vocabulary = Vocabulary.of([reading.grams for reading in readings])
    columns, values = zip(*(vocabulary.weigh(reading.grams) for reading in readings), strict=True)
    grams = csr_array((np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, values)])))
    meanings = np.stack([reading.meaning for reading in readings])
    kernel = (grams @ grams.T).toarray() * 0.5 + closeness(meanings @ meanings.T)
    duals, bias = np.zeros((len(rows), WIDTH), np.float32), np.zeros(WIDTH, np.float32)
    for head in COLUMNS.values():
        said = np.flatnonzero(wanted[:, head].any(axis=1))
        inverse = np.linalg.inv(kernel[np.ix_(said, said)] + np.eye(len(said), dtype=np.float32))
        dual = inverse @ wanted[said, head]
        left_out = wanted[said, head] - dual / inverse.diagonal()[:, None]
        row, choice = np.nonzero(wanted[said, head])
        scale = LogisticRegression(C=3).fit(left_out[row], choice)
        slope, shift = np.zeros((dual.shape[1],) * 2), np.full(dual.shape[1], -20.0)
        slope[scale.classes_[-len(scale.coef_) :]] = scale.coef_
        shift[scale.classes_] = 0
        shift[scale.classes_[-len(scale.coef_) :]] = scale.intercept_
        duals[said, head], bias[head] = dual @ slope.T, shift
    return Shipped(vocabulary.known, vocabulary.rarity, grams.T @ duals * 0.5, meanings, duals, bias)


if __name__ == "__main__":
    archive = io.BytesIO()
    np.savez(archive, **vars(fit(Embedder(Path(sys.argv[1])) if sys.argv[1:] else None)))
    sys.stdout.buffer.write(archive.getvalue())
