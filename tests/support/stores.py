"""A store with something in it, and the means to read all of it back."""

import asyncio
from contextlib import ExitStack, asynccontextmanager, closing

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from agent.store.checkpoints import open_checkpoints
from agent.store.locks import Locks
from agent.store.notes import Notes
from agent.store.opening import open_database
from agent.store.tables import all_tables
from agent.store.tables.mail import attachments
from agent.store.tables.triage import fingerprints
from tests.support import postgres

_THREAD = {"configurable": {"thread_id": "chat", "checkpoint_ns": ""}}


@pytest.fixture
def empty_storage(tmp_path):
    """Makes the variables of one more empty store, of the kind that the suite is run on."""
    with ExitStack() as stack:

        def make(name):
            env = {"GATEPOST_DATA_DIR": str(tmp_path / name)}
            if postgres.SERVER:
                env["GATEPOST_DATABASE_URL"] = stack.enter_context(postgres.fresh_database())
            return env

        yield make


@asynccontextmanager
async def _opened(settings):
    with closing(open_database(settings)) as database, closing(Locks(database)) as locks:
        async with open_checkpoints(database, locks, settings.data_dir) as saver:
            yield database, saver


def fill(settings, reports=3):
    def insert(connection):
        files = [{"draft": "d", "position": n, "content": b"private %d" % n * 30_000} for n in range(2)]
        connection.execute(attachments.insert(), files)
        prints = [{"report_id": n, "channel": "C1", "fingerprint": b"%d" % n} for n in range(reports)]
        connection.execute(
            fingerprints.insert(), [*prints, {"report_id": -1, "channel": "C1", "fingerprint": None}]
        )

    async def write():
        async with _opened(settings) as (database, saver):
            await database.run(insert, write=True)
            await Notes(database).put("note", "private", seconds=None)
            state = {"channel_values": {"messages": ["private"]}, "channel_versions": {"messages": "1"}}
            saved = await saver.aput(_THREAD, empty_checkpoint() | state, {}, {"messages": "1"})
            await saver.aput_writes(saved, [("messages", ["waiting"])], "task")

    asyncio.run(write())
    return contents(settings)


def contents(settings):
    """Every row and the checkpoint, decrypted."""

    def select(connection):
        return {t.name: connection.execute(t.select().order_by(*t.primary_key)).all() for t in all_tables()}

    async def read():
        async with _opened(settings) as (database, saver):
            saved = await saver.aget_tuple(_THREAD)
            return await database.run(select, write=False), saved.checkpoint, saved.pending_writes

    return asyncio.run(read())


def write_large_note(settings):
    with closing(open_database(settings)) as database:
        asyncio.run(Notes(database).put("large", "x" * 1_000_000, seconds=None))
