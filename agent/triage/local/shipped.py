"""What is learnt from the shipped examples: fitted on first use, then cached."""

import hashlib
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
import structlog

from agent.triage.local.cache import write_atomically
from agent.triage.local.classifier import Classifier, Course
from agent.triage.local.embedding import Embedder
from agent.triage.local.glossary import GLOSSARY
from agent.triage.local.heads import targets
from agent.triage.local.lexicon import Lexicon
from agent.triage.local.reading import read_all
from agent.triage.local.tagger import Tagger

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"
_EMPHASIS = (1.4, 1.4, 0.9, 0.7)
_LONGEST_WAIT_SECONDS = 180

log = structlog.get_logger()


@dataclass(frozen=True)
class Shipped:
    classifier: Classifier
    tagger: Tagger
    lexicon: Lexicon


@cache
def load_shipped(embedder: Embedder | None, cache_dir: Path) -> Shipped:
    key = hashlib.sha256(embedder.identity if embedder else b"")
    for source in (*_example_files(), GLOSSARY, *sorted(HERE.glob("*.py"))):
        key.update(source.read_bytes())
    path = cache_dir / f"{key.hexdigest()[:24]}.npz"
    return _open(path) or _fit_once(embedder, path)


def _example_files() -> list[Path]:
    return sorted(EXAMPLES.glob("*.jsonl"))


def _fit_once(embedder: Embedder | None, path: Path) -> Shipped:
    """Processes that start together wait for one of them. Without the lock each fits its own, as safely."""
    from filelock import FileLock

    log.info("fitting the built-in model; this happens once")
    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            stack.enter_context(FileLock(path.with_suffix(".lock"), timeout=_LONGEST_WAIT_SECONDS))
        if shipped := _open(path):
            return shipped
        shipped, archive = _fit(embedder), io.BytesIO()
        np.savez(archive, **vars(shipped.classifier), **vars(shipped.tagger), **vars(shipped.lexicon))
        write_atomically(path, archive.getvalue())
        return shipped


def _fit(embedder: Embedder | None) -> Shipped:
    rows = [json.loads(line) for file in _example_files() for line in file.read_bytes().splitlines()]
    readings = read_all([row["text"] for row in rows], embedder)
    wanted = np.stack([targets(row) for row in rows])
    course = Course.of(readings, wanted, _EMPHASIS, np.zeros_like(wanted), np.ones(len(rows), bool))
    named = [(row["text"], row["affected_system"]) for row in rows if "affected_system" in row]
    with ThreadPoolExecutor(1) as pool:
        classifier = pool.submit(course.fit)
        tagger, lexicon = Tagger.fit(named), Lexicon.fit(named)
        return Shipped(classifier.result(), tagger, lexicon)


def _open(path: Path) -> Shipped | None:
    # Absent or damaged: zipfile and NumPy raise many classes between them.
    with suppress(Exception), path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        parts = (Classifier, Tagger, Lexicon)
        return Shipped(*(part(*(arrays[each.name] for each in fields(part))) for part in parts))  # type: ignore[arg-type]
    return None
