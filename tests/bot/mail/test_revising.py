"""A model's second thoughts: new versions of a draft, and repeats of an old one."""

from tests.support.mail_office import COFFEE, JANE
from tests.support.mail_servers import raw_mail

INBOX = ("check_inbox", {})


def files_of(sent):
    return {file.get_filename(): file.get_payload(decode=True) for file in sent.message.iter_attachments()}


async def test_a_discarded_mail_comes_back_only_when_asked_for(ada):
    card = await ada.draft()
    await ada.person.click(card, "Discard")
    await ada.shows(card, "Discarded")
    await ada.say("what's new?", ("send_email", COFFEE))
    assert ada.cards == []
    assert "already discarded" in ada.tool_result
    await ada.send(await ada.draft("bring it back", again=True))


async def test_the_old_text_does_not_replace_the_persons_edit(ada):
    await ada.command("/mail signature Ada", "Saved")
    await ada.person.click(await ada.draft(), "Edit")
    edited = await ada.after(ada.person.submit({"body": "My own words"}), button="Send")
    await ada.say("thanks", ("send_email", COFFEE))
    assert ada.cards == [edited]


async def test_a_repeat_of_a_sent_mail_says_so(ada):
    await ada.send(await ada.draft())
    assert "already sent this same mail" in (await ada.draft("thanks")).content


async def test_a_reply_can_become_a_reply_to_all(ada):
    ada.deliver(raw_mail("Budget", Cc="bob@example.org", Message_ID="<b@x.org>"))
    reply = {"subject": "Re: Budget", "reply_to_id": "1"}
    await ada.draft("reply", INBOX, bcc=["kim@example.org"], files={"a.txt": b"a"}, **reply)
    card = await ada.draft("to everyone", reply_all=True, **reply)
    assert ada.cards == [card]
    sent = await ada.send(card)
    assert (sent.recipients, files_of(sent)) == (
        [JANE, "bob@example.org", "kim@example.org"],
        {"a.txt": b"a"},
    )


async def test_a_new_version_forwards_the_mail_that_it_names(ada):
    for name in ("meant", "private"):
        ada.deliver(raw_mail("Budget", name, Message_ID=f"<{name}@x.org>", files=[(f"{name}.bin", b"x")]))
    wrong = await ada.draft("forward it", INBOX, subject="Fwd: Budget", forward_id="1")
    assert "private" in wrong.content
    name = wrong.blocks[-2]["elements"][0]["value"]
    card = await ada.draft("no, the other", subject="Fwd: Budget", forward_id="2", replaces=name)
    assert ada.cards == [card]
    assert "private" not in card.content
    assert list(files_of(await ada.send(card))) == ["meant.bin"]


async def test_a_file_shared_again_takes_the_old_ones_place(ada):
    await ada.draft(files={"a.txt": b"one"})
    unnamed = await ada.draft("this one", files={"a.txt": b"two"})
    assert unnamed.content.count("a.txt") == 1
    named = await ada.draft("no, this one", files={"a.txt": b"three"}, attachments=["a.txt"])
    assert files_of(await ada.send(named)) == {"a.txt": b"three"}


async def test_a_call_that_is_refused_leaves_the_shared_file_for_the_next(ada):
    slip = ("send_email", COFFEE | {"to": ["Jane"]})
    card = await ada.draft("send this", slip, files={"a.txt": b"a"}, to=f'["{JANE}"]')
    assert files_of(await ada.send(card)) == {"a.txt": b"a"}


async def test_a_reply_to_no_one_is_refused_and_the_chat_goes_on(ada):
    ada.deliver(raw_mail("Nobody's", From="undisclosed"))
    await ada.say("reply", INBOX, ("send_email", COFFEE | {"to": [], "reply_to_id": "1"}))
    assert "no sender" in ada.tool_result
