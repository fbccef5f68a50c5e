from tests.support.mail_office import JANE
from tests.support.mail_servers import ME, PASSWORD, raw_mail
from tests.support.model_server import calls


async def test_sign_in_hear_of_coffee_restart_and_send_one_threaded_reply(bot, desk, model, mail_server):
    desk.deliver(
        raw_mail("Coffee next week?", "Tuesday?", Message_ID="<c@example.org>", References="<a@x.org>")
    )
    await bot.spawn()
    invitation = await desk.say("what's new?", ("authenticate", {}), answer="Please sign in.")
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["authenticate"]

    model.script("chat", calls(("check_inbox", {})), "Jane asks about **coffee**.")
    await desk.person.click(invitation, "Sign in")
    form = {"address": ME, "password": PASSWORD, "imap": mail_server.imap, "smtp": mail_server.smtp}
    await desk.after(desk.person.submit(form), "Jane asks about *coffee*.")
    offered = [tool["function"]["name"] for tool in model.requests[-1]["tools"]]
    assert offered == ["check_inbox", "search_mail", "read_mail", "send_email"]
    assert "what's new?" in model.requests[-1]["messages"][-3]["content"]
    assert desk.tool_result[0]["subject"] == "Coffee next week?"

    card = await desk.draft("any draft is fine", subject="Re: Coffee next week?")
    assert card.buttons == ["Send", "Edit", "Discard"]
    bot.kill()
    await bot.restart()
    assert mail_server.received == []
    sent = await desk.send(card)
    await bot.stop()

    assert mail_server.received == [sent]
    assert sent.recipients == [JANE]
    assert sent.message["In-Reply-To"] == "<c@example.org>"
    assert sent.message["References"].split() == ["<a@x.org>", "<c@example.org>"]
    assert len(await desk.in_folder("Sent")) == 1
    assert len(await desk.in_folder("INBOX", only_unread=True)) == 1
    assert card.buttons == []
