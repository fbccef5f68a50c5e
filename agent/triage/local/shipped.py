"""The classifier that is learnt from the shipped examples: fitted on first use, then cached."""

import hashlib
import io
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import structlog

from agent.errors import GatepostError
from agent.triage.local.cache import write_atomically
from agent.triage.local.embedding import Embedder, Floats
from agent.triage.local.grams import Hashes, Vocabulary
from agent.triage.local.reading import Reading

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"

log = structlog.get_logger()


@dataclass(frozen=True)
class Shipped:
    known: Hashes
    rarity: Floats
    gram_weights: Floats
    meanings: Floats
    meaning_weights: Floats
    bias: Floats

    def scores(self, reading: Reading) -> Floats:
        columns, values = Vocabulary(self.known, self.rarity).weigh(reading.grams)
        near = closeness(self.meanings @ reading.meaning)
        return values @ self.gram_weights[columns] + near @ self.meaning_weights + self.bias


def closeness(cosines: Floats) -> Floats:
    return 4 * np.exp(cosines - 1)


@cache
def load_shipped(embedder: Embedder | None, cache_dir: Path) -> Shipped:
    key = hashlib.sha256(embedder.identity if embedder else b"")
    for source in sorted([*EXAMPLES.glob("*.jsonl"), *HERE.glob("*.py")]):
        key.update(source.read_bytes())
    path = cache_dir / f"{key.hexdigest()[:24]}.npz"
    with suppress(Exception):  # Absent or damaged.
        return _parse(path.read_bytes())
    log.info("fitting the built-in model; this happens once")
    # A process of its own gives back the memory that fitting takes.
    command = [sys.executable, "-m", "agent.triage.local.fitting", *([embedder.folder] if embedder else [])]
    child = subprocess.run(command, capture_output=True, cwd=HERE.parents[2], check=False)
    if child.returncode:
        raise GatepostError(f"The built-in model could not be fitted: {child.stderr.decode()[-300:]}")
    write_atomically(path, child.stdout)
    return _parse(child.stdout)


def _parse(content: bytes) -> Shipped:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return Shipped(**arrays)
