import datetime as dt
import random

import pytest

from agent.mail.transport.errors import BadServer, MailNotFound
from schemas.mail import MailRef, SearchQuery
from tests.support.imap_proxy import imap_proxy
from tests.support.mail_servers import ME, raw_mail


def subjects(mails):
    return [mail.subject for mail in mails]


async def test_the_newest_come_first(box, deliver):
    deliver(*(raw_mail(f"n{number}") for number in range(30)), seen=False)
    deliver(raw_mail("read"), seen=True)
    assert subjects(await box.newest(3)) == ["read", "n29", "n28"]
    assert subjects(await box.newest(2, unread_only=True)) == ["n29", "n28"]
    assert len(await box.newest(100)) == 31


async def test_mail_marked_deleted_is_passed_over(box, deliver, mail_server):
    deliver(*(raw_mail(f"n{number}") for number in range(9)))
    with mail_server.client(ME) as client:
        client.select_folder("INBOX")
        client.delete_messages(sorted(client.search())[2:])
    assert subjects(await box.newest(2)) == ["n1", "n0"]


async def test_reading_leaves_mail_unread(box, deliver, mail_server):
    deliver(raw_mail(body="Some text", files=[("a.bin", b"\x00\xff")]))
    [summary] = await box.newest()
    assert (await box.read(MailRef.from_key(summary.ref.key))).body == "Some text"
    assert [(file.filename, file.content) for file in await box.attachments(summary.ref)] == [
        ("a.bin", b"\x00\xff")
    ]
    assert await box.previews([summary.ref], chars=4) == {summary.ref: "Some"}
    await box.thread(summary.ref)
    assert len(mail_server.messages(ME, only_unread=True)) == 1


async def test_attachments_are_not_downloaded_to_list_or_read(transport, login, deliver, mail_server):
    content = random.Random(0).randbytes(2_000_000)
    deliver(raw_mail(body="Voilà le plan.", files=[("计划.pdf", content)]))
    async with imap_proxy(mail_server, login) as proxy:
        box = transport.mailbox(proxy.login)
        mail = await box.read((await box.newest())[0].ref)
        assert proxy.bytes_down < 10_000
    assert (mail.body, mail.truncated) == ("Voilà le plan.", False)
    [attachment] = mail.attachments
    assert (attachment.filename, attachment.size) == ("计划.pdf", pytest.approx(len(content), rel=0.01))
    assert (await transport.mailbox(login).attachments(mail.ref))[0].content == content


async def test_a_very_long_text_is_cut_and_says_so(box, deliver):
    deliver(raw_mail(body="A line of the log.\n" * 50_000))
    mail = await box.read((await box.newest())[0].ref)
    assert mail.truncated
    assert mail.body.startswith("A line of the log.\nA line")


@pytest.fixture
def filled(deliver):
    deliver(
        raw_mail("Coffee (Tuesday)?", "flat white", Date="Mon, 04 Jan 2021 10:00:00 +0000"),
        raw_mail(
            "项目评审", "下周三开会", From="李伟 <li@example.cn>", Date="Tue, 05 Jan 2021 10:00:00 +0000"
        ),
    )
    invoice = raw_mail("Invoice", "white paper", Cc="cfo@example.net", Date="Wed, 06 Jan 2021 10:00:00 +0000")
    deliver(invoice, folder="客户 2021", seen=True)
    deliver(raw_mail("Binned", "white"), folder="Trash")


async def test_search_finds_by_every_field(box, filled):
    coffee = "Coffee (Tuesday)?"
    cases = [
        ({"words": "white"}, ["Invoice", coffee]),
        ({"words": "white flat"}, [coffee]),
        ({"words": '"white flat"'}, []),
        ({"words": "white", "limit": 1}, ["Invoice"]),
        ({"words": "周三"}, ["项目评审"]),
        ({"subject": "评审"}, ["项目评审"]),
        ({"subject": "(tuesday)?"}, [coffee]),
        ({"sender": "李伟"}, ["项目评审"]),
        ({"sender": "Jane <jane@example.org>", "unread": True}, [coffee]),
        ({"recipient": "cfo@"}, ["Invoice"]),
        ({"unread": False}, ["Invoice"]),
        ({"since": dt.date(2021, 1, 5), "before": dt.date(2021, 1, 6)}, ["项目评审"]),
        ({"folder": "客户 2021"}, ["Invoice"]),
        ({"folder": "trash"}, ["Binned"]),
    ]
    assert [(query, subjects(await box.search(SearchQuery(**query)))) for query, _ in cases] == cases


@pytest.mark.parametrize("text", ['" ALL', ")", "{99}", "zz\\", "*", "x) OR (ALL", '"'])
async def test_search_text_is_never_syntax(box, deliver, text):
    deliver(raw_mail("Hi"))
    assert await box.search(SearchQuery(subject=text)) == []


async def test_a_server_that_searches_only_ascii_still_finds_headers(transport, login, filled, mail_server):
    async with imap_proxy(mail_server, login) as proxy:
        proxy.intercept = lambda line: (
            b"NO [BADCHARSET (US-ASCII)] Unsupported" if b"CHARSET" in line else None
        )
        box = transport.mailbox(proxy.login)
        assert subjects(await box.search(SearchQuery(subject="评审", sender="李"))) == ["项目评审"]
        with pytest.raises(BadServer, match="ASCII"):
            await box.search(SearchQuery(words="周三"))


async def test_folders_have_roles_and_a_missing_one_lists_the_rest(transport, mail_server):
    box = transport.mailbox(mail_server.add_user("b@example.com", "pw", folders=("Sent Messages", "2021")))
    roles = [(folder.name, folder.role) for folder in await box.folders()]
    assert roles == [("INBOX", "inbox"), ("Sent Messages", "sent"), ("2021", None)]
    assert await box.newest(folder="Sent") == []
    with pytest.raises(MailNotFound, match="INBOX, Sent Messages, 2021"):
        await box.newest(folder="Nope")


async def test_a_thread_spans_folders_and_needs_no_references(box, deliver):
    def mail(number, **headers):
        return raw_mail(
            f"t{number}", Message_ID=f"<{number}@t>", Date=f"0{number} Jan 2021 10:00 +0000", **headers
        )

    deliver(mail(1), folder="Archive")
    deliver(mail(2, In_Reply_To="<1@t>", References="<1@t>"), folder="Sent")
    deliver(mail(3, In_Reply_To="<2@t>"), mail(5), mail(4, In_Reply_To="<3@t>"))
    ref = (await box.find("<4@t>")).ref
    assert subjects(await box.thread(ref)) == ["t1", "t2", "t3", "t4"]
    assert subjects(await box.thread((await box.find("<1@t>")).ref, limit=2)) == ["t3", "t4"]
    assert await box.find("<9@t>") is None


async def test_only_an_exact_address_counts_as_written_to(box, deliver):
    deliver(raw_mail(To="JimBob@x.example", Cc="ann@x.example", Bcc="eve@x.example"), folder="Sent")
    deliver(raw_mail(To="zed@x.example"))
    asked = [f"{name}@x.example" for name in ("bob", "jimbob", "eve", "Ann", "zed")]
    assert await box.never_written_to(asked) == ["bob@x.example", "zed@x.example"]


async def test_a_reference_never_opens_another_mail(box, deliver, mail_server):
    deliver(raw_mail())
    [mail] = await box.newest()
    for wrong in ({"uidvalidity": mail.ref.uidvalidity + 1}, {"uid": 99_999}, {"folder": "Gone"}):
        for action in (box.read, box.archive):
            with pytest.raises(MailNotFound):
                await action(mail.ref.model_copy(update=wrong))
    assert len(mail_server.messages(ME)) == 1


@pytest.mark.parametrize("missing", [[], [b" MOVE"], [b" MOVE", b" UIDPLUS", b"COPYUID"]])
async def test_archiving_can_be_undone(transport, mail_server, missing):
    login = mail_server.add_user(ME, "pw", folders=())
    mail_server.deliver(ME, raw_mail("stays"), raw_mail("goes"))
    async with imap_proxy(mail_server, login) as proxy:
        proxy.hidden_words = missing
        box = transport.mailbox(proxy.login)
        before = (await box.newest())[0].ref
        archived = await box.archive(before)
        assert (archived.folder, subjects(await box.newest())) == ("Archive", ["stays"])
        back = await box.read(await box.unarchive(archived))
        assert (back.subject, back.unread, back.ref.folder) == ("goes", True, "INBOX")
        assert await box.newest(folder="Archive") == []


async def test_one_mail_the_server_cannot_fetch_hides_no_other(transport, login, deliver, mail_server, box):
    deliver(raw_mail("a"), raw_mail("b"), raw_mail("c"))
    broken = str((await box.newest())[1].ref.uid).encode()

    def fail(line):
        words = line.split()
        return (
            b"NO Corrupt"
            if b"BODY" in line and b"FETCH" in words and broken in words[3].split(b",")
            else None
        )

    async with imap_proxy(mail_server, login) as proxy:
        proxy.intercept = fail
        assert subjects(await transport.mailbox(proxy.login).newest()) == ["c", "", "a"]


async def test_the_demo_inbox_tells_people_from_newsletters(box, mail_server):
    mail_server.fill_demo_inbox(ME)
    mails = await box.newest()
    assert mails[0].subject == "Coffee next week?"
    assert [mail.automatic for mail in mails] == [None, None, None, None, "newsletter"]
    assert await box.never_written_to([mails[0].sender.address]) == []
