"""Files that only save time. One that cannot be read or written costs the work again, and nothing else."""

import time
from contextlib import suppress
from pathlib import Path

import structlog

from agent.store.files import private_draft

log = structlog.get_logger()


def write_atomically(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with private_draft(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        log.warning("the cache cannot be written; set GATEPOST_CACHE_DIR", cause=str(error))


def remove_old(folder: Path, pattern: str, days: float) -> None:
    with suppress(OSError):
        for path in folder.glob(pattern):
            if path.stat().st_mtime < time.time() - days * 86400:
                path.unlink()
