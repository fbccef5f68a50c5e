"""One way to reach the tables, on SQLite and on Postgres."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import sqlalchemy as sa

from agent.errors import GatepostError
from agent.store.encryption import CIPHERS, Cipher

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound="Repository")

_POSTGRES_CONNECTIONS = 4
_MOST_IN_ONE_COMMIT = 50
_ONE_WRITER = sa.text("SELECT pg_advisory_xact_lock(7426, 1)")


class StorageError(GatepostError):
    pass


@contextmanager
def explaining_failure() -> Iterator[None]:
    try:
        yield
    except sa.exc.OperationalError as error:
        cause = str(error.orig).partition("\n")[0]
        raise StorageError(
            f"The database failed ({cause}). Nothing stored was harmed: "
            "check that its disk has room and that it can be reached."
        ) from error


def create_engine(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() != "sqlite":
        return sa.create_engine(
            url, pool_size=_POSTGRES_CONNECTIONS, pool_pre_ping=True, hide_parameters=True
        )
    # One connection: SQLite has one writer, and waiting in its busy handler is slower than in the pool.
    engine = sa.create_engine(
        url, pool_size=1, max_overflow=0, hide_parameters=True, connect_args={"timeout": 30}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in (
            "journal_mode=WAL",
            "secure_delete=ON",
            "wal_autocheckpoint=256",
            "journal_size_limit=1048576",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


class _Waiting(NamedTuple):
    work: Callable[[sa.Connection], Any]
    write: bool
    answer: Future[Any]


class Database:
    """Writers take turns on both databases, so a function that reads and then writes is atomic."""

    def __init__(self, url: sa.URL, cipher: Cipher) -> None:
        self.url = url
        self.cipher = cipher
        self.is_postgres = url.get_backend_name() != "sqlite"
        self.engine = create_engine(url)
        CIPHERS[self.engine.dialect] = cipher
        self._thread = ThreadPoolExecutor(1, "database")
        self._waiting: deque[_Waiting] = deque()

    def transact(self, work: Callable[[sa.Connection], T], *, write: bool) -> T:
        with explaining_failure(), self.engine.begin() as connection:
            if write and self.is_postgres:
                connection.execute(_ONE_WRITER)
            elif write:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            return work(connection)

    async def run(self, work: Callable[[sa.Connection], T], *, write: bool) -> T:
        """Returns once the work is on disk. Work that waits together shares one commit, and so one sync."""
        answer: Future[T] = Future()
        self._waiting.append(_Waiting(work, write, answer))
        self._thread.submit(self._run_waiting)
        return await asyncio.wrap_future(answer)

    def close(self) -> None:
        self._thread.shutdown()
        self.engine.dispose()

    def _run_waiting(self) -> None:
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _MOST_IN_ONE_COMMIT))]
        if not (batch := [each for each in batch if each.answer.set_running_or_notify_cancel()]):
            return

        def run_all(connection: sa.Connection) -> list[tuple[Any, Exception | None]]:
            if len(batch) == 1:
                return [(batch[0].work(connection), None)]
            return [self._run_apart(connection, each) for each in batch]

        try:
            outcomes = self.transact(run_all, write=any(each.write for each in batch))
        except Exception as error:
            outcomes = [(None, error)] * len(batch)
        for each, (value, failure) in zip(batch, outcomes, strict=True):
            if failure:
                each.answer.set_exception(failure)
            else:
                each.answer.set_result(value)

    def _run_apart(self, connection: sa.Connection, waiting: _Waiting) -> tuple[Any, Exception | None]:
        """Work that raises is undone alone. If the database itself fails, all of it is."""
        undoable = waiting.write or self.is_postgres
        if undoable:
            connection.exec_driver_sql("SAVEPOINT work")
        try:
            return waiting.work(connection), None
        except sa.exc.OperationalError:
            raise
        except Exception as error:
            if undoable:
                connection.exec_driver_sql("ROLLBACK TO SAVEPOINT work")
            return None, error


class Repository:
    """Methods marked `@reads` or `@writes` take a connection, and are awaited without one."""

    def __init__(self, database: Database) -> None:
        self.database = database


def _transaction(
    method: Callable[Concatenate[R, sa.Connection, P], T], *, write: bool
) -> Callable[Concatenate[R, P], Coroutine[Any, Any, T]]:
    async def awaited(self: R, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.database.run(
            lambda connection: method(self, connection, *args, **kwargs), write=write
        )

    return awaited


def reads(
    method: Callable[Concatenate[R, sa.Connection, P], T],
) -> Callable[Concatenate[R, P], Coroutine[Any, Any, T]]:
    return _transaction(method, write=False)


def writes(
    method: Callable[Concatenate[R, sa.Connection, P], T],
) -> Callable[Concatenate[R, P], Coroutine[Any, Any, T]]:
    return _transaction(method, write=True)


def upsert(connection: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Insert a row, or update the one with its primary key. Atomic inside `@writes`."""
    same_key = [column == values[column.name] for column in table.primary_key]
    if not connection.execute(table.update().where(*same_key), values).rowcount:
        connection.execute(table.insert(), values)
