import pytest

from agent.mail.credentials import holds_password

PASSWORDS = [
    "me@example.com, hunter2",
    "me@example.com swordfish",
    "me@example.com:P@ssw0rd!",
    "me@example.com\nabcd efgh ijkl mnop",
    "me@example.com / s3cret imap.example.com:993 smtp.example.com:465",
    "email: me@example.com password: swordfish",
    "my address is me@example.com and my password is swordfish",
    "please log me in with me@example.com, Tr0ub4dor thanks",
    "sign in as me@example.com password swordfish",
    "邮箱 me@qq.com 授权码 qwhzkdlmnbvcxzas",
    "me@163.com，密码是abc12345",
    "me@example.com, correct-horse-battery-staple",
    "me@example.com, s3cret.pw",
    "me@example.com, pässwort123",
    "me@example.com — swordfish",
    "me@example.com, “swordfish”",
    "my password is: swordfish",
    "Password - swordfish",
    "the password for my gmail is Tr0ub4dor",
    "my email is me@example.com, the password's swordfish",
    "Email: me@example.com\nPasswort: swordfish",
    "login me@example.com swordfish",
]
WHILE_SIGNED_OUT = [
    "here you go: me@example.com, swordfish",
    "it's me@example.com and swordfish",
    "me@example.com, swordfish. Check my inbox",
    "me@example.com, swordfish\nthanks!",
    "hunter2 me@example.com",
    "password swordfish",
    "use this one: xkqz vbnm wrtp lkjh",
    "here it is Tr0ub4dor&3",
]
ORDINARY = [
    "email bob@example.com about lunch",
    "write to bob@example.com tomorrow",
    "bob@example.com, please",
    "bob@example.com, kim@example.org",
    "bob@example.com",
    "find the password reset mail",
    "my password is expired",
    "send bob@example.com report2026.pdf",
    "tell bob@example.com that next week will work",
    "tell bob@example.com 3pm works",
    "给 li@example.com 发邮件说周三开会",
    "summarise",
    "show last week mail",
    "find mail from bob@example.com 2026-12-01",
    "email bob@example.com",
    "ok summarise",
    "hi :slightly_smiling_face:",
    "hello @gatepost",
    "Überprüfen",
    "forward the boarding pass to kim@example.org",
]


@pytest.mark.parametrize("known", [None, "another-secret"])
@pytest.mark.parametrize("text", PASSWORDS)
def test_a_typed_password_is_recognised(text, known):
    assert holds_password(text, known=known)


@pytest.mark.parametrize("known", [None, "pw"])
@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_request_is_not(text, known):
    assert not holds_password(text, known=known)


@pytest.mark.parametrize("text", WHILE_SIGNED_OUT)
def test_less_is_enough_from_someone_who_has_yet_to_sign_in(text):
    assert holds_password(text, known=None)


def test_the_stored_password_is_recognised_however_it_is_spaced():
    assert holds_password("is abcdefghijklmnop right?", known="abcd efgh ijkl mnop")
