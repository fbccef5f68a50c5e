"""Shares and macro-F1, each with a 95% interval."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from agent.evaluation.scores import Estimate, Latency, Share

_Z = 1.96
_RESAMPLES = 1000


def share(hits: Iterable[bool]) -> Share | None:
    """Wilson's interval, which holds for few cases and for shares near 0 or 1."""
    tally = Counter(hits)
    count, total = tally[True], tally.total()
    if not total:
        return None
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * (count * (total - count) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    low, high = round(max(0, middle - reach), 4), round(middle + reach, 4)
    return Share(value=round(count / total, 4), low=low, high=high, count=count, of=total)


def macro_f1(pairs: Counter[tuple[str, str]]) -> Estimate:
    """The mean F1 of the labels that occur, from (label, answer) counts. The interval is by bootstrap."""
    places = {label: place for place, label in enumerate(sorted({label for label, _ in pairs}))}
    cells = sorted(pairs)
    counts = np.array([pairs[cell] for cell in cells])
    labels = np.array([places[label] for label, _ in cells])
    answers = np.array([places.get(answer, len(places)) for _, answer in cells])

    def score(sample: np.ndarray) -> float:
        right, labelled, answered = (
            np.bincount(at, weights, len(places) + 1)[:-1]
            for at, weights in ((labels, sample * (labels == answers)), (labels, sample), (answers, sample))
        )
        occurs = labelled > 0
        return float(np.mean(2 * right[occurs] / (labelled + answered)[occurs]))

    random = np.random.default_rng(0)
    resampled = [score(random.multinomial(counts.sum(), counts / counts.sum())) for _ in range(_RESAMPLES)]
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(value=round(score(counts), 4), low=round(low, 4), high=round(high, 4))


def latency(times: Sequence[float]) -> Latency:
    median, p95, most = np.percentile(times, [50, 95, 100]).round(1)
    return Latency(median=median, p95=p95, most=most)
