"""Backup, restore and rotation around a bot that is in use."""
# ruff: noqa: F401, F811 (imported fixtures)

import asyncio
import time

import pytest

from tests.support.commands import gatepost
from tests.support.mail_office import ada, desk
from tests.support.mail_servers import mail_server
from tests.support.stores import empty_storage
from tests.support.team import CLEAR, OTHER, Team

pytestmark = pytest.mark.usefixtures("ada")


@pytest.fixture
def run(bot, tmp_path):
    return lambda *arguments: gatepost(*arguments, cwd=tmp_path, env=bot.env)


@pytest.fixture
async def move(bot, run, empty_storage):
    async def to_the_backup():
        await bot.stop()
        bot.env |= empty_storage("restored")
        assert (await run("restore", "backup.zip")).returncode == 0

    yield to_the_backup
    await bot.stop()  # Before its new database is dropped.


async def test_a_waiting_approval_and_a_queued_job_outlive_restore_and_rotation(ada, bot, model, run, move):
    team, draft = Team(ada.slack), await ada.draft()
    await bot.stop()
    await bot.spawn()
    model.always["judge"] = lambda _: asyncio.Event().wait()
    report = await team.ada.post(team.bugs, CLEAR)
    await ada.slack.until(lambda: model.asked("judge"))

    assert (await run("backup", "backup.zip")).returncode == 0
    assert "is running" in (await run("rotate-key")).stderr
    bot.kill()
    await move()
    assert (await run("rotate-key")).returncode == 0
    model.always["judge"] = {}
    await bot.start()

    await team.card(report, "P2")
    assert (await ada.send(draft)).message["Subject"] == "Coffee"
    await ada.say("and now?")
    assert "write to Jane" in str(model.asked("chat")[-1]["messages"])


async def test_what_happened_after_the_backup_is_not_done_again_or_to_another_report(ada, bot, run, move):
    team, draft = Team(ada.slack), await ada.compose()
    await run("backup", "backup.zip")
    (waiting,) = (
        control["value"]
        for block in draft.blocks
        for control in block.get("elements", [])
        if control.get("style") == "primary"
    )
    clicked_ms = int(time.time() * 1000)
    await ada.send(draft)
    await team.report()
    await move()
    await bot.start()

    await bot.services.jobs.enqueue("mail.decide", waiting, "send", ada.person.id, clicked_ms)
    _, card = await team.report(OTHER)
    await bot.settle()

    assert len(ada.server.received) == 1
    assert "#1000" in card.content
