import asyncio
import threading

import sqlalchemy as sa

from agent.store.notes import Notes
from agent.store.tables.shared import notes


async def test_work_that_fails_in_a_shared_commit_is_undone_alone(database):
    def put(key, then=None):
        def work(connection):
            connection.execute(notes.insert(), {"key": key, "value": key})
            return then and then(connection)

        return database.run(work, write=True)

    def give_up(_connection):
        raise KeyError

    def clash(connection):
        connection.execute(notes.insert(), {"key": "a", "value": 1})

    release = threading.Event()
    asyncio.get_running_loop().call_later(0.1, release.set)
    busy = database.run(lambda _: release.wait(), write=False)
    work = [put("a"), put("b", give_up), put("c", clash), put("d")]
    _, *outcomes = await asyncio.gather(busy, *work, return_exceptions=True)

    assert [type(outcome) for outcome in outcomes] == [
        type(None),
        KeyError,
        sa.exc.IntegrityError,
        type(None),
    ]
    assert [await Notes(database).get(key) for key in "abcd"] == ["a", None, None, "d"]


async def test_reading_and_then_writing_is_atomic(database):
    await Notes(database).put("count", 0, seconds=None)
    is_count = notes.c.key == "count"

    def add_one(connection):
        count = connection.scalar(sa.select(notes.c.value).where(is_count))
        connection.execute(notes.update().where(is_count), {"value": count + 1})

    await asyncio.gather(*(database.run(add_one, write=True) for _ in range(120)))
    assert await Notes(database).get("count") == 120
