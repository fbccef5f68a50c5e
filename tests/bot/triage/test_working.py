import asyncio

import pytest

from tests.support.team import CLEAR, OTHER, OUTAGE, THIRD, cards, notices, read_by

pytestmark = pytest.mark.usefixtures("running")


async def test_take_resolve_and_reopen(team, slack):
    report, card = await team.report()
    await team.ben.click(card, "Take")
    await team.card(report, "Taken by")
    assert card.buttons == ["Resolve", "Correct"]
    await team.ben.click(card, "Resolve")
    await slack.until(lambda: card.buttons == ["Reopen"] and report.reactions == ["white_check_mark"])
    await team.cy.click(card, "Reopen")
    await slack.until(lambda: "Taken by" in card.content and report.reactions == ["label"])

    await team.ada.click(card, "Why")
    why = team.ada.modal.content
    assert all(
        word in why for word in ("Extract", "52 tokens", "Priority: P2", "Taken", "Resolved", "Reopened")
    )
    assert cards(report) == [card]


async def test_two_people_taking_at_once_leave_one_owner(team, slack, bot):
    _, card = await team.report()
    stale = card.snapshot()
    await asyncio.gather(team.ben.click(stale, "Take"), team.cy.click(stale, "Take"))
    await bot.settle()
    (loser,) = [person for person in (team.ben, team.cy) if person.ephemerals]
    winner = team.cy if loser is team.ben else team.ben
    assert card.pings == loser.ephemerals[0].pings == [winner.id]


async def test_assigning_tells_the_assignee(team, slack):
    report, card = await team.report()
    await team.ada.click(card, "Assign")
    assert await team.ada.submit(assignee=slack.add_person("Out Sider", external=True))
    assert not await team.ada.submit(assignee=team.cy)
    await slack.until(lambda: notices(report)[0].notified == [team.cy.id])
    assert team.cy.id in card.pings


async def test_a_duplicate_is_counted_on_its_original_and_hears_of_its_end(team, slack):
    original, card = await team.report()
    repeat, _ = await team.report(CLEAR.lower(), by=team.ben, saying="Duplicate of")
    await team.card(original, "Reported 2 times")
    assert "*Open*  ·  1" in (await team.ask(team.cy, "/triage list")).content
    await team.cy.click(card, "Resolve")
    await slack.until(lambda: notices(repeat)[0].notified == [team.ben.id])
    _, later = await team.report(by=team.cy, saying="Related")
    assert "resolved" in later.content
    assert "Duplicate" not in later.content


async def test_one_click_undoes_a_duplicate_for_good(team, slack, model, bot):
    _, first = await team.report()
    repeat, card = await team.report(by=team.ben, saying="Duplicate of")
    await team.ben.click(card, "Not a duplicate")
    await slack.until(lambda: "Duplicate" not in card.content and "2 times" not in first.content)
    model.always["decide"] = {"priority": "P3"}
    await team.ben.edit(repeat, CLEAR + ".")
    await team.card(repeat, "P3")
    assert "Duplicate" not in card.content


async def test_a_correction_stays_and_teaches_the_chat_model(team, model):
    report, card = await team.report()
    await team.ben.click(card, "Correct")
    await team.ben.submit(priority="P1", affected_system="ledger")
    await team.card(report, "System: ledger")
    model.always["decide"] = {"priority": "P3", "category": "investigation"}
    await team.ada.edit(report, CLEAR + " at nine")
    await team.card(report, "P1 · Investigation")

    await team.report(CLEAR.replace("this morning", "yesterday"), by=team.cy)
    assert '"priority":"P1"' in read_by(model.asked("decide")[-1])


async def test_words_edited_out_leave_the_lesson_too(team, model, bot):
    report, card = await team.report(f"{CLEAR} for Globex")
    await team.ben.click(card, "Correct")
    await team.ben.submit(priority="P1")
    await team.card(report, "Corrected")
    await team.ada.edit(report, CLEAR)
    await bot.settle()
    await team.report(by=team.cy)
    assert '"priority":"P1"' in read_by(model.asked("decide")[-1])
    assert "Globex" not in read_by(model.asked("decide")[-1])


async def test_a_correction_changes_the_built_in_models_next_answer(team, bot):
    await bot.without_model().restart()
    report, card = await team.report(THIRD, saying="built-in model")
    assert "Performance" not in card.content
    await team.ben.click(card, "Correct")
    await team.ben.submit(problem_type="Performance", priority="P1", actionable="Yes")
    await team.card(report, "Corrected")
    await team.report(THIRD.replace("trial", "new"), by=team.cy, saying="Performance")


async def test_a_provisional_card_that_someone_acted_on_is_left_as_it_is(team, slack, model, bot):
    model.down = True
    report, card = await team.report(saying="Provisional")
    await team.ben.click(card, "Take")
    await team.card(report, "Taken by")
    later, _ = await team.report(OTHER, by=team.ben, saying="Provisional")
    model.down = False
    await team.card(later, "scripted")
    await bot.settle()
    assert "built-in model" in card.content
    assert "try again" not in card.content


async def test_the_queue_is_by_priority_and_by_person(team, slack, model):
    model.script("decide", {"priority": "P3"}, {"priority": "P1"})
    await team.report(THIRD)
    await team.report(OTHER, by=team.ben)
    listed = (await team.ask(team.cy, "/triage list")).content
    assert listed.index("mobile app") < listed.index("Password reset")

    await team.cy.open_home()
    await slack.until(lambda: "*Unowned*  ·  2" in team.cy.home.content)
    await team.cy.click(team.cy.home, "Take")
    await slack.until(lambda: "*Mine*  ·  1" in team.cy.home.content)
    assert "mobile app" in (await team.ask(team.cy, "/triage list mine")).content
    found = (await team.ask(team.cy, "/triage search wrong logo")).content
    assert "Password reset" in found
    assert "mobile app" not in found


async def test_stats_count_what_happened(team, bot):
    _, card = await team.report()
    await team.report(OUTAGE, by=team.ben)
    await team.cy.click(card, "Resolve")
    await bot.settle()
    figures = (await team.ask(team.ada, "/triage stats")).content
    assert "*Resolved*\n1 (50%)" in figures
    assert "*Model tokens*\n312" in figures


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("help", "/triage list"),
        ("list everything", "`mine`"),
        ("search", "Add some words"),
        ("search <!channel> %_'", "No report"),
        ("stats soon", "in days"),
        ("STATS 7d", "The last 7 days"),
        ("oncall", "No one is on call"),
        ("oncall whoever", "Pick one"),
    ],
)
async def test_every_command_gets_an_answer(team, command, answer):
    assert answer in (await team.ask(team.ada, f"/triage {command}")).content
