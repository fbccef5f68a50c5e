"""Whatever a stranger sends can be read, and whatever a draft holds is what leaves."""

import datetime as dt
import email
import email.policy
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from agent.mail.transport import compose, headers, mime
from agent.mail.transport.errors import BadServer
from agent.mail.transport.network import parse_server
from agent.mail.transport.quotes import without_history
from schemas.mail import MAX_ATTACHMENT_BYTES, Attachment, Draft, Mail, MailRef
from schemas.mail_text import bare_address
from tests.support.mail_servers import ME

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def soup(*pieces, size=12):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=size).map("".join)


header_values = soup(
    *(
        "=?utf-8?b?",
        "=?gbk?q?",
        "=?idna?q?",
        "?=",
        "=FF",
        "w6k",
        "<",
        ">",
        "@",
        '"',
        "(",
        ")",
        ",",
        ";",
        ":",
        "\\",
    ),
    *(
        "a@b.example",
        "\n ",
        "; filename*0*=",
        "; filename*=x''%ff",
        "; name*1=",
        "; charset*=",
        "; boundary=b",
    ),
    *("\udcff", "4 Jan 2021 10:00 +9999", "31 Dec 9999 23:59 -2300", "base64", "x-uuencode", "attachment"),
)
kinds = st.sampled_from(
    [
        "text/plain",
        "text/html",
        "text/calendar",
        "message/rfc822",
        "multipart/alternative; boundary=b",
        "x/é",
        "",
    ]
)
names = st.sampled_from([*headers.FIELDS.split(), "Content-Disposition", "Content-Transfer-Encoding"])
bodies = soup(
    *(
        "\n",
        "\n--b\n",
        "\n> ",
        "From: a\nSent: b\n",
        "On 1 Jan 2021, a wrote:",
        "<blockquote>",
        "<a href='",
        "</td>",
    ),
    *("<ol><li value=x>", "<p style='margin:1e999em'>", "&#0;", "<?xml ", "BEGIN:VEVENT\nDTSTART:", "\udcfe"),
    size=20,
)
parts = st.builds(
    lambda kind, options, head, body: (
        f"Content-Type: {kind}{options}\n" + "".join(f"{n}: {v}\n" for n, v in head) + f"\n{body}"
    ),
    kinds,
    st.just("") | header_values,
    st.lists(st.tuples(names, header_values), max_size=5),
    bodies,
)
messages = st.lists(parts, min_size=1, max_size=3).map(lambda found: "\n--b\n".join(found))


@seeded
@given(messages)
@example("From: " + "(" * 5000 + "\n\n")
@example("".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(2000)))
@example("".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(600)))
@example("Content-Type: message/rfc822\n\n" * 2000)
@example("Content-Type: text/html\n\n<p style='margin-top:9999999999em;padding-left:9999999999em'>x")
def test_any_message_can_be_read_and_forwarded(source):
    message = mime.parse(source.encode("utf-8", "surrogateescape"))
    fields = headers.summary_fields(message, dt.datetime.now(dt.UTC))
    body = mime.body_text(message)
    ref = MailRef(folder="INBOX", uidvalidity=1, uid=1)
    mail = Mail(ref=ref, body=body, attachments=tuple(mime.attachment_list(message)), **fields)
    assert len(body) < 100 * len(source)
    assert Mail.model_validate_json(mail.model_dump_json()) == mail
    assert set(without_history(body, mail.subject, is_reply=True).split()) <= set(body.split())
    assert compose.to_bytes(
        compose.forward(ME, mail, to=[ME], attachments=mime.attachments(message))
    ).isascii()


tricky = soup(
    "\r\nBcc: x@evil.example",
    "=?utf-8?q?a=0D=0ABcc:_x@evil.example?=",
    "\u202e",
    '"',
    "\\",
    ",",
    "é",
    "x" * 90,
    " ",
    size=4,
)


@seeded
@given(subject=tricky, name=tricky, filename=tricky, body=tricky)
def test_what_leaves_is_what_the_draft_shows(subject, name, filename, body):
    try:
        files = [Attachment(filename=filename, content=b"x")]
        draft = compose.new(
            ME, to=["a@example.org"], subject=subject, sender_name=name, body=body, attachments=files
        )
    except ValidationError:
        return
    raw = compose.to_bytes(draft)
    sent = email.message_from_bytes(raw, policy=email.policy.default)
    assert sent.keys() == [
        "From",
        "To",
        *["Subject"] * bool(draft.subject),
        "Date",
        "Message-ID",
        "MIME-Version",
        "Content-Type",
    ]
    assert (sent["Subject"] or "") == draft.subject
    assert [sender.addr_spec for sender in sent["From"].addresses] == [ME]
    assert sent.get_body().get_content().replace("\r\n", "\n").rstrip("\n") == draft.body.rstrip("\n")
    assert next(mime.attachment_list(mime.parse(raw))).filename == draft.attachments[0].filename
    assert max(map(len, raw.split(b"\r\n"))) <= 998
    assert Draft.model_validate_json(draft.model_dump_json()) == draft


@seeded
@given(soup("a", "@", "b.example", "<", ">", '"', ",", ".", " ", "é", "\u200b", "a@b.example", size=6))
def test_an_accepted_address_is_exactly_one_address(text):
    try:
        address = bare_address(text)
    except ValueError:
        return
    assert [contact.address for contact in headers.contacts(mime.parse(f"To: {address}".encode()), "To")] == [
        address
    ]
    assert bare_address(address) == address


@seeded
@given(soup("[", "]", ":", "::1", "993", "a.example", "://", "%", "@", size=6))
def test_any_server_text_is_read_or_explained(text):
    with suppress(BadServer):
        server = parse_server(text, "imap")
        assert parse_server(str(server), "imap") == server


@pytest.mark.parametrize(
    "fields",
    [
        {"to": []},
        {"to": ["a@x.example, b@evil.example"]},
        {"to": ["b@evil.example, A <a@x.example>"]},
        {"to": ["a@x.example\r\nBcc: b@evil.example"]},
        {"to": ["a\u202e@x.example"]},
        {"to": ["a@x\u200b.example"]},
        {"to": ["a\u3164@x.example"]},
        {"to": ["b%evil.example@x.example"]},
        {"to": [f"a{number}@x.example" for number in range(101)]},
        {"subject": "a\nBcc: b@evil.example"},
        {"in_reply_to": "<a@b>\n"},
        {"body": "x" * 40_001},
        {"attachments": [{"filename": "a", "content": bytes(MAX_ATTACHMENT_BYTES + 1)}]},
    ],
)
def test_a_draft_that_could_mislead_is_refused(fields):
    with pytest.raises(ValidationError):
        compose.new(ME, **{"to": [ME]} | fields)


def test_a_draft_shows_what_its_input_hid():
    draft = compose.new(
        ME, to=['"boss@x.example" <b@\u0430pple.example>'], body="Hi\U000e0041\u202e 👩\u200d💻"
    )
    assert (draft.to, draft.body) == (("b@xn--pple-43d.example",), "Hi 👩\u200d💻")
