import time

import pytest

from agent.store.accounts import AccountStore, DigestPlans
from tests.support.mail_office import JANE
from tests.support.mail_servers import ME, raw_mail
from tests.support.model_server import Failure


async def morning(ada, bot, text="Your mail digest"):
    """Brings the next digest forward to now."""
    plans = DigestPlans(bot.services.database)
    plan = await plans.get(ada.person.id)
    ada.mornings = getattr(ada, "mornings", 0) + 1
    due_at = int(time.time()) - 1000 * ada.mornings
    message = await ada.after(plans.put(ada.person.id, plan.model_copy(update={"due_at": due_at})), text)
    await bot.settle()
    return message


@pytest.fixture
async def subscribed(ada):
    ada.deliver(raw_mail("Long read"), seen=True)
    ada.deliver(raw_mail("Coffee", "Are you free on Tuesday?", Message_ID="<c@x.org>"))
    in_twelve_hours = time.strftime("%H:%M", time.gmtime(time.time() + 12 * 3600))
    await ada.command(f"/mail digest {in_twelve_hours}", f"each day at {in_twelve_hours} (Europe/London)")
    return ada


async def test_the_digest_sorts_mail_and_only_counts_newsletters(subscribed, bot, model):
    ada, asked = subscribed, len(model.requests)
    ada.deliver(
        raw_mail("Minutes", "We chose blue."),
        raw_mail("Weekly", "Want more?", List_Unsubscribe="<https://example.com/u>"),
        raw_mail("Away", Auto_Submitted="auto-replied"),
    )
    digest = await morning(ada, bot)
    order = ["Needs a reply", "Coffee", "Worth knowing", "Minutes", "1 newsletter, 1 automatic mail"]
    places = [digest.content.index(words) for words in order]
    assert places == sorted(places)
    assert not any(words in digest.content for words in ("Weekly", "Away", "Long read"))
    assert digest.buttons == ["Read", "Reply", "Archive"] * 2
    assert len(await ada.in_folder("INBOX", only_unread=True)) == 4
    assert len(model.requests) == asked
    assert (await DigestPlans(bot.services.database).get(ada.person.id)).due_at > time.time()


async def test_restarts_and_renumbering_neither_repeat_nor_skip_mail(subscribed, bot, slack, mail_server):
    ada = subscribed
    slack.fail("chat.postMessage", drop=True, after=True)
    await morning(ada, bot, "Coffee")
    ada.deliver(*(raw_mail(f"Note {n}.") for n in range(25)))
    await bot.restart()
    mail_server.renumber(ME)
    await morning(ada, bot)
    await morning(ada, bot, "Nothing new")
    everything = "\n".join(message.content for message in ada.heard)
    assert [everything.count(words) for words in ["Coffee", *(f"Note {n}." for n in range(25))]] == [1] * 26


async def test_archiving_needs_a_click_and_can_be_undone(subscribed, bot):
    ada = subscribed
    digest = await morning(ada, bot)
    screen = digest.snapshot()
    assert await ada.in_folder("Archive") == []
    for _ in range(2):
        await ada.person.click(screen, "Archive")
    await bot.settle()
    assert (digest.buttons, len(await ada.in_folder("Archive"))) == (["Undo"], 1)
    await ada.person.click(digest, "Undo")
    await ada.shows(digest, "Tuesday?")
    assert (await ada.in_folder("Archive"), len(await ada.in_folder("INBOX"))) == ([], 2)
    await ada.click(digest, "Read", "Are you free")
    await morning(ada, bot, "Nothing new")


async def test_a_reply_is_one_click_from_drafted_or_falls_back_to_the_form(subscribed, bot, model):
    ada = subscribed
    digest = await morning(ada, bot)
    model.script("chat", "Tuesday suits me.", Failure(401))
    sent = await ada.send(await ada.click(digest, "Reply", "Tuesday suits me.", "Send"))
    assert (sent.recipients, sent.message["In-Reply-To"]) == ([JANE], "<c@x.org>")
    await ada.person.click(await ada.click(digest, "Reply", "could not draft"), "Reply")
    assert ada.person.modal.values["subject"] == "Re: Coffee"
    await bot.settle()
    assert not any("Drafting" in message.content for message in ada.heard)


async def test_the_digest_is_opt_in_and_can_be_stopped(ada, bot):
    await ada.command("/mail digest", "is off")
    await ada.command("/mail digest 25:00", "Give a time")
    await ada.command("/mail digest 9pm", "21:00")
    await ada.command("/mail digest off", "is off")
    assert await DigestPlans(bot.services.database).due(time.time() + 10**6) == []


async def test_a_digest_that_slack_refuses_waits_for_the_next_day_and_loses_no_mail(subscribed, bot, slack):
    plans, user = DigestPlans(bot.services.database), subscribed.person.id
    subscribed.deliver(raw_mail("Minutes", "We chose blue."), seen=True)
    refusal = slack.fail("chat.postMessage", error="user_disabled", times=1000)
    await plans.put(user, (await plans.get(user)).model_copy(update={"due_at": int(time.time())}))

    async def is_put_off():
        return (await plans.get(user)).due_at > time.time() + 3600

    await slack.until(is_put_off)
    await bot.settle()
    assert refusal.hits == 1
    refusal.clear()
    assert "Minutes" in (await morning(subscribed, bot)).content


async def test_someone_who_was_signed_out_is_not_told_that_their_digest_has_moved(subscribed, bot):
    store, user = AccountStore(bot.services.database), subscribed.person.id
    await store.swap(user, await store.get(user), None)
    await subscribed.command("/mail digest 10:00", "not signed in")
