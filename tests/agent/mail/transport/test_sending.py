import asyncio
import threading

import pytest

from agent.mail.transport import compose
from schemas.mail import Attachment
from tests.support.mail_servers import ME, eventually, raw_mail


@pytest.fixture
def draft():
    return compose.new(
        ME, to=["a@example.org"], cc=["b@example.org"], bcc=["c@example.org"], body="Hi\n.\nBye"
    )


def test_a_recipient_who_is_named_twice_is_kept_once(draft):
    again = compose.revise(
        draft, to=["a@example.org", "A@example.org", "c@example.org"], cc=["a@EXAMPLE.org"]
    )
    assert (again.to, again.cc, again.bcc) == (("a@example.org", "c@example.org"), (), ())


async def test_bcc_is_only_in_the_envelope(transport, login, mail_server, draft):
    assert (await transport.send(login, draft)).status == "sent"
    [mail] = mail_server.received
    assert (mail.sender, mail.recipients) == (ME, ["a@example.org", "b@example.org", "c@example.org"])
    assert b"c@example.org" not in mail.raw
    assert mail.message.get_content().splitlines() == ["Hi", ".", "Bye"]


async def test_international_names_addresses_and_files_arrive_intact(transport, login, mail_server):
    file = Attachment(filename="计划" * 90 + ".eml", content_type="message/rfc822", content=b"A: \xff\n\nb")
    draft = compose.new(
        ME, sender_name="Müller, 李", to=["jö@例子.com"], subject="评审 ✓", attachments=[file]
    )
    assert (await transport.send(login, draft)).status == "sent"
    [mail] = mail_server.received
    assert mail.recipients == ["jö@xn--fsqu00a.com"]
    assert (mail.message["From"].addresses[0].display_name, mail.message["Subject"]) == (
        "Müller, 李",
        "评审 ✓",
    )
    [attached] = mail.message.iter_attachments()
    assert (attached.get_filename(), attached.get_content()) == (file.filename, file.content)


async def test_refused_recipients_are_named(transport, login, mail_server, draft):
    mail_server.faults.refuse = {"b@example.org"}
    outcome = await transport.send(login, draft)
    assert outcome.status == "sent"
    assert [(one.address, one.reason) for one in outcome.refused] == [
        ("b@example.org", "550 5.1.1 No such user")
    ]
    mail_server.faults.refuse = set(draft.recipients)
    outcome = await transport.send(login, draft)
    assert (outcome.status, len(outcome.refused), len(mail_server.received)) == ("failed", 3, 1)


@pytest.mark.parametrize(
    ("fault", "value", "status", "taken"),
    [
        ("login_reply", "454 4.7.0 Later", "failed", 0),
        ("sender_reply", "553 5.7.1 Not yours", "failed", 0),
        ("drop_before_body", True, "failed", 0),
        ("data_reply", "451 4.3.0 Try later", "failed", 0),
        ("data_reply", "554 5.7.1 Spam", "failed", 0),
        ("data_reply", "gibberish", "unknown", 0),
        ("drop_after_body", True, "unknown", 1),
        ("drop_at_quit", True, "sent", 1),
    ],
)
async def test_failed_means_that_nothing_was_taken(
    transport, login, mail_server, draft, fault, value, status, taken
):
    setattr(mail_server.faults, fault, value)
    outcome = await transport.send(login, draft)
    assert (outcome.status, len(mail_server.received), outcome.login_rejected) == (status, taken, False)


async def test_silence_after_the_body_is_unknown(make_transport, login, mail_server, draft):
    released = threading.Event()
    mail_server.faults.on_accept = lambda mail: released.wait(60)
    outcome = await make_transport(timeout=1).send(login, draft)
    released.set()
    assert (outcome.status, len(mail_server.received)) == ("unknown", 1)


async def test_a_revoked_password_fails_and_says_so(transport, login, mail_server, draft):
    mail_server.revoke(ME)
    outcome = await transport.send(login, draft)
    assert (outcome.status, outcome.login_rejected) == ("failed", True)


async def test_sent_gets_one_copy_however_often_it_is_asked(box, mail_server, draft):
    assert not await box.in_sent(draft.message_id)
    await asyncio.gather(*(box.ensure_sent_copy(draft) for _ in range(4)))
    assert len(mail_server.messages(ME, "Sent")) == 1
    assert mail_server.messages(ME, "Sent", only_unread=True) == []
    assert await box.in_sent(draft.message_id)
    assert await box.never_written_to(draft.recipients) == []


async def test_a_missing_sent_folder_is_made(transport, mail_server, draft):
    await transport.mailbox(mail_server.add_user(ME, "pw", folders=())).ensure_sent_copy(draft)
    assert len(mail_server.messages(ME, "Sent")) == 1


@pytest.mark.parametrize("late", [0, 1])
async def test_a_providers_own_copy_is_the_only_one(transport, login, box, mail_server, draft, late):
    mail_server.faults.saves_to_sent, mail_server.faults.saves_after_seconds = True, late
    await transport.send(login, draft)
    await box.ensure_sent_copy(draft)
    await eventually(lambda: mail_server.messages(ME, "Sent") == [mail_server.received[0].raw])


async def test_a_reply_is_threaded_and_goes_to_reply_to(transport, login, box, deliver, mail_server):
    headers = {"Reply_To": "desk@example.org", "Cc": "ME@example.com, Bo <bo@example.org>, desk@example.org"}
    deliver(raw_mail("Plan", Message_ID="<2@t>", References="<1@t>", **headers))
    mail = await box.read((await box.newest())[0].ref)
    assert compose.reply(ME, mail, "Yes").recipients == ("desk@example.org",)
    await transport.send(login, compose.reply(ME, mail, "Yes", reply_all=True))
    sent = mail_server.received[0].message
    fields = [sent[name] for name in ("To", "Cc", "Subject", "In-Reply-To", "References")]
    assert fields == ["desk@example.org", "bo@example.org", "Re: Plan", "<2@t>", "<1@t> <2@t>"]


async def test_a_reply_to_ones_own_mail_goes_to_its_recipients(box, deliver):
    deliver(raw_mail("RE: Plan", From=ME, To="bo@example.org"), folder="Sent")
    draft = compose.reply(
        ME, await box.read((await box.newest(folder="sent"))[0].ref), "And…", reply_all=True
    )
    assert (draft.recipients, draft.subject) == (("bo@example.org",), "RE: Plan")


@pytest.mark.parametrize("lines", [1, 9000])
async def test_a_forward_keeps_the_text_and_the_files(transport, login, box, deliver, mail_server, lines):
    deliver(raw_mail("Plan", "The plan.\n" * lines, files=[("plan.bin", b"\x00\x01")]))
    mail = await box.read((await box.newest())[0].ref)
    files = await box.attachments(mail.ref)
    await transport.send(
        login, compose.forward(ME, mail, to=["bo@example.org"], note="FYI", attachments=files)
    )
    sent = mail_server.received[0].message
    contents = [part.get_content() for part in sent.iter_parts()]
    assert (sent["Subject"], contents[0][:3], contents[1]) == ("Fwd: Plan", "FYI", b"\x00\x01")
    assert str(contents).count("The plan.") == lines
