"""Mail as careless programs write it."""

import pytest

from agent.mail.transport import headers, mime
from agent.mail.transport.quotes import without_history

CHINESE = "你好，明天下午开会讨论项目进度。"


def body_of(content_type, data):
    return mime.body_text(mime.parse(f"Content-Type: {content_type}\n\n".encode() + data))


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("us-ascii", "utf-8", "café déjà"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("", "latin1", "Grüße aus München"),
        ("", "gbk", CHINESE),
        ("gb2312", "gb18030", CHINESE + "😀"),
        ("cp932", "cp932", "①こんにちは"),
        ("iso-2022-jp", "iso2022_jp_ext", "ｱｲｳこん"),
    ],
)
def test_a_missing_or_narrow_charset_label_loses_no_letter(label, codec, text):
    assert body_of(f'text/plain; charset="{label}"', text.encode(codec)) == text


def test_a_header_in_a_legacy_charset_is_read():
    assert headers.raw(mime.parse(f"Subject: {CHINESE}\n\n".encode("gbk")), "Subject") == CHINESE


@pytest.mark.parametrize(
    ("header", "contacts"),
    [
        ("Doe, John <j@x.example>; b@x.example", ["Doe, John <j@x.example>", "b@x.example"]),
        ("=?utf-8?q?M=C3=BCller,_Hans?= <h@x.example>", ["Müller, Hans <h@x.example>"]),
        ("[Bot] Builds <ci@x.example>", ["[Bot] Builds <ci@x.example>"]),
        ("boss@x.example <m@evil.example>", ["boss@x.example <m@evil.example>"]),
        ('"A, B <a@x.example>" <m@evil.example>', ["A, B <a@x.example> <m@evil.example>"]),
        ("Team: a@x.example, B <b@x.example>;", ["a@x.example", "B <b@x.example>"]),
    ],
)
def test_a_name_is_never_split_or_taken_for_the_address(header, contacts):
    assert list(map(str, headers.contacts(mime.parse(f"To: {header}\n\n".encode()), "To"))) == contacts


@pytest.mark.parametrize(
    ("content_type", "source", "text"),
    [
        ("text/plain charset=utf-8", "Hello", "Hello"),
        ("text/plain\nContent-Transfer-Encoding: Quoted-Printable;", "caf=C3=A9", "café"),
        ("text/plain\nContent-Disposition: inline; filename=msg.txt", "Hello", "Hello"),
        ("text/html", "<html><body>One</body></html><p>Two", "One\n\nTwo"),
        ("text/plain; format=flowed", "One \r\ntwo\r\n-- \r\nJane", "One two\n-- \nJane"),
        (
            "text/plain; format=flowed; delsp=yes",
            "https://exa \nmple.org\n> a \n> b",
            "https://example.org\n> a \n> b",
        ),
        (
            "text/calendar",
            "METHOD:CANCEL\nBEGIN:VEVENT\nbroken\nDTSTART;VALUE=DATE:20270105\nBEGIN:VALARM\nSUMMARY:Ring",
            "This event is cancelled.\nStarts: 2027-01-05",
        ),
    ],
)
def test_sloppy_or_wrapped_text_is_read_whole(content_type, source, text):
    assert body_of(content_type, source.encode()) == text


@pytest.mark.parametrize("piece", ["From: a\n", "> a\nb\n"])
def test_endless_history_is_kept_rather_than_picked_apart(piece):
    body = (piece * 30_000).strip()
    assert without_history(body, "Re: a", is_reply=True) == body
