"""What Slack did not deliver is found in history, and what was handled is left alone."""

import shutil

from tests.support.team import CLEAR, NOT_ENOUGH, OTHER, OUTAGE, THIRD, VAGUE, answers, cards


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
    with slack.offline():
        missed = await team.ben.post(team.bugs, OTHER)
    report, card = await team.report()
    await team.let_everything_expire(running)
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


async def test_catching_up_makes_no_report_of_a_remark_from_before_it_was_resolved(team, slack, running):
    history_is_down = slack.fail("conversations.history", error="missing_scope", times=1000)
    report, card = await team.report(OUTAGE)
    await team.cy.click(card, "Take")
    await team.card(report, "Taken")
    await team.ben.post(team.bugs, f"{OUTAGE}, in the EU too", thread=report, broadcast=True)
    await team.cy.click(card, "Resolve")
    await team.card(report, "Resolved")
    history_is_down.clear()
    await running.services.catch_ups[0]()
    await running.settle()
    assert cards(report) == [card]


async def test_on_older_data_a_later_report_gets_a_new_card_unless_it_was_resolved(team, slack, bot):
    bot.env.pop("GATEPOST_DATABASE_URL", None)  # On SQLite, a copy of the folder is a backup.
    await bot.start()
    await bot.stop()
    backup = shutil.copytree(bot.data_dir, bot.folder / "backup")
    await bot.start()
    resolved, card = await team.report(OUTAGE)
    still_open, _ = await team.report(by=team.ben)
    await team.cy.click(card, "Resolve")
    await slack.until(lambda: resolved.reactions == ["white_check_mark"])
    bot.env["GATEPOST_DATA_DIR"] = str(backup)
    await bot.restart()
    await slack.until(lambda: len(cards(still_open)) == 2)
    await bot.settle()
    assert cards(resolved) == [card]
