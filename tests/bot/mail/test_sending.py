"""At most once, and exactly what was approved."""

import asyncio
import threading

import pytest

from tests.support.mail_office import JANE, Desk
from tests.support.mail_servers import ME


async def test_two_clicks_send_one_mail(ada, bot, mail_server):
    for round_ in range(10):
        card = await ada.compose(subject=f"Round {round_}")
        screens = [card.snapshot() for _ in range(4)]
        await asyncio.gather(*(ada.person.click(screen, "Send") for screen in screens))
        await ada.shows(card, "Sent")
    await bot.settle()
    assert [mail.message["Subject"] for mail in mail_server.received] == [f"Round {n}" for n in range(10)]
    assert len(await ada.in_folder("Sent")) == 10


async def test_send_and_discard_at_once_leave_one_truth(ada, bot, mail_server):
    for order in (["Send", "Discard"], ["Discard", "Send"]):
        before, card = len(mail_server.received), await ada.compose()
        screen = card.snapshot()
        await asyncio.gather(*(ada.person.click(screen, label) for label in order))
        await bot.settle()
        assert ("Discarded" in card.content) == (len(mail_server.received) == before)
        assert card.buttons == []


async def test_no_one_else_can_send_edit_or_discard_a_draft(ada, bot, slack, model, mail_server):
    card = await ada.compose()
    ben = await Desk(slack, model, mail_server, "Ben Osei", "ben@example.com").sign_in()
    for label in ("Send", "Edit", "Discard"):
        await ben.person.click(card, label)
    await bot.settle()
    assert (mail_server.received, ben.person.modal) == ([], None)
    assert (await ada.send(card)).sender == ME


async def test_send_on_an_old_card_sends_nothing(ada, bot, mail_server):
    first = await ada.draft()
    old_screen = first.snapshot()
    second = await ada.draft("make it shorter", body="Tuesday.")
    await ada.person.click(old_screen, "Send")
    await bot.settle()
    assert mail_server.received == []
    assert "Replaced" in first.content
    assert ada.cards == [second]
    assert (await ada.send(second)).message.get_content().strip() == "Tuesday."


@pytest.mark.parametrize(("saves_to_sent", "ending"), [(False, "Outcome unknown"), (True, "✅")])
async def test_a_kill_just_after_smtp_accepts_sends_one_mail(bot, desk, mail_server, saves_to_sent, ending):
    await bot.spawn()
    card = await (await desk.sign_in()).compose()
    screen, loop = card.snapshot(), asyncio.get_running_loop()
    killed = threading.Event()

    def kill(_mail):
        loop.call_soon_threadsafe(lambda: (bot.kill(), killed.set()))
        killed.wait()

    mail_server.faults.saves_to_sent, mail_server.faults.on_accept = saves_to_sent, kill
    await desk.person.click(card, "Send", wait=False)
    await bot.process.wait()
    mail_server.faults.on_accept = None
    await bot.restart()
    await desk.shows(card, ending)
    await desk.person.click(screen, "Send")
    await bot.stop()
    assert len(mail_server.received) == 1
    assert len(await desk.in_folder("Sent")) == saves_to_sent
    assert card.buttons == []


async def test_a_connection_lost_after_the_body_is_unknown_until_sent_can_tell(ada, bot, mail_server):
    mail_server.faults.drop_after_body = True
    card = await ada.compose()
    screen = card.snapshot()
    await ada.person.click(card, "Send")
    await ada.shows(card, "Outcome unknown")
    await ada.person.click(screen, "Send")
    await bot.settle()
    assert (len(mail_server.received), card.buttons) == (1, [])

    ada.deliver(mail_server.received[0].raw, folder="Sent")
    await ada.shows(card, "✅")
    assert len(mail_server.received) == 1


async def test_only_a_new_click_tries_a_failed_mail_again(ada, bot, mail_server):
    mail_server.faults.data_reply = "451 4.3.0 Try later"
    card = await ada.compose()
    await ada.person.click(card, "Send")
    await ada.shows(card, "451 4.3.0 Try later")
    mail_server.faults.data_reply = None
    await bot.restart()
    await bot.settle()
    assert mail_server.received == []
    assert [await ada.send(card)] == mail_server.received
    assert "451" not in card.content


async def test_refused_recipients_are_named(ada, mail_server):
    mail_server.faults.refuse = {"gone@example.org"}
    card = await ada.compose(cc="gone@example.org")
    assert (await ada.send(card)).recipients == [JANE]
    assert "not delivered to gone@example.org: 550" in card.content


async def test_a_slow_server_shows_sending_and_then_the_outcome(ada, mail_server):
    release = threading.Event()
    mail_server.faults.on_accept = lambda _mail: release.wait(60)
    card = await ada.compose()
    await ada.person.click(card, "Send")
    await ada.shows(card, "Sending…")
    assert card.buttons == []
    release.set()
    await ada.shows(card, "✅")


async def test_a_card_shows_the_outcome_once_slack_is_back(ada, slack, mail_server):
    card = await ada.compose()
    slack.fail("chat.update", status=500, times=5)
    await ada.send(card)
    assert len(mail_server.received) == 1


async def test_an_expired_card_says_so_and_sends_nothing(bot, desk, mail_server):
    bot.env["GATEPOST_DRAFT_HOURS"] = str(3 / 3600)
    await bot.start()
    await desk.sign_in()
    await desk.person.command(desk.dm, "/mail compose")
    card = await desk.after(desk.person.submit(to=JANE, subject="Late", body="Hi"), "Late")
    screen = card.snapshot()
    await desk.shows(card, "Expired")
    if screen.buttons:
        await desk.person.click(screen, "Send")
    await bot.stop()
    assert (mail_server.received, card.buttons) == ([], [])


async def test_a_second_failure_shows_on_the_card(ada, slack, mail_server):
    mail_server.faults.data_reply = "451 4.3.0 Try later"
    card = await ada.compose()
    await ada.person.click(card, "Send")
    await ada.shows(card, "Failed")
    first = card.text
    await asyncio.sleep(1)
    await ada.person.click(card, "Send")
    await slack.until(lambda: "Failed" in card.text and card.text != first)
