"""Two bots on one Postgres database."""

import asyncio
import base64
import re
from contextlib import asynccontextmanager, suppress

import psycopg
import pytest

from tests.faults import stories
from tests.faults.counts import broken_promises, settled
from tests.faults.own_postgres import PROGRAMS, own_postgres
from tests.faults.world import ANSWER, open_world, until
from tests.support import postgres
from tests.support.bots import Bot
from tests.support.mail_servers import PASSWORD
from tests.support.team import CLEAR, OTHER, OUTAGE, THIRD, VAGUE, notices

pytestmark = [pytest.mark.slow, pytest.mark.postgres]


@asynccontextmanager
async def replicas(folder, url):
    storage = {"GATEPOST_DATABASE_URL": url, "GATEPOST_SECRET_KEY": "one key for both replicas"}
    async with open_world(folder, storage) as world:
        world.set_policy("call_again_minutes = 0.03\ncalls = 2")
        world.second = Bot(world.slack, folder, world.bot.env)
        try:
            await world.bot.spawn()
            await world.second.spawn()
            yield world
            await settled(world)
            await asyncio.gather(world.bot.stop(), world.second.stop())
            assert broken_promises(world) == {}
        finally:
            if world.second.process:
                world.second.kill()
                await world.second.stop()


@pytest.fixture
def url():
    if not postgres.SERVER:
        pytest.skip("needs GATEPOST_TEST_POSTGRES")
    with postgres.fresh_database() as url:
        yield url


def alone(world):
    return (person := world.person()), world.channel(person)


def triaged_by(bot):
    return bot.log_file.read_text().count('"event": "triaged"')


async def test_what_reaches_both_replicas_happens_once_and_so_do_timers(tmp_path, url):
    async with replicas(tmp_path, url) as world:
        world.slack.delivery.to_every_socket = True
        await asyncio.gather(*(stories.outage(world, *alone(world)) for _ in range(20)))
    assert [len(notices(report)) for report in world.reports] == [1] * 20
    assert len(world.pager.alerts) == len(world.tracker.issues) == len(world.incidents.messages) == 20
    assert len(world.model.requests) == 3 * 20


async def test_a_duplicate_is_found_across_replicas(tmp_path, url):
    async with replicas(tmp_path, url) as world:
        ada, ben = world.person(), world.person()
        channel = world.channel(ada, ben)
        await stories.card_of(await world.report(ada, channel, CLEAR))
        await until(lambda: triaged_by(world.bot) + triaged_by(world.second))
        await (world.bot if triaged_by(world.bot) else world.second).stop()
        await stories.card_of(await world.report(ben, channel, f"{CLEAR}!"), "Duplicate of")
        await stories.card_of(world.reports[0], "2")
    assert (triaged_by(world.bot), triaged_by(world.second)) == (1, 1)


async def test_a_killed_replicas_work_is_finished_by_the_other(tmp_path, url):
    async with replicas(tmp_path, url) as world:
        killed = asyncio.Event()
        # Each card is posted, but its replica does not hear so before the kill.
        held = world.slack.on_call("chat.postMessage", killed.wait, after=True, times=1000)
        for _ in range(10):
            await stories.card_of(await world.report(*alone(world), CLEAR, wait=True))
        world.model.always["decide"] = lambda _: until(lambda: killed.is_set() and {"priority": "P1"})
        for _ in range(10):
            await world.report(*alone(world), OTHER, wait=True)
        await until(lambda: world.model.in_flight == 10)
        await world.crash()
        held.clear()
        killed.set()
        await until(lambda: "took over" in world.second.log_file.read_text())
    assert len(world.reports) == 20


async def test_nothing_private_is_in_clear_in_any_table(tmp_path, url):
    async with replicas(tmp_path, url) as world:
        desk = await world.mailbox()
        await stories.question(world, *alone(world))
        await stories.outage(world, *alone(world))
        await stories.chat_and_send(world, desk)
        waiting = await stories.ask_for(world, world.letter(desk))
        # A job that fails, too: its error might quote what it was working on.
        world.slack.fail("chat.postMessage", drop=True)
        await stories.card_of(await world.report(*alone(world), THIRD))
        stored = everything_in(url)
    bodies = [re.search("[0-9a-f]{32}", card.content)[0] for card in (waiting, world.letters[0].cards[0])]
    private = [VAGUE, ANSWER, OUTAGE[:30], THIRD[:30], "request took", "export job", "invoices"]
    private += [PASSWORD, desk.address, desk.person.name, "letter-", "example.org", *bodies]
    assert [words for words in private if words.encode() in stored] == []
    assert b"triage.report" in stored
    assert desk.person.id.encode() in stored


def everything_in(url):
    """Every value in every schema, and whatever of it can be read as Base64, as DBOS stores arguments."""
    found = []
    with psycopg.connect(url) as connection:
        tables = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname !~ '^(pg_|information_schema)'"
        for schema, table in connection.execute(tables).fetchall():
            for row in connection.execute(f'SELECT * FROM "{schema}"."{table}"'):
                for value in row:
                    found.append(value if isinstance(value, bytes) else str(value).encode())
                    with suppress(ValueError):
                        found.append(base64.b64decode(found[-1], validate=True))
    return b"\n".join(found)


async def test_replicas_ride_out_a_restart_of_postgres(tmp_path):
    if not PROGRAMS:
        pytest.skip("needs Postgres's initdb")
    with own_postgres() as server:
        async with replicas(tmp_path, server.url) as world:
            desk, back = await world.mailbox(), asyncio.Event()
            letter = world.letter(desk)
            card = await stories.ask_for(world, letter)
            # These posts are on their way all through the outage, and their locks go with the server.
            slow = world.slack.on_call("chat.postMessage", back.wait, times=6)
            for _ in range(6):
                await world.report(*alone(world), CLEAR, wait=True)
            await until(lambda: slow.hits == 6)

            await asyncio.to_thread(server.crash)
            meanwhile = [stories.decide(world, letter, card), stories.outage(world, *alone(world))]
            under_way = asyncio.gather(*meanwhile)
            await asyncio.sleep(3)
            await asyncio.to_thread(server.start)
            await asyncio.sleep(5)
            back.set()
            await under_way
            await stories.chat_and_send(world, desk)
    assert len(world.mail.received) == 2
    assert "that it can be reached" in world.bot.log_file.read_text()
