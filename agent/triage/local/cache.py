"""Files that only save time. One that cannot be read or written costs the work again, and nothing else."""

import tempfile
from pathlib import Path

import structlog

log = structlog.get_logger()


def write_atomically(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        log.warning("the cache cannot be written; set GATEPOST_CACHE_DIR", cause=str(error))
