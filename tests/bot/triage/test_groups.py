"""An original and its duplicates: no alert is lost between them, and none is raised twice."""

import pytest

from agent.store.reports import Reports
from tests.support.team import CLEAR, OUTAGE, notices

P0 = {"priority": "P0", "should_escalate": True}
BREACH = "Security breach: checkout is exposing other customers' credit card numbers right now"


@pytest.fixture(autouse=True)
async def _on_call(team, bot, pager):
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"\n[systems.checkout]')
    await bot.start()


@pytest.fixture
def pages(slack, pager):
    async def are(*statuses):
        await slack.until(lambda: [alert["status"] for alert in pager.alerts] == list(statuses))

    return are


async def test_a_second_emergency_on_one_system_alerts_too(team, model, pages):
    await team.report(OUTAGE)
    model.script("extract", {"problem_type": "security", "severity": "critical"})
    _, card = await team.report(BREACH, by=team.ben)
    await pages("triggered", "triggered")
    assert "Duplicate" not in card.content


async def test_a_taken_report_that_gets_worse_pages(team, model, pages):
    report, card = await team.report()
    await team.ben.click(card, "Take")
    await team.card(report, "Taken by")
    await team.ben.click(card, "Correct")
    await team.ben.submit(priority="P0")
    await pages("triggered")
    await team.card(report, "Escalated to")
    await team.cy.click(card, "Take")
    await pages("acknowledged")


async def test_reopening_pages_anew_and_tells_the_owner(team, slack, pages):
    report, card = await team.report(OUTAGE)
    for label, status in [("Take", "acknowledged"), ("Resolve", "resolved")]:
        await team.ben.click(card, label)
        await pages(status)
    await team.card(report, "Resolved")
    await team.ada.click(card, "Reopen")
    await pages("resolved", "triggered")
    await slack.until(lambda: {n.notified[0] for n in notices(report)} == {team.ben.id, team.cy.id})


async def test_a_reopened_duplicate_stands_by_itself(team, pages):
    _, first = await team.report(OUTAGE)
    repeat, card = await team.report(OUTAGE, by=team.ben, saying="Duplicate")
    await team.cy.click(first, "Resolve")
    await team.card(repeat, "Resolved")
    await pages("resolved")
    await team.ben.click(card, "Reopen")
    await pages("resolved", "triggered")
    assert "#2" in (await team.ask(team.ada, "/triage list")).content


async def test_taking_a_duplicate_answers_the_page(team, pages):
    original, _ = await team.report(OUTAGE)
    _, card = await team.report(OUTAGE, by=team.ben, saying="Duplicate")
    await pages("triggered")
    await team.cy.click(card, "Take")
    await pages("acknowledged")
    await team.card(original, "Taken by")


@pytest.mark.parametrize("leaving", ["deleted", "separated"])
async def test_a_group_keeps_a_page_when_the_report_that_raised_it_leaves(team, slack, model, pages, leaving):
    model.script("decide", {"priority": "P2"})
    model.always["decide"] = P0
    await team.report()
    caller, card = await team.report(by=team.ben, saying="Escalated to")
    await team.report(by=slack.add_person("Dee Roy"), saying="Escalated already")
    await pages("triggered")
    await (team.ben.delete(caller) if leaving == "deleted" else team.ben.click(card, "Not a duplicate"))
    await pages("resolved" if leaving == "deleted" else "triggered", "triggered")


async def test_a_withdrawn_alert_covers_nothing(team, model, pages):
    model.always["decide"] = P0
    report, card = await team.report()
    await pages("triggered")
    await team.cy.click(card, "Correct")
    await team.cy.submit(priority="P3")
    await pages("resolved")
    await team.card(report, "No escalation")
    assert "Escalated" not in card.content
    await team.report(by=team.ben)
    await pages("resolved", "triggered")


async def test_an_original_is_queued_at_its_duplicates_priority(team, model):
    model.script("decide", {"priority": "P3"}, {"priority": "P1"})
    original, _ = await team.report()
    await team.report(by=team.ben, saying="Duplicate")
    await team.card(original, "One of them is P1")
    assert "P1  Invoice export" in (await team.ask(team.cy, "/triage list")).content


async def test_not_a_report_resolves_no_one_elses(team, slack):
    _, first = await team.report()
    repeat, card = await team.report(by=team.ben, saying="Duplicate")
    await team.cy.click(first, "Correct")
    await team.cy.submit(kind="Not a report")
    await slack.until(lambda: "Duplicate" not in card.content)
    assert (card.buttons[0], notices(repeat)) == ("Take", [])


async def test_an_outage_raised_under_a_resolved_report_is_a_new_one(team, slack, pages):
    report, card = await team.report(CLEAR)
    await team.ben.click(card, "Resolve")
    await team.card(report, "Resolved")
    await team.ada.post(team.bugs, f"{slack.bot_mention} {OUTAGE}", thread=report)
    await pages("triggered")
    assert "Resolved" in card.content


async def test_an_on_call_person_outside_the_channel_gets_a_direct_message(team, slack):
    secret = slack.add_channel("secret", members=[team.ada], private=True)
    await team.report(OUTAGE, where=secret)
    call = await slack.until(lambda: team.cy.dm.messages[0])
    assert "needs you now" in call.content
    assert "checkout" not in call.content


async def change_first_report(bot, **fields):
    await Reports(bot.services.database).change(lambda ledger: vars(ledger.get(1)).update(fields))


@pytest.mark.parametrize("ending", [{"created_at": 0.0}, {"status": "resolved"}], ids=["old", "resolved"])
async def test_an_apps_alert_in_several_wordings_starts_anew_as_one(slack, team, bot, pager, ending):
    async def fire(times):
        alerts = []
        for n in range(times):
            alerts.append(await slack.post_as_bot(team.bugs, f"{OUTAGE} on host web-{n % 2}"))
            await bot.settle()
        return alerts

    await fire(12)
    await change_first_report(bot, **ending)
    first, *_ = await fire(4)
    assert "Duplicate" not in (await team.card(first, "Reported 4 times")).content
    assert len(pager.alerts) == 2


async def test_a_new_duplicate_keeps_an_old_original_from_expiring(team, bot):
    async def idle():
        found = await Reports(bot.services.database).change(lambda ledger: ledger.idle_since(2000, 9))
        return [record.id for record in found]

    await team.report()
    await bot.settle()
    await change_first_report(bot, created_at=1000.0, history=[])
    assert await idle() == [1]
    await team.report(by=team.ben, saying="Duplicate of")
    assert await idle() == []
