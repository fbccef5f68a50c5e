import asyncio
import json
import os

import pytest

from tests.support.mail_office import JANE
from tests.support.mail_servers import raw_mail


@pytest.fixture
def bot(bot):
    return bot.without_model()


async def test_list_read_reply_and_send(ada):
    history = "Tuesday?\n\nOn Mon, 1 Jun 2026, Ada wrote:\n> Earlier words"
    ada.deliver(
        raw_mail(
            "Coffee <!here>", history, Message_ID="<c@x.org>", In_Reply_To="<a@x.org>", Cc="bob@example.org"
        )
    )
    listing = await ada.command("/mail", "Coffee <!here>")
    assert (listing.buttons, listing.pings) == (["Compose", "Read", "Reply"], [])
    mail = await ada.click(listing, "Read", "Tuesday?")
    assert "Earlier words" not in mail.content
    await ada.click(mail, "Show quoted text", "Earlier words")

    await ada.person.click(listing, "Reply")
    assert ada.person.modal.values["to"] == JANE
    sent = await ada.send(await ada.after(ada.person.submit(body="Yes."), button="Send"))
    assert (sent.recipients, sent.message["In-Reply-To"]) == ([JANE], "<c@x.org>")
    await ada.person.click(mail, "Reply all")
    sent = await ada.send(await ada.after(ada.person.submit(body="Yes."), button="Send"))
    assert sent.recipients == [JANE, "bob@example.org"]
    assert len(await ada.in_folder("INBOX", only_unread=True)) == 1


async def test_search_carries_on_after_sign_in_and_explains_a_bad_date(bot, desk):
    desk.deliver(raw_mail("Invoice 7"), raw_mail("Invoice 8", From="bob@example.org"), raw_mail("Lunch"))
    await bot.start()
    await desk.command("/mail search invoice from:bob@example.org is:unread", button="Sign in")
    await desk.sign_in()
    assert "Invoice 8" in desk.heard[-1].content
    assert desk.heard[-1].buttons.count("Read") == 1
    await desk.command("/mail search since:03/04/2027", "year-month-day")
    await desk.after(desk.person.post(desk.dm, "what's new?"), "No chat model")
    await desk.person.command(desk.dm, "/mail help")
    assert "/mail digest" in desk.person.ephemerals[-1].content
    await bot.stop()


async def test_a_button_still_finds_its_mail_after_the_inbox_is_renumbered(ada, mail_server):
    ada.deliver(raw_mail("Old", "The other."), raw_mail("New", "The one."))
    listing = await ada.command("/mail search subject:New", button="Read")
    mail_server.renumber(ada.address, keep_order=False)
    await ada.click(listing, "Read", "The one.")


async def test_a_mail_of_25_mb_is_forwarded_whole(ada):
    content = os.urandom(25 * 2**20)
    await asyncio.to_thread(lambda: ada.deliver(raw_mail("Big", files=[("big.bin", content)])))
    mail = await ada.click(await ada.command("/mail", "Big"), "Read", "big.bin")
    await ada.person.click(mail, "Forward")
    card = await ada.after(ada.person.submit(to="kim@example.org"), "big.bin (25.0 MB)", "Send")
    (file,) = (await ada.send(card)).message.iter_attachments()
    assert file.get_content() == content


@pytest.mark.shared_data
async def test_every_real_mail_is_listed_and_read_in_slack(ada, shared_data):
    paths = sorted((shared_data / "eml").glob("*.eml"))
    for start in range(0, len(paths), 20):
        batch = paths[start : start + 20]
        ada.deliver(*(path.read_bytes() for path in batch), folder=f"Real{start}")
        listing = await ada.command(f"/mail search in:Real{start}", button="Read")
        rows = [block for block in listing.blocks if block["type"] == "actions"]
        assert len(rows) == len(batch)
        for row in rows:
            read = row["elements"][0]
            mail = await ada.after(ada.person.use(listing, row, read, None))
            assert "Report this" in mail.buttons, json.loads(read["value"])


async def test_a_reply_to_a_mail_without_a_sender_asks_for_a_recipient(ada):
    ada.deliver(raw_mail("Nobody's", From="undisclosed"))
    await ada.person.click(await ada.command("/mail", "Nobody's"), "Reply")
    assert list(await ada.person.submit({"body": "Who is this?"})) == ["to"]
    card = await ada.after(ada.person.submit({"to": JANE, "body": "Who is this?"}), button="Send")
    assert "Re: Nobody's" in card.content
