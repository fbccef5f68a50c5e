"""Nothing lost, nothing twice."""

import asyncio
import stat

import aiohttp
import pytest

from bot import jobs
from bot.triage import reactions, triaging
from tests.support.team import CLEAR, OUTAGE, answers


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
    assert "slack_bolt" not in bot.log_file.read_text()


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


async def test_reactions_that_slack_is_slow_to_take_hold_up_no_card(team, slack, bot, monkeypatch):
    monkeypatch.setitem(jobs._QUEUES, "triage", {"worker_concurrency": 8})
    monkeypatch.setattr(reactions, "_LONGEST_BACKLOG", 3)
    limit = slack.fail("reactions.remove", status=429, times=10_000)
    await bot.start()
    reports = [(await team.report(by=slack.add_person(f"Person {n}")))[0] for n in range(12)]
    limit.clear()
    await slack.until(lambda: all(report.reactions == ["label"] for report in reports))


async def test_a_download_that_fails_once_is_tried_again_before_the_card(team, slack, model, running):
    slack.fail("download", status=503)
    _, card = await team.report(files={"app.log": b"pool exhausted"})
    assert "pool exhausted" in str(model.requests)
    assert "📎" not in card.content


@pytest.mark.parametrize("text", [OUTAGE, "fyi", ""])
async def test_a_late_file_holds_up_no_card_and_is_read_later(team, slack, model, running, monkeypatch, text):
    monkeypatch.setattr(triaging, "_FILE_SECONDS", 0.2)
    trouble = slack.fail("download", status=503, times=1000)
    log = b"ERROR the connection pool of the billing service is exhausted"
    _, card = await team.report(text, files={"app.log": log}, saying="not handed over")
    trouble.clear()
    await slack.until(lambda: "📎" not in card.content and log.decode() in str(model.requests))


async def test_a_form_that_slack_will_not_post_is_given_back(team, slack, running):
    slack.fail(
        "chat.postMessage", error="restricted_action", when=lambda call: call["channel"] == team.bugs.id
    )
    await team.ada.command(team.bugs, "/triage")
    await team.ada.submit(text=CLEAR)
    answer = await slack.until(lambda: team.ada.dm.messages[0])
    assert CLEAR in answer.content
    assert "restricted_action" in answer.content
