import asyncio

import pytest

from tests.support.team import CLEAR, NOT_ENOUGH, OUTAGE, VAGUE, answers, cards, notices

SECOND = 1 / 3600


def calls_to(person, slack):
    said = [message for channel in slack.channels.values() for message in channel.by_ts.values()]
    return [message for message in said if person.id in message.notified]


@pytest.mark.parametrize("text", ["prod is down", "支付全挂了"])
async def test_urgency_does_not_wait_for_detail(team, slack, model, bot, text):
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"')
    await bot.start()
    report, card = await team.report(text)
    await slack.until(lambda: report.reactions == ["rotating_light"])
    assert card.notified == [team.cy.id]
    assert "?" in card.content.replace("？", "?")
    assert not model.requests


async def test_with_no_one_on_call_the_card_says_so_and_a_command_mends_it(team, slack, running):
    group = slack.add_group("sre")
    report, card = await team.report(OUTAGE, saying="no one was alerted")
    await team.ask(team.ada, "/triage oncall @sre")
    await slack.until(lambda: notices(report)[0].notified == [group])
    assert "no one was alerted" not in card.content


async def test_an_alert_that_comes_with_an_edit_is_a_new_message(team, slack, model, bot):
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"')
    await bot.start()
    report, _ = await team.report()
    model.always["decide"] = {"should_escalate": True}
    await team.ada.edit(report, CLEAR + ", and month-end is today")
    await slack.until(lambda: notices(report)[0].notified == [team.cy.id])


async def test_a_slow_model_does_not_hold_up_an_alert(team, model, bot):
    release = asyncio.Event()

    async def held(_request):
        await release.wait()
        return {}

    model.always["judge"] = held
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"')
    await bot.start()
    report, card = await team.report(OUTAGE, saying="Provisional")
    assert card.notified == [team.cy.id]
    release.set()
    await team.card(report, "scripted")
    await bot.settle()
    assert answers(report) == [card]


async def test_the_page_and_the_incident_post_follow_the_report(team, slack, bot, pager):
    incidents = slack.add_channel("incidents", members=[team.cy])
    bot.policy('[escalation]\nincident_channel = "#incidents"')
    await bot.start()
    pager.fail(500)
    _, card = await team.report(OUTAGE)
    post = await slack.until(lambda: incidents.messages[0])
    assert "checkout is down" in post.content
    for label, status in [(None, "triggered"), ("Take", "acknowledged"), ("Resolve", "resolved")]:
        if label:
            await team.cy.click(card, label)
        await slack.until(lambda status=status: pager.alerts[0]["status"] == status)
    await slack.until(lambda: "Resolved" in post.content)
    assert (len(pager.alerts), len(incidents.messages)) == (1, 1)


async def test_a_private_report_lends_no_words_to_its_alerts(team, slack, bot, pager):
    incidents = slack.add_channel("incidents", members=[team.cy])
    secret = slack.add_channel("secret", members=[team.ada], private=True)
    bot.policy(f'[escalation]\nincident_channel = "incidents"\noncall = "{team.cy.id}"')
    await bot.start()
    report, _ = await team.report(OUTAGE, where=secret)
    await slack.until(lambda: incidents.messages and pager.alerts)
    assert "checkout" not in incidents.messages[0].content + str(pager.events)
    assert incidents.messages[0].notified == [team.cy.id]
    await team.ada.delete(report)
    await slack.until(lambda: pager.alerts[0]["status"] == "resolved" and not incidents.messages)


async def test_a_refused_page_shows_on_the_card(team, bot, pager):
    bot.env["GATEPOST_PAGERDUTY_KEY"] = "x" * 32
    await bot.start()
    await team.report(OUTAGE, saying="PagerDuty refused")


async def test_an_incident_channel_that_cannot_be_found_alerts_no_one(team, bot):
    bot.policy('[escalation]\nincident_channel = "incidnets"')
    await bot.start()
    await team.report(OUTAGE, saying="no one was alerted")


async def test_fifty_reports_of_one_outage_make_one_page(team, slack, model, bot, pager):
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"')
    model.always["decide"] = {"priority": "P0", "category": "incident", "should_escalate": True}
    await bot.start()
    wordings = [
        OUTAGE,
        "checkout is down in production, all customers get a 503",
        "prod checkout completely down, nobody can pay",
        "every checkout request is failing with 503 in production right now",
        "checkout is down for everyone!!",
    ]
    people = [slack.add_person(f"Person{n} Example") for n in range(50)]
    reports = [await person.post(team.bugs, wordings[n % 5], wait=False) for n, person in enumerate(people)]
    await slack.until(lambda: all(map(cards, reports)))
    await bot.settle()
    assert (len(pager.alerts), len(calls_to(team.cy, slack))) == (1, 1)


async def test_a_duplicate_of_higher_priority_alerts_again(team, slack, model, bot):
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"')
    await bot.start()
    model.script("decide", *({"priority": p, "should_escalate": True} for p in ("P2", "P2", "P0")))
    shown = [
        (await team.report(by=person))[1] for person in (team.ada, team.ben, slack.add_person("Dee Roy"))
    ]
    assert [card.notified for card in shown] == [[team.cy.id], [], [team.cy.id]]


async def test_it_calls_again_until_someone_takes_it(team, slack, bot):
    bot.policy(f'[escalation]\noncall = "{team.cy.id}"\ncall_again_minutes = 0.01\ncalls = 3')
    await bot.start()
    report, _ = await team.report(OUTAGE)
    await slack.until(lambda: len(notices(report)) == 2)
    await asyncio.sleep(1.5)
    assert len(calls_to(team.cy, slack)) == 3


async def test_timers_fire_once_across_restarts(team, slack, model, bot):
    bot.policy(f"[timers]\nnudge_hours = {SECOND}\nremind_hours.P2 = {SECOND}")
    model.script("judge", NOT_ENOUGH)
    await bot.start()
    asked, _ = await team.report(VAGUE)
    late, _ = await team.report(by=team.ben)
    await bot.restart()
    await slack.until(lambda: notices(asked) and notices(late))
    await bot.restart()
    await asyncio.sleep(1.2)
    await bot.settle()
    assert [notice.notified for notice in notices(asked)] == [[team.ada.id]]
    assert len(notices(late)) == 1
    assert "Invoice export" in (await team.ask(team.cy, "/triage list overdue")).content


async def test_old_reports_are_erased_and_their_cards_stay(team, running):
    _, card = await team.report()
    await team.let_everything_expire(running)
    await team.ada.click(card, "Take")
    await team.whispered(team.ada, "deleted")
    assert not card.deleted


async def test_correcting_an_outages_severity_does_not_silence_the_next(team, bot):
    bot.without_model().policy(f'[escalation]\noncall = "{team.cy.id}"')
    await bot.restart()
    report, card = await team.report(OUTAGE)
    await team.cy.click(card, "Correct")
    await team.cy.submit(severity="High")
    await team.card(report, "Corrected")
    await team.cy.click(card, "Resolve")
    await team.card(report, "Resolved")
    _, again = await team.report(OUTAGE, by=team.ben)
    assert again.notified == [team.cy.id]
