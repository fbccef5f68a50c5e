import pytest

from agent.mail.transport import headers, mime
from agent.mail.transport.html import html_to_text
from agent.mail.transport.quotes import without_history
from tests.support.mail_servers import raw_mail

WROTE = "On Mon, 4 Jan 2021 at 10:00, Jane <jane@example.org> wrote:"
OUTLOOK = "From: Jane\nSent: Monday, 4 January 2021 10:00\nTo: Me\nSubject: Plan\n\nThe old text"


@pytest.mark.parametrize(
    "body",
    [
        f"Yes\n\n{WROTE}\n> Coffee?\n\n> > Older",
        f"{WROTE}\n> Coffee?\n\nYes",
        "Yes\n\nOn Mon, 4 Jan 2021 at 10:00, Jane Okafor <jane@example.org>\nwrote:\n> Coffee?",
        "Yes\n\n在 2021-01-04 10:00，李伟 写道：\n> 咖啡？",
        f"Yes\n\n________________________________\n{OUTLOOK}",
        f"Yes\n\n{OUTLOOK}\n\n{WROTE}\n> See below",
        "Yes\n\n------------------ 原始邮件 ------------------\n发件人: 李伟\n发送时间: 2021年1月4日\n\n旧的",
    ],
)
def test_quoted_history_is_set_aside(body):
    assert without_history(body, "Re: Plan", is_reply=True) == "Yes"


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Re: Plan", f"{WROTE}\n> Tuesday?\nNo.\n> Wednesday?\nYes."),
        ("Re: Plan", f"My answers are inline.\n\n{OUTLOOK}"),
        ("Re: Plan", f"Answers below.\n\n{WROTE}\n> Tuesday? NO"),
        ("Re: Plan", "It fails:\n> npm run build\nError: no such script"),
        ("Re: Plan", "On Monday the auditor wrote:\nPlease send the ledger."),
        ("Re: Plan", "As agreed on 4 Jan 2021 at 10:00, run this:\n> make clean\nThen retry."),
        ("Re: Plan", OUTLOOK),
        ("FW: Plan", f"FYI\n\n{OUTLOOK}"),
        ("Look", f"FYI\n\n---------- Forwarded message ---------\n{OUTLOOK}"),
        ("Re: Look", "FYI\n\n> Begin forwarded message:\n>\n> From: Jane\n> The old text"),
        ("Look", "FYI\n\nBegin forwarded message:\n\n> From: Jane\n> Date: Monday\n> The old text"),
        ("Bug", "I get this:\n>>> 1 / 0"),
        ("Your trip", "Booked.\n\nFrom: Paris\nTo: Rome\nDate: 4 January\n\nSeat 12A"),
    ],
)
def test_answers_and_forwarded_text_are_never_lost(subject, body):
    assert without_history(body, subject, is_reply=False) == body


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            '<a href="https://evil.example/x">https://bank.example</a>',
            "https://bank.example <https://evil.example/x>",
        ),
        ('<a href="https://a.example/">https://a.example</a>', "https://a.example"),
        ("<style>p{}</style><p>Shown<span style='display:none'>Hidden</span>", "Shown"),
        ("<table><tr><td>Total</td><td>5</td></tr><tr><td>Due</td></tr></table>", "Total 5\nDue"),
        ("Yes<blockquote>Old<blockquote>Older</blockquote></blockquote>Bye", "Yes\n> Old\n> > Older\nBye"),
        ("<ul><li>One<li>Two</ul><ol><li>First</ol>", "* One\n* Two\n1. First"),
        ("<!-- nothing -->", ""),
        ('<meta charset="gbk"><p>你好', "你好"),
        ("<font>" * 400 + "Deep", "Deep"),
        ("<div>" * 1500 + "Deeper", "Deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_html_reads_as_it_looks_with_real_link_targets(html, text):
    assert "\n".join(line.strip() for line in html_to_text(html).strip().split("\n")) == text


def test_an_invitation_says_when_and_where():
    calendar = (
        "BEGIN:VCALENDAR\nBEGIN:VTIMEZONE\nDTSTART:16010101T020000\nEND:VTIMEZONE\nBEGIN:VEVENT\n"
        "DTSTART;TZID=Europe/Paris:20270105T093000\nSUMMARY:Plan\\, \n again\nLOCATION:Room 4\nEND:VEVENT\n"
    )
    text = mime.body_text(mime.parse(f"Content-Type: text/calendar\n\n{calendar}".encode()))
    assert text == "Event: Plan, again\nStarts: 2027-01-05 09:30 Europe/Paris\nWhere: Room 4"


@pytest.mark.parametrize(
    ("extra", "kind"),
    [
        ({"Auto_Submitted": "no"}, None),
        ({"Auto_Submitted": "auto-replied"}, "automatic"),
        ({"From": "no-reply@example.org"}, "automatic"),
        ({"List_Unsubscribe": "<mailto:u@example.org>"}, "newsletter"),
        ({"List_Id": "<support.example.com>", "List_Post": "<mailto:support@example.com>"}, None),
    ],
)
def test_robots_are_told_from_people(extra, kind):
    assert headers.summary_fields(mime.parse(raw_mail(**extra)), None)["automatic"] == kind


def test_a_character_split_between_encoded_words_is_whole():
    assert headers.text("a =?utf-8?q?=E4=BD?= =?UTF-8?q?=A0?= ü =?bad?b?!?=").startswith("a 你 ü")


@pytest.mark.parametrize(
    ("encoding", "payload"),
    [("8bit", "你好".encode("gbk")), ("base64", b"xOO6ww"), ("quoted-printable", b"=C4=E3=BA=C3")],
)
def test_a_legacy_charset_is_read_in_any_transfer_encoding(encoding, payload):
    head = f"Content-Type: text/plain; charset=X-GBK\nContent-Transfer-Encoding: {encoding} \n\n"
    assert mime.body_text(mime.parse(head.encode() + payload)) == "你好"
