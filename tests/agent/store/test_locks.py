import asyncio
from contextlib import closing, suppress

import pytest

from agent.store.database import StorageError
from agent.store.locks import Locks

pytestmark = pytest.mark.postgres

END_SESSIONS = (
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
    "WHERE datname = current_database() AND pid != pg_backend_pid()"
)


async def reconnect(locks):
    with suppress(StorageError):
        await locks.keep_alive()
    await locks.keep_alive()


async def test_a_lock_that_went_with_the_server_is_left_to_its_holder(database):
    if not database.is_postgres:
        pytest.skip("needs GATEPOST_TEST_POSTGRES")
    entered = []

    async def enter(locks):
        async with locks.hold("card"):
            entered.append(locks)

    with closing(Locks(database)) as first, closing(Locks(database)) as second:
        async with first.hold("card"):
            await second.keep_alive()
            with database.engine.begin() as connection:
                connection.exec_driver_sql(END_SESSIONS)
            await reconnect(second)
            waiting = asyncio.create_task(enter(second))
            await asyncio.sleep(0.3)
            await reconnect(first)
            assert entered == []
        await waiting
    assert entered == [second]


async def test_a_lock_that_a_lingering_session_keeps_is_taken_again_once_that_ends(database):
    if not database.is_postgres:
        pytest.skip("needs GATEPOST_TEST_POSTGRES")
    with closing(Locks(database)) as holder, closing(Locks(database)) as other:
        async with holder.hold("replica"):
            with database.engine.begin() as lingering:
                lingering.exec_driver_sql(END_SESSIONS)
                lingering.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtextextended('replica', 0))")
                await reconnect(holder)
            await holder.keep_alive()
            assert not await other.is_free("replica")
