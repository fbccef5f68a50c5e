import json

import pytest

from tests.support.model_server import Raw
from tests.support.team import CLEAR, NOT_ENOUGH, VAGUE, answers, read_by

pytestmark = pytest.mark.usefixtures("running")


async def test_a_report_gets_a_reaction_and_one_card(team, slack, model, bot):
    report, card = await team.report()
    await slack.until(lambda: report.reactions == ["label"])
    await bot.settle()

    assert card.content.splitlines()[:5] == [
        "🟡 *P2 · Task* · Bug",
        "Next: Check the export job's logs",
        "System: invoices",
        "Effort: 1-4h",
        "No escalation",
    ]
    assert card.content.endswith("#1  ·  ✓ input  ✓ extract  ✓ judge  ✓ decide  ✓ output  ·  scripted")
    assert card.buttons == ["Take", "Resolve", "Correct"]
    assert slack.calls_to("reactions.add")[0].arguments["name"] == "eyes"
    assert (len(answers(report)), card.updates, card.pings, len(model.requests)) == (1, 0, [], 3)


async def test_the_card_is_in_the_reporters_language(team):
    _, card = await team.report("设置页面的头像上传按钮在 Safari 里点了没反应，Chrome 正常，每次都能复现")
    assert "任务" in card.content
    assert "无需升级" in card.content


async def test_a_short_report_is_asked_for_more_without_a_model_call(team, slack, model):
    report, card = await team.report("接口有时候报错。")
    await slack.until(lambda: report.reactions == ["question"])
    assert "是哪个服务" in card.content
    assert not model.requests


async def test_an_answer_in_the_thread_updates_the_same_card(team, slack, model, bot):
    model.script("judge", NOT_ENOUGH)
    report, card = await team.report(VAGUE, saying="Which service")
    assert "When did it start" in card.content
    assert "steps" not in card.content
    assert not model.asked("decide")

    await team.ada.post(team.bugs, "the orders page, since 9:00", thread=report)
    await team.card(report, "P2")
    await slack.until(lambda: report.reactions == ["label"])
    assert answers(report) == [card]
    assert VAGUE in read_by(model.asked("judge")[-1])
    assert "the orders page" in read_by(model.asked("judge")[-1])


async def test_nothing_is_asked_twice(team, model):
    model.script("judge", NOT_ENOUGH, NOT_ENOUGH | {"missing_info": ["system", "error"]}, NOT_ENOUGH)
    report, card = await team.report(VAGUE, saying="Which service")
    await team.ada.post(team.bugs, "it has been like that all week, I think", thread=report)
    await team.card(report, "error message")
    assert "Which service" not in card.content
    await team.ada.post(team.bugs, "there is no error message anywhere", thread=report)
    await team.card(report, "leave it to a person")
    assert "?" not in card.content


async def test_questions_outlast_a_bystander_and_an_owner(team, model, bot):
    model.always["judge"] = NOT_ENOUGH
    report, card = await team.report(VAGUE, saying="Which service")
    await team.ben.post(team.bugs, "Ada, which page is slow for you?", thread=report)
    await team.ben.click(card, "Take")
    await bot.settle()
    assert "Which service" in card.content
    model.always["judge"] = {}
    await team.ada.post(team.bugs, "the orders page, since 9:00", thread=report)
    await team.card(report, "P2")


async def test_an_edit_is_triaged_again(team, model):
    report, card = await team.report()
    model.always["decide"] = {"priority": "P1"}
    await team.ada.edit(report, CLEAR + ", and now PDF export too")
    await team.card(report, "P1")
    assert answers(report) == [card]


async def test_the_discussion_after_a_verdict_is_left_alone(team, model, bot):
    report, card = await team.report()
    await team.ben.post(team.bugs, "I see the same 500 error on the PDF export of that page", thread=report)
    await team.ada.post(team.bugs, "it fails in Firefox as well as in Chrome", thread=report)
    await bot.settle()
    assert (len(model.requests), answers(report), card.updates) == (3, [card], 0)


async def test_an_invalid_decision_reaches_no_card(team, slack, model):
    model.always["decide"] = {"priority": "P7", "suggested_action": "UNSEEN"}
    report, card = await team.report(saying="Needs a person's look")
    await slack.until(lambda: report.reactions == ["warning"])
    assert "✗ output" in card.content
    assert not any(bad in json.dumps(card.wire()) for bad in ("P7", "UNSEEN"))


async def test_a_models_refusal_is_said(team, model):
    model.always["extract"] = Raw({"content": None, "refusal": "No."})
    await team.report(saying="declined")


async def test_what_a_model_writes_cannot_ping_or_link(team, model):
    hostile = f"<!channel> @everyone {team.ben.mention} <https://a.example|bank> https://b.example"
    model.always["extract"] = {"affected_system": "<!here> https://c.example"}
    model.script("decide", {"suggested_action": hostile})
    _, card = await team.report()
    assert hostile in card.content
    assert (card.pings, card.links, card.unfurls) == ([], [], False)

    model.script("judge", {"actionable": False, "missing_info": [hostile * 99], "reason": hostile * 99})
    _, card = await team.report(VAGUE, by=team.ben)
    assert (card.pings, card.links, card.unfurls) == ([], [], False)


async def test_a_secret_reaches_no_model_store_or_log(team, model, bot, capfd):
    secret = "AKIA" + "IOSFODNN7EXAMPLQ"
    _, card = await team.report(f"{CLEAR}, using the key {secret}")
    assert "rotate" in card.content
    await bot.stop()
    logs = capfd.readouterr().err
    assert "triaged" in logs
    assert "Invoice export" not in logs
    assert secret not in json.dumps(model.requests) + logs + card.content
    assert b"Invoice export" not in bot.stored_bytes()


async def test_when_the_model_is_down_a_provisional_card_is_updated_later(team, model):
    model.down = True
    report, card = await team.report(saying="Provisional")
    assert "built-in model" in card.content
    model.down = False
    await team.card(report, "scripted")
    assert "Provisional" not in card.content
    assert answers(report) == [card]
