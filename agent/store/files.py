"""Files that only their owner can read, and that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agent.errors import GatepostError


@contextmanager
def private_draft(path: Path) -> Iterator[Path]:
    """An empty file to fill. It takes the place of `path` if the block ends well."""
    path = path.resolve()
    descriptor, name = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    os.close(descriptor)
    try:
        yield Path(name)
        move_durably(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with private_draft(path) as draft:
        draft.write_text(text, encoding="utf-8")


def move_durably(source: Path, target: Path) -> None:
    """After a power cut, `target` is as it was or is all of `source`."""
    _flush(source)
    source.replace(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def unwritable(data_dir: Path, error: OSError) -> GatepostError:
    return GatepostError(
        f"Cannot write to {data_dir}: {error.strerror}. Mend that, or change GATEPOST_DATA_DIR."
    )
