"""The card shows all that will be sent, and Edit changes only what the person changed."""

from tests.support.mail_office import COFFEE, JANE
from tests.support.mail_servers import ME, raw_mail

LONG = "\n\n".join(f"Paragraph {n}: " + "word <b> & *more* " * 20 + "end." for n in range(100))


async def test_the_card_shows_every_recipient_the_whole_body_and_each_file(ada):
    people = {name: [f"{name}{n}@example.org" for n in range(30)] for name in ("to", "cc", "bcc")}
    subject = "<!channel> " + "long " * 60 + "subject"
    card = await ada.draft(files={"plan.pdf": b"%PDF" * 500}, subject=subject, body=LONG, **people)
    for name, addresses in people.items():
        assert f"{name.title()}: {', '.join(addresses)}" in card.content
    for shown in (f"From: Ada Park <{ME}>", subject, LONG, "plan.pdf (2 KB)"):
        assert shown in card.content
    assert (card.pings, card.links) == ([], [])

    sent = await ada.send(card)
    assert len(sent.recipients) == 90
    assert b"bcc0" not in sent.raw
    assert sent.message.get_body().get_content().replace("\r\n", "\n").strip() == LONG
    assert [file.get_content() for file in sent.message.iter_attachments()] == [b"%PDF" * 500]


async def test_what_cannot_be_shown_or_would_add_a_header_makes_no_card(ada):
    for bad, named in [
        ({"body": "x" * 40_001}, "Body"),
        ({"subject": "Hi\r\nBcc: spy@example.net"}, "Subject"),
        ({"to": [f"{JANE}\r\nBcc: spy@example.net"]}, "To"),
        ({"to": []}, "recipient"),
        ({"attachments": ["/etc/passwd"]}, "no file"),
    ]:
        await ada.say("write", ("send_email", COFFEE | bad))
        assert named in ada.tool_result
        assert ada.cards == []


async def test_a_card_that_slack_refuses_cannot_be_sent(ada, slack):
    slack.fail(
        "chat.postMessage", error="msg_blocks_too_long", when=lambda call: "Coffee" in str(call), times=1
    )
    await ada.person.command(ada.dm, "/mail compose")
    await ada.after(ada.person.submit(to=JANE, subject="Coffee", body="Hi"), "cannot be sent")
    await ada.shows(
        await slack.until(lambda: ada.heard[-1] if "Coffee" in ada.heard[-1].content else None), "Cancelled"
    )
    assert ada.cards == []


async def test_strangers_and_a_different_reply_to_are_flagged(ada):
    ada.deliver(raw_mail(From=ME, To=JANE), folder="Sent")
    assert "⚠" not in (await ada.compose()).content
    assert "never written to new@example.net." in (await ada.compose(cc="new@example.net")).content

    ada.deliver(raw_mail("Invoice", Reply_To="pay@example.net"))
    card = await ada.draft("pay", ("check_inbox", {}), to=["pay@example.net"], subject="Re: Invoice")
    assert f"came from {JANE}, but asks for replies to go to pay@example.net" in card.content


async def test_edit_opens_a_filled_form_and_keeps_the_thread_and_the_files(ada):
    ada.deliver(raw_mail("Coffee", Message_ID="<c@example.org>"))
    files = {"a.txt": b"a", "b.txt": b"b"}
    old = await ada.draft("reply", ("check_inbox", {}), subject="Re: Coffee", bcc=[ME], files=files)
    await ada.person.click(old, "Edit")
    filled = {
        "to": JANE,
        "cc": None,
        "bcc": ME,
        "subject": "Re: Coffee",
        "body": COFFEE["body"],
        "remove": None,
    }
    assert ada.person.modal.values == filled
    assert "not one plain email address" in (await ada.person.submit(cc="nobody"))["cc"]
    new = await ada.after(ada.person.submit(cc="", bcc="", body="Friday.", remove=["a.txt"]), button="Send")
    assert ("Replaced" in old.content, old.buttons) == (True, [])

    await ada.say("thanks")
    assert "replaced by an edited version" in ada.prompt
    assert "Friday." in ada.prompt
    assert COFFEE["body"] not in ada.prompt
    sent = await ada.send(new)
    assert (sent.recipients, sent.message["In-Reply-To"]) == ([JANE], "<c@example.org>")
    assert [file.get_filename() for file in sent.message.iter_attachments()] == ["b.txt"]


async def test_editing_a_long_mail_loses_none_of_it(ada):
    await ada.person.click(await ada.draft(body=LONG), "Edit")
    second = ada.person.modal.values["body_2"]
    card = await ada.after(ada.person.submit(body_2=f"{second} PS"), button="Send")
    body = (await ada.send(card)).message.get_content().replace("\r\n", "\n").strip()
    assert body == LONG.replace(second, f"{second} PS")


async def test_a_form_left_open_cannot_revive_a_sent_mail(ada):
    card = await ada.compose()
    await ada.person.click(card, "Edit")
    await ada.send(card)
    assert "no longer waiting" in (await ada.person.submit(body="Again"))["body"]


async def test_the_signature_is_on_the_card_once_and_in_the_mail(ada):
    await ada.person.command(ada.dm, "/mail signature")
    await ada.after(ada.person.submit(signature="Ada Park\nBilling team"), "Saved")
    assert "Hi\n\nAda Park\nBilling team" in (await ada.compose(subject="Form", body="Hi")).content
    await ada.draft()
    card = await ada.draft("shorter", body="Tuesday.\n\nAda Park\nBilling team")
    assert card.content.count("Billing team") == 1
    assert (await ada.send(card)).message.get_content().count("Billing team") == 1

    await ada.command("/mail signature off", "no signature")
    assert "Billing team" not in (await ada.compose()).content


async def test_home_shows_the_mailbox_and_its_waiting_drafts(ada, slack):
    await ada.send(await ada.compose(subject="Gone"))
    card = await ada.compose(subject="Waiting one")
    await slack.until(lambda: _home(ada, "Waiting one"))
    assert f"Signed in as *{ME}*" in ada.person.home.content
    assert "Gone" not in ada.person.home.content
    assert any(link.url.endswith(card.ts.replace(".", "")) for link in ada.person.home.links)

    await ada.command("/mail logout", "Signed out")
    await slack.until(lambda: _home(ada, "Not signed in"))
    assert "Sign in" in ada.person.home.buttons


async def _home(ada, text):
    await ada.person.open_home()
    return text in ada.person.home.content
