"""A limit of zero on file size stands in for a full disk: it needs no root, and every write fails."""

import asyncio
import resource
import shlex
import sqlite3
import sys
from contextlib import closing, contextmanager

import pytest

from bot.jobs import JOBS_FILE
from tests.faults import stories
from tests.faults.counts import final_count
from tests.faults.world import open_world, until
from tests.support.team import CLEAR, OTHER, THIRD

pytestmark = pytest.mark.slow

# With fewer retries, two seconds of a full disk are as bad as a minute.
_IMPATIENT = "import bot.jobs; bot.jobs._QUICK_RETRIES = (0.2,); from bot.cli.main import app; app(['run'])"
_UNFINISHED = "SELECT 1 FROM workflow_status WHERE status != 'SUCCESS'"
LOG_ON_THE_DISK = (sys.executable, "-c", _IMPATIENT)
LOG_ELSEWHERE = ("bash", "-c", f"exec {shlex.join(LOG_ON_THE_DISK)} 2> >(cat)")


@pytest.fixture
async def world(tmp_path):
    async with open_world(tmp_path, {}, deadline=10) as world:
        yield world


@contextmanager
def full_disk(bot):
    _, most = before = resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (0, most))
    yield
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, before)


async def report(world, text):
    person = world.person()
    return await world.report(person, world.channel(person), text, wait=True)


@pytest.mark.parametrize("log_has_room", [True, False])
async def test_a_disk_that_fills_and_is_freed_loses_nothing(world, log_has_room):
    bot, model, filled = world.bot, world.model, asyncio.Event()

    async def once_filled(_request):
        await filled.wait()
        return {}

    await bot.spawn(LOG_ELSEWHERE if log_has_room else LOG_ON_THE_DISK)
    desk = await world.mailbox()
    sent, waiting = world.letter(desk), world.letter(await world.mailbox())
    cards = [await stories.ask_for(world, letter) for letter in (sent, waiting)]
    await stories.card_of(await report(world, THIRD))

    # The disk fills while one report is with the model, and one mail with the server.
    model.script("decide", once_filled)
    await report(world, CLEAR)
    loop = asyncio.get_running_loop()
    world.mail.faults.on_accept = lambda _: asyncio.run_coroutine_threadsafe(filled.wait(), loop).result()
    sending = asyncio.create_task(stories.decide(world, sent, cards[0]))
    await until(lambda: world.mail.received and len(model.asked("decide")) == 2)
    with full_disk(bot):
        filled.set()
        await report(world, OTHER)
        assert world.slack.acks[-1].seconds is None
        clicking = asyncio.create_task(stories.decide(world, waiting, cards[1]))
        await asyncio.sleep(2)
        assert len(world.mail.received) == 1

    await asyncio.gather(sending, clicking)
    assert await final_count(world) == {}
    assert len(world.mail.received) == 2
    assert "check that its disk has room" in bot.log_file.read_text() or not log_has_room


async def test_a_job_whose_end_could_not_be_stored_does_not_block_its_conversation(world):
    """Only the queue's own file is out of room, which a trigger imitates."""
    bot = await world.bot.spawn()
    desk = await world.mailbox()
    with closing(sqlite3.connect(bot.data_dir / JOBS_FILE, timeout=30)) as jobs:
        # Or the turn that follows the sign-in would be the one that cannot end, and nothing could be asked.
        await until(lambda: not jobs.execute(_UNFINISHED).fetchall())
        jobs.execute(
            "CREATE TRIGGER full BEFORE UPDATE ON workflow_status WHEN NEW.status IN ('SUCCESS', 'ERROR') "
            "BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END"
        )
        await stories.ask_for(world, world.letter(desk))
        await asyncio.sleep(2)
        jobs.execute("DROP TRIGGER full")
    await stories.chat_and_send(world, desk)
    assert await final_count(world) == {}
