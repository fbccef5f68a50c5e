"""Whether a bot is running on the store. Its tables must not be migrated or rewritten under one."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from filelock import FileLock, Timeout

from agent.errors import GatepostError
from agent.store.files import unwritable
from schemas.settings import Settings

# Each running replica holds a lock of this kind: see `Locks`.
REPLICA_LOCKS = sa.text(
    "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = pg_locks.database "
    "WHERE locktype = 'advisory' AND objsubid = 1 AND datname = current_database()"
)


class InUse(GatepostError):
    pass


@contextmanager
def sole_use(settings: Settings) -> Iterator[None]:
    """On SQLite, locks and job recovery assume one bot."""
    lock = FileLock(settings.data_dir / "running.lock", mode=0o600)
    try:
        if settings.database_url is None:
            lock.acquire(timeout=0)
    except Timeout:
        raise InUse(
            f"Another Gatepost is running on {settings.data_dir}. Stop it first; replicas need Postgres."
        ) from None
    except OSError as error:
        raise unwritable(settings.data_dir, error) from error
    try:
        yield
    finally:
        lock.release()
