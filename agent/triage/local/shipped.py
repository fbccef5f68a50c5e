"""What is learnt from the shipped examples: fitted on first use, then cached."""

import hashlib
import io
from contextlib import ExitStack, suppress
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import structlog

from agent.triage.local.apart import run_apart
from agent.triage.local.cache import remove_old, write_atomically
from agent.triage.local.classifier import Classifier
from agent.triage.local.embedding import Embedder
from agent.triage.local.glossary import GLOSSARY
from agent.triage.local.lexicon import Lexicon
from agent.triage.local.tagger import Tagger

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"
_LONGEST_WAIT_SECONDS = 180
_KEY_LENGTH = 24
_OTHER_RELEASES_DAYS = 30  # A newer one may belong to an installation that shares the cache.

log = structlog.get_logger()


@dataclass(frozen=True)
class Shipped:
    classifier: Classifier
    tagger: Tagger
    lexicon: Lexicon


@cache
def load_shipped(embedder: Embedder | None, cache_dir: Path) -> Shipped:
    key = hashlib.sha256(embedder.identity if embedder else b"")
    for source in (*example_files(), GLOSSARY, *sorted(HERE.glob("*.py"))):
        key.update(source.read_bytes())
    path = cache_dir / f"{key.hexdigest()[:_KEY_LENGTH]}.npz"
    return _open(path) or _fit_once(embedder, path)


def example_files() -> list[Path]:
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
        archive = run_apart("first_fit", bytes(embedder.folder.absolute()) if embedder else b"")
        remove_old(path.parent, f"{'[0-9a-f]' * _KEY_LENGTH}.*", _OTHER_RELEASES_DAYS)
        write_atomically(path, archive)
        return _parse(io.BytesIO(archive))


def _open(path: Path) -> Shipped | None:
    # Absent or damaged: zipfile and NumPy raise many classes between them.
    with suppress(Exception), path.open("rb") as file:
        return _parse(file)
    return None


def _parse(file: BinaryIO) -> Shipped:
    with np.load(file, allow_pickle=False) as arrays:
        classifier, tagger, lexicon = (
            [arrays[each.name] for each in fields(part)] for part in (Classifier, Tagger, Lexicon)
        )
    return Shipped(Classifier(*classifier), Tagger(*tagger), Lexicon(*lexicon))
