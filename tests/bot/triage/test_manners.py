import asyncio

import pytest

from bot.slack.manifest import TRIAGE_SHORTCUT
from tests.support.team import CLEAR, OTHER, answers, cards, read_by

pytestmark = pytest.mark.usefixtures("running")


async def test_chatter_gets_silence(team, slack, model, bot):
    said = [
        "thanks!",
        "good morning everyone",
        "Reminder: the all-hands is at 3pm today",
        "谢谢大家",
        ":tada:",
    ]
    messages = [await team.ada.post(team.bugs, text) for text in said]
    await slack.add_person("Dee Roy").join(team.bugs)
    await bot.settle()
    assert not any(message.replies or message.reactions for message in team.bugs.messages)
    assert len(messages) == 5
    assert not model.requests


async def test_quick_messages_about_one_thing_are_one_report(team, slack, model, bot):
    first, card = await team.report()
    second = await team.ada.post(team.bugs, "only happens in Safari")
    thanks = await team.ada.post(team.bugs, "thanks!")
    await slack.until(lambda: "Safari" in read_by(model.asked("judge")[-1]))
    await bot.settle()
    assert (answers(first), second.replies, thanks.replies) == ([card], [], [])
    assert (second.reactions, thanks.reactions) == (["heavy_plus_sign"], [])
    assert "thanks" not in read_by(model.asked("judge")[-1])


async def test_two_problems_from_one_person_are_two_reports(team):
    _, first = await team.report(CLEAR)
    _, second = await team.report(OTHER)
    assert "#1" in first.content
    assert "#2" in second.content


async def test_an_outage_is_not_tucked_under_an_ordinary_report(team):
    await team.report(CLEAR)
    await team.report("prod is down", saying="Urgent")


async def test_a_link_preview_costs_no_model_call(team, slack, model, bot):
    report, _ = await team.report(f"{CLEAR}: https://status.example/42")
    await slack.preview_link(report)
    await bot.settle()
    assert len(model.requests) == 3


async def test_chatter_edited_into_a_report_is_triaged(team):
    message = await team.ada.post(team.bugs, "hi all")
    await team.ada.edit(message, f"hi all, {CLEAR}")
    await team.card(message)


async def test_deleting_a_report_removes_its_card_and_text(team, slack, bot):
    report, card = await team.report()
    repeat, pointer = await team.report(by=team.ben, saying="Duplicate")
    await team.ada.delete(report)
    await slack.until(lambda: card.deleted and "Duplicate" not in pointer.content)
    await slack.redeliver(report)
    await bot.settle()
    assert not answers(report)
    assert "#1" not in (await team.ask(team.ada, "/triage search invoice export")).content
    assert cards(repeat) == [pointer]


async def test_a_report_deleted_while_the_model_works_gets_no_card(team, slack, model, bot):
    release = asyncio.Event()

    async def held(_request):
        await release.wait()
        return {}

    model.script("decide", held)
    report = await team.ada.post(team.bugs, CLEAR)
    await slack.until(lambda: model.asked("decide"))
    await team.ada.delete(report)
    release.set()
    await bot.settle()
    assert not answers(report)
    assert "Nothing is open" in (await team.ask(team.ada, "/triage list")).content


async def test_the_model_reads_what_was_typed(team, model):
    typed = "Export fails if a < b && b > c: https://x.example/a?b=1&c=2, ops@x.example\n```\nE <nil>\n```"
    await team.report(typed)
    assert typed in read_by(model.asked("judge")[0])


async def test_an_alert_is_read_from_its_attachments_and_blocks(team, slack, model):
    attachment = {"title": "[FIRING] HighErrorRate", "fields": [{"title": "service", "value": "api-7"}]}
    alert = await slack.post_as_bot(team.bugs, attachments=[attachment | {"text": "5xx rate is above 5%"}])
    await team.card(alert)
    assert "service: api-7" in read_by(model.asked("judge")[0])
    block = {"type": "section", "text": {"type": "mrkdwn", "text": OTHER}}
    await team.card(await slack.post_as_bot(team.bugs, blocks=[block], name="Workflow", subtype=None))


async def test_a_bot_that_answers_every_card_starts_no_loop(team, slack, model, bot):
    report, _ = await team.report()
    await slack.post_as_bot(team.bugs, f"{slack.bot_mention} {OTHER}", thread=report)
    echoes = []
    for _ in range(7):
        echoes.append(
            await slack.post_as_bot(team.bugs, "Error: webhook handler failed to parse the payload")
        )
        await bot.settle()
    assert len(answers(report)) == 1
    assert echoes[0].replies
    assert not echoes[-1].replies
    await team.ben.click(echoes[0].replies[0], "Resolve")
    await team.card(echoes[0], "Resolved")
    await bot.settle()
    assert echoes[-1].reactions == ["heavy_plus_sign"]


async def test_a_long_log_keeps_its_head_and_tail(team, model):
    log = "\n".join(["FIRST starting export", *(f"INFO row {n} written" for n in range(9000)), "LAST OOM"])
    await team.report(
        "export job crashed, log attached", files={"job.log": log.encode()}, saying="head and tail"
    )
    read = read_by(model.asked("judge")[0])
    assert "FIRST" in read
    assert "LAST" in read
    assert len(read) < 5000


async def test_a_screenshot_alone_gets_a_request_for_words(team, model):
    report, _ = await team.report("", files={"shot.png": b"\x89PNG"}, saying="in a few words")
    assert not model.requests
    await team.ada.post(team.bugs, CLEAR, thread=report)
    await team.card(report, "P2")


async def test_the_form_posts_a_report_and_triages_it(team, slack):
    await team.ada.command(team.bugs, "/triage")
    assert await team.ada.submit(text=f"{CLEAR} <!channel>", steps="1. Open billing") == {}
    report = await slack.until(lambda: team.bugs.messages[0])
    await team.card(report, "P2")
    assert "1. Open billing" in report.content
    assert report.pings == [team.ada.id]


async def test_from_a_dm_the_form_offers_only_the_persons_channels(team, slack):
    slack.add_channel("secret", members=[team.ben], private=True)
    await team.ada.invite_bot(slack.add_channel("ops", members=[team.ada], bot=False))
    await team.ada.command(team.ada.dm, f"/triage {CLEAR}")
    assert team.ada.modal.options == ["#bugs", "#ops"]
    await team.ada.submit(channel="#bugs")
    await team.card(await slack.until(lambda: team.bugs.messages[0]))


async def test_a_mention_in_a_thread_triages_its_first_message(team, slack, bot):
    with slack.offline():
        old = await team.ada.post(team.bugs, CLEAR)
    await team.ben.post(team.bugs, slack.bot_mention, thread=old)
    await team.card(old, "P2")
    await team.cy.post(team.bugs, f"{slack.bot_mention} ping", thread=old)
    await team.whispered(team.cy, "#1")
    await bot.settle()
    assert len(answers(old)) == 1


async def test_reports_raised_in_a_thread_of_chat_get_a_card_each(team, slack):
    chat = await team.cy.post(team.bugs, "good morning everyone")
    await team.ada.post(team.bugs, CLEAR, thread=chat, broadcast=True)
    await team.card(chat)
    await team.ben.post(team.bugs, f"{slack.bot_mention} {OTHER}", thread=chat)
    await slack.until(lambda: len(cards(chat)) == 2)


async def test_a_mention_with_no_report_is_answered_once(team, slack, bot):
    hello = await team.ada.post(team.bugs, f"{slack.bot_mention} hi")
    await slack.until(lambda: "/triage help" in hello.replies[0].content)
    await bot.settle()
    assert len(hello.replies) == 1


async def test_the_shortcut_always_gets_an_answer(team, slack):
    chatter = await team.ada.post(team.bugs, "good morning everyone")
    await team.ben.shortcut(chatter, TRIAGE_SHORTCUT)
    card = await team.card(chatter)
    await team.ben.shortcut(card, TRIAGE_SHORTCUT)
    await team.whispered(team.ben, "my own")
    elsewhere = slack.add_channel("random", members=[team.ada], bot=False)
    await team.ada.shortcut(await team.ada.post(elsewhere, CLEAR), TRIAGE_SHORTCUT)
    await team.whispered(team.ada, "Invite me")


async def test_invited_it_says_two_lines_and_leaves_the_past_alone(team, slack, bot):
    ops = slack.add_channel("ops", members=[team.ada], bot=False)
    old = await team.ada.post(ops, CLEAR)
    await team.ada.invite_bot(ops)
    hello = await slack.until(lambda: next((m for m in ops.messages if m.from_bot and not m.subtype), None))
    await bot.restart()
    await team.report(OTHER, where=ops, by=team.ada)
    assert len(hello.content.splitlines()) == 2
    assert not old.replies
