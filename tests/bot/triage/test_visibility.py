"""A report is never shown to people who cannot see its channel."""

import json

from tests.support.team import CLEAR, OTHER, OUTAGE, answers


async def test_a_private_report_stays_in_its_channel(team, slack, model, bot):
    secret = slack.add_channel("secret", members=[team.ada], private=True)
    await bot.start()
    report, card = await team.report(f"{CLEAR} for Globex", where=secret)
    await team.ada.click(card, "Correct")
    await team.ada.submit(priority="P1", affected_system="Globex portal")
    await team.card(report, "Corrected")
    model.requests.clear()

    _, public = await team.report(by=team.ben)
    await team.ben.open_home()
    asked = [await team.ask(team.ben, f"/triage {words}") for words in ("list", "search Globex", "search #1")]
    seen = [public, *asked, await slack.until(lambda: team.ben.home)]
    assert not any("Globex" in each.content or "#1" in each.content for each in seen)
    assert "Globex" not in json.dumps(model.requests)
    assert "*Reports*\n1\n" in (await team.ask(team.ben, "/triage stats")).content
    assert "Globex" in (await team.ask(team.ada, "/triage search Globex")).content


async def test_someone_who_left_cannot_act_from_an_old_home(team, slack, bot):
    secret = slack.add_channel("secret", members=[team.ada, team.ben], private=True)
    await bot.start()
    _, card = await team.report(where=secret)
    await team.ben.open_home()
    await slack.until(lambda: "Take" in team.ben.home.buttons)
    await team.ben.leave(secret)
    await team.ben.click(team.ben.home, "Take")
    await team.whispered(team.ben, "not in")
    assert "Taken" not in card.content


async def test_outsiders_report_but_see_and_work_nothing_internal(team, slack, bot):
    guest = slack.add_person("Out Sider", external=True)
    shared = slack.add_channel("support", members=[team.ada, guest])
    bot.policy(f'[systems.invoices]\nowner = "{team.cy.id}"\nrunbook = "https://wiki.example/invoices"')
    await bot.start()
    _, internal = await team.report()
    _, card = await team.report(by=guest, where=shared)
    assert (internal.notified, [link.url for link in internal.links]) == (
        [team.cy.id],
        ["https://wiki.example/invoices"],
    )
    assert (card.pings, card.links) == ([], [])

    await guest.click(card, "Resolve")
    await team.whispered(guest, "Only members")
    await guest.click(card, "Why")
    assert "Only members" in guest.modal.content
    assert "Resolved" not in card.content


async def test_a_mention_only_channel_waits_to_be_asked(team, slack, bot):
    bot.policy('[channels."#bugs"]\nmode = "mention"')
    await bot.start()
    unasked = await team.ada.post(team.bugs, CLEAR)
    await team.report(f"{slack.bot_mention} {OTHER}")
    assert (unasked.replies, unasked.reactions) == ([], [])


async def test_a_trial_is_silent_and_its_cards_go_to_the_private_channel(team, slack, bot):
    trial = slack.add_channel("trial", members=[team.ben], private=True)
    bot.policy(
        f'[channels.bugs]\nmode = "trial"\ntrial_channel = "trial"\n[escalation]\noncall = "{team.cy.id}"'
    )
    await bot.start()
    report = await team.ada.post(team.bugs, OUTAGE)
    card = await slack.until(lambda: trial.messages[0])
    await team.ben.click(card, "Take")
    await slack.until(lambda: "Taken by" in card.content)
    assert (answers(report), report.reactions, card.notified) == ([], [], [])
    assert "Nothing is open" in (await team.ask(team.ada, "/triage list")).content
