"""How long the built-in model takes, and how much memory, on a first use and with many stored reports.

python -m tests.bench.builtin_speed [--reports 100000] [--texts FILE.jsonl]
"""

import argparse
import asyncio
import random
import resource
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from agent.triage.gate import clean
from agent.triage.local import LocalModel, ReportIndex
from agent.triage.local.fingerprint import HEADER
from agent.triage.pipeline import Pipeline, everything
from schemas.policy import Policy
from schemas.settings import Settings
from schemas.triage import Labels, Lesson
from tests.bench.accuracy import HERE, TYPES, rows_of

ASKED = 150


def timed(name, work):
    started = time.perf_counter()
    result = work()
    print(f"{name:<44} {time.perf_counter() - started:8.2f} s", flush=True)
    return result


def spread(name, seconds):
    print(f"{name:<44} {median(seconds) * 1e3:8.1f} ms, p95 {quantiles(seconds, n=20)[-1] * 1e3:.1f} ms")


def each(work, items):
    seconds = []
    for item in items:
        started = time.perf_counter()
        work(item)
        seconds.append(time.perf_counter() - started)
    return seconds


def varied(fingerprint, chance):
    """A stand-in for another report, since embedding 100,000 takes minutes: a fifth of its terms are new."""
    count = HEADER.unpack_from(fingerprint)[-1]
    terms = np.frombuffer(fingerprint, "<u4", count, HEADER.size).copy()
    terms[chance.random(count) < 0.2] ^= np.uint32(chance.integers(1, 1 << 12) << 4)
    meaning = np.frombuffer(fingerprint, np.uint8, offset=HEADER.size + 4 * count).copy()
    meaning[chance.random(len(meaning)) < 0.2] ^= 0x88
    return fingerprint[: HEADER.size] + np.sort(terms).tobytes() + meaning.tobytes()


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


async def whole_triage(model, index, texts):
    pipeline, seconds = Pipeline(model, Policy(), None), []
    for number, text in enumerate(texts):
        started = time.perf_counter()
        cleaned = clean(f"{text} ({number})")  # Not the text that the model has just read and remembers.
        reading = await pipeline.read(cleaned.text)
        await pipeline.triage("", cleaned, reading)
        index.match(reading, everything)
        index.add(f"new {number}", reading.fingerprint, "C0")
        seconds.append(time.perf_counter() - started)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=100_000)
    parser.add_argument("--texts", type=Path, default=HERE / "fresh_dev.jsonl")
    given = parser.parse_args()
    texts = [clean(row["text"]).text for row in rows_of(given.texts)]
    random.Random(0).shuffle(texts)
    asked, stored = texts[:ASKED], texts[ASKED:][:900]

    with tempfile.TemporaryDirectory() as empty:
        model = timed("first use", lambda: LocalModel.load(Settings(cache_dir=Path(empty))))
    spread("read", each(model.read, asked))
    readings = [model.read(text) for text in asked]
    seeds, chance = [model.read(text).fingerprint for text in stored], np.random.default_rng(0)
    before = resident_mb()
    fingerprints = [varied(seeds[n % len(seeds)], chance) for n in range(given.reports)]
    index = ReportIndex(model)
    timed(
        f"index {given.reports:,} reports",
        lambda: each(lambda n: index.add(str(n), fingerprints[n], f"C{n % 40}"), range(given.reports)),
    )
    print(f"{'memory: index, whole process':<44} {resident_mb() - before:8.0f} MB, {resident_mb():.0f} MB")
    spread("match", each(lambda reading: index.match(reading, everything), readings))
    spread("search", each(lambda text: index.search(text[:30], everything), asked))
    spread("read, triage, match and store", asyncio.run(whole_triage(model, index, asked)))

    labels = [Labels(problem_type=name) for name in TYPES]
    lessons = [Lesson(id=str(n), text=text, labels=labels[n % 3]) for n, text in enumerate(stored)]
    timed(f"learn from {len(lessons):,} reports", lambda: model.teach(lessons))
    corrections = [Lesson(id=text, text=text, labels=labels[0], correction=True) for text in asked[:10]]
    spread("learn one correction", each(lambda lesson: model.teach([lesson]), corrections))
    print(f"{'memory: whole process':<44} {resident_mb():8.0f} MB")


if __name__ == "__main__":
    main()
