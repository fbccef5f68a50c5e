"""Kernel ridge regression: a `Course` on standard input, a classifier's arrays on standard output.

It gives each row's leave-one-out prediction for free, and those turn its scores into honest chances.
"""

import pickle
import sys
from collections import defaultdict

import numpy as np
from scipy.linalg.lapack import spotrf, strtri
from scipy.sparse import csr_array

from agent.triage.local.classifier import Classifier, Course, closeness
from agent.triage.local.embedding import Floats
from agent.triage.local.grams import Vocabulary
from agent.triage.local.heads import COLUMNS, UNSEEN, WIDTH, softmax

_RIDGE = 1.0


def fit(course: Course) -> Classifier:
    vocabulary, emphasis = Vocabulary.of(course.grams), np.array(course.emphasis, np.float32)
    columns, values = zip(*(vocabulary.weigh(found, emphasis) for found in course.grams), strict=True)
    layout = (np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, values)]))
    grams = csr_array(layout, shape=(len(values), len(vocabulary.known)))
    kernel = _products(grams) + closeness(course.meanings @ course.meanings.T)
    kernel[np.ix_(course.titled, course.titled)] *= 2  # Titled texts learn most from each other.
    duals = np.zeros_like(course.targets)
    trust, bias = np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
    for labelled, heads in _heads_by_rows(course.targets).items():
        rows = np.array(labelled)
        root = _inverse_root(kernel[np.ix_(rows, rows)])
        diagonal, fair = np.einsum("ij,ij->j", root, root), course.typical[rows]
        for head in heads:
            wanted = course.targets[rows, head]
            dual = root.T @ (root @ wanted)
            left_out = wanted - dual / diagonal[:, None]
            scale, trust[head], bias[head] = _calibrate(
                left_out[fair], course.priors[rows, head][fair], wanted[fair]
            )
            duals[rows, head] = dual * scale
    duals = np.stack([duals, duals + duals * course.titled[:, None]])
    weights = np.stack([grams.T @ each for each in duals]).astype(np.float16)
    return Classifier(
        vocabulary.known, vocabulary.rarity, emphasis, weights, course.meanings, duals, trust, bias
    )


def _products(grams: csr_array) -> Floats:
    """The few n-grams that many texts share are most of the work, and are quicker as a dense block."""
    common = np.bincount(grams.indices, minlength=grams.shape[1]) > grams.shape[0] / 20
    dense, sparse = grams[:, common].toarray(), grams[:, ~common]
    products, transposed = dense @ dense.T, sparse.T.tocsr()
    for start in range(0, len(products), 512):
        products[start : start + 512] += (sparse[start : start + 512] @ transposed).toarray()
    return np.asarray(products, np.float32)


def _heads_by_rows(targets: Floats) -> dict[tuple[int, ...], list[slice]]:
    """Heads that are labelled on the same rows share one factorisation."""
    heads = defaultdict(list)
    for head in COLUMNS.values():
        if rows := np.flatnonzero(targets[:, head].any(axis=1)).tolist():
            heads[tuple(rows)].append(head)
    return heads


def _inverse_root(kernel: Floats) -> Floats:
    kernel[np.diag_indices_from(kernel)] += _RIDGE
    lower, _ = spotrf(kernel.T, lower=True, overwrite_a=True)
    return np.asarray(strtri(lower, lower=True, overwrite_c=True)[0], np.float32)


def _calibrate(scores: Floats, priors: Floats, wanted: Floats) -> tuple[float, float, Floats]:
    """The weights of the scores and of the priors, and a bias for each choice, by Newton's method."""
    rows, choices = wanted.shape
    biases = np.broadcast_to(np.eye(choices), (rows, choices, choices))
    features = np.concatenate([scores[..., None], priors[..., None], biases], axis=2)
    usual = np.array([3, 0.5, *[0] * choices])
    absent = np.where(wanted.any(axis=0), 0, UNSEEN)
    weights = np.zeros_like(usual)
    for _ in range(25):
        chances = softmax(features @ weights + absent)
        centred = features - np.einsum("rc,rcf->rf", chances, features)[:, None]
        slope = np.einsum("rc,rcf->f", chances - wanted, features) + weights - usual
        curve = np.einsum("rcf,rcg->fg", centred * chances[..., None], centred) + np.eye(len(usual))
        weights -= np.linalg.solve(curve, slope).clip(-1, 1)
    return max(0, weights[0]), max(0, weights[1]), (weights[2:] + absent).astype(np.float32)


if __name__ == "__main__":
    pickle.dump(vars(fit(pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
