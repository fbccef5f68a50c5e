"""Nothing lost, nothing twice."""

import asyncio
import stat

import aiohttp
import pytest

from tests.support.team import CLEAR, NOT_ENOUGH, OTHER, THIRD, VAGUE, answers


async def test_redelivery_and_a_mention_end_in_one_card(team, slack, model, running):
    report = await team.ada.post(team.bugs, f"{slack.bot_mention} {CLEAR}")
    await asyncio.gather(slack.redeliver(report), slack.redeliver(report))
    await team.card(report)
    await slack.redeliver(report)
    await running.settle()
    assert (len(answers(report)), len(model.requests), team.ada.ephemerals) == (1, 3, [])


@pytest.mark.parametrize(
    "fault",
    [
        {"drop": True},
        {"drop": True, "after": True},
        {"status": 429, "times": 2},
        {"status": 500, "after": True},
        {"error": "internal_error", "after": True},
    ],
    ids=str,
)
async def test_trouble_in_posting_ends_in_one_card(team, slack, running, fault):
    trouble = slack.fail("chat.postMessage", **fault)
    report, _ = await team.report()
    await running.settle()
    assert trouble.hits
    assert (len(answers(report)), report.reactions) == (1, ["label"])


async def test_signed_http_serves_too(team, slack, bot):
    del bot.env["SLACK_APP_TOKEN"]
    bot.env |= slack.env(http=bot.url)
    await bot.start()
    _, card = await team.report()
    await team.ben.click(card, "Take")
    await slack.until(lambda: "Taken by" in card.content)
    async with aiohttp.ClientSession() as http, http.post(f"{bot.url}/slack/events", json={}) as unsigned:
        assert unsigned.status == 401


async def test_after_downtime_it_catches_up(team, slack, model, running):
    model.script("judge", NOT_ENOUGH)
    asked, _ = await team.report(VAGUE, saying="Which service")
    edited, _ = await team.report(OTHER, by=team.ben)
    deleted, gone = await team.report(THIRD, by=team.cy)
    await running.stop()
    with slack.offline():
        missed = await slack.add_person("Dee Roy").post(team.bugs, CLEAR)
        await team.ada.post(team.bugs, "the orders page, since 9:00", thread=asked)
        await team.ben.edit(edited, f"{OTHER}, for everyone")
        await team.cy.delete(deleted)
    model.always["decide"] = {"priority": "P1"}
    await running.start()
    for report in (missed, asked, edited):
        await team.card(report, "P1")
    await slack.until(lambda: gone.deleted)


async def test_after_a_dropped_socket_it_catches_up(team, slack, running):
    with slack.offline():
        missed = await team.ada.post(team.bugs, CLEAR)
    await slack.disconnect()
    await team.card(missed)


async def test_catching_up_does_not_bring_back_an_erased_report(team, slack, running):
    history_is_down = slack.fail("conversations.history", error="missing_scope", times=1000)
    report, card = await team.report()
    running.env["GATEPOST_RETENTION_DAYS"] = "0.000001"
    await running.restart()

    async def erased():
        return "Nothing is open" in (await team.ask(team.ada, "/triage list")).content

    await slack.until(erased)
    with slack.offline():
        missed = await team.ben.post(team.bugs, OTHER)
    history_is_down.clear()
    await slack.disconnect()
    await team.card(missed)
    await running.settle()
    assert answers(report) == [card]


async def test_the_first_start_leaves_the_past_alone(team, slack, bot):
    with slack.offline():
        old = await team.ada.post(team.bugs, CLEAR)
    await bot.start()
    await bot.restart()
    await team.report(OTHER, by=team.ben)
    assert not old.replies


async def test_an_invitation_during_downtime_counts_from_then(team, slack, running):
    await running.stop()
    ops = slack.add_channel("ops", members=[team.ada, team.ben], bot=False)
    with slack.offline():
        before = await team.ada.post(ops, CLEAR)
        await team.ada.invite_bot(ops)
        after = await team.ben.post(ops, OTHER)
    await running.start()
    await team.card(after)
    assert not before.replies


async def test_a_channel_keeps_its_reports_when_its_id_changes(team, slack, running):
    report, card = await team.report()
    await running.settle()  # A call that is on its way to the old id would be refused.
    await slack.change_channel_id(team.bugs)
    await team.ben.click(card, "Resolve")
    await team.card(report, "Resolved")
    assert answers(report) == [card]


async def test_sigterm_finishes_the_work_in_hand(team, slack, model, bot):
    model.delay = 0.5
    await bot.spawn()
    report = await team.ada.post(team.bugs, CLEAR)
    await bot.stop()
    assert (bot.process.returncode, len(answers(report)), report.reactions) == (0, 1, ["label"])
    assert stat.S_IMODE(bot.data_dir.stat().st_mode) == 0o700


async def test_health_follows_the_slack_connection(slack, running):
    async def status():
        async with aiohttp.ClientSession() as http, http.get(f"{running.url}/healthz") as answer:
            return answer.status

    async def is_(wanted):
        return await status() == wanted

    outage = slack.fail("apps.connections.open", status=500, times=1000)
    await slack.disconnect(None)
    await slack.until(lambda: is_(503))
    outage.clear()
    await slack.until(lambda: is_(200))
