"""Recognises a password that was typed into the chat, so that it can be dropped unread."""

import re

from agent.secrets import MASK, mask_secrets

_ADDRESS = r"[A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,8}(?![A-Za-z0-9-])"
_NAME = (
    r"(?:\b(?:app[ -]?)?(?:pass(?:wor[dt]|code|phrase|wd)?|pwd?|contraseña|mot de passe|senha|пароль)\b"
    r"|密码|密碼|授权码|授權碼|口令|パスワード|비밀번호)"
)
_WHOSE = r"(?: (?:for|of|to)(?: \S{1,100}){1,3}?(?= is\b|:))?"
_IS = r"(?P<verb>(?: is|['’]s)\b:?| ?[:：=是为]| [-–—](?= ))?"
_GROUPS = r"[a-z]{4}(?: [a-z]{4}){3}"  # As Google shows an app password.
_VALUE = rf"(?P<value>{_GROUPS}|[!-~¡-ɏ“”‘’]{{4,200}})"
_GAP = r"[\s,，;；:：/|、*`\"'=→–—-]{1,12}"
_LEAD_IN = (
    r"\A\W{0,3}(?:(?:hi|hello|hey|ok(?:ay)?|sure|yes|here|you|go|it|is|are|this|one|my|use|try|me|with|as"
    r"|log ?in|sign ?in|address|account|credentials)(?:['’]s)?[,.:!]{0,3}\s{1,3}){0,6}"
)
_SERVERS = r"(?:[\s,]+(?:imap|smtp)?:? ?[\w-]+(?:\.[\w-]+)+(?::\d+)?){0,2}"
_END = r"[\s.。!]*\Z"

_BARE_PAIR = re.compile(
    rf"\A\W{{0,3}}(?:(?:e-?mail|address|user(?:name)?|邮箱|账号)[:：] ?)?"
    rf"{_ADDRESS}{_GAP}{_VALUE}{_SERVERS}{_END}",
    re.I,
)
_PAIR = re.compile(rf"{_ADDRESS}{_GAP}(?:(?:and|with) )?{_VALUE}", re.I)
_OFFERED_PAIR = re.compile(rf"{_LEAD_IN}{_ADDRESS}{_GAP}(?:and )?{_VALUE}(?:{_END}|(?<=[.!,])\s| *\n)", re.I)
_NAMED = re.compile(rf"{_NAME}{_WHOSE}{_IS}\s{{0,3}}{_VALUE}(?P<last>{_END})?", re.I)
_ALONE = re.compile(rf"{_LEAD_IN}{_VALUE}(?:{_GAP}{_ADDRESS})?\s*\Z", re.I)
_SIGNING_IN = re.compile(
    r"\b(?:log ?(?:me )?in|sign ?(?:me )?in|credentials?|authenticate)\b|登录|登入", re.I
)
_WORD = re.compile(r"[A-Za-zÀ-ɏ][a-zß-ɏ'’]*(-[a-z]+)?")
_EMOJI_OR_MENTION = re.compile(r"(?::[a-z0-9_+-]+:)+|@[A-Za-z]+|@[UW][A-Z0-9]+")
_NOT_A_SECRET = re.compile(
    rf"{_ADDRESS}.*|https?:.*|[\w-]+\.(?:pdf|docx?|xlsx?|pptx?|csv|txt|png|jpe?g|zip)|[\d:.]+[ap]m"
    r"|\d{4}-\d\d-\d\d"
    r"|please|thanks|instead|only|again|also|today"
    r"|tomorrow|reset|change|changed|expired|expiring|wrong|incorrect|invalid|required|policy|manager|safe",
    re.I,
)


def holds_password(text: str, *, known: str | None) -> bool:
    """`known` is the secret that the person is signed in with, if they are."""
    if known and without_secret(text, known) != text:
        return True
    if "password" in mask_secrets(text).kinds:
        return True
    if (bare := _BARE_PAIR.match(text)) and _could_be(bare):
        return True
    signing_in = known is None or bool(_SIGNING_IN.search(text))
    if signing_in and (offered := _OFFERED_PAIR.match(text)) and _could_be(offered):
        return True
    for named in filter(_could_be, _NAMED.finditer(text)):
        stated = named["verb"] and (signing_in or named["last"] is not None)
        signs = [signing_in, _looks_random(named), _ends_a_pair(named), _is_all(named)]
        if stated or sum(signs) >= 2:
            return True
    candidates = [*_PAIR.finditer(text), *_ALONE.finditer(text)] if signing_in else []
    return any(_could_be(found) and _looks_random(found) for found in candidates)


def without_secret(text: str, secret: str) -> str:
    """With or without the spaces that providers show in it. A short one counts only as a whole word."""
    pattern = " ?".join(map(re.escape, secret.replace(" ", "")))
    return re.sub(pattern if len(secret) >= 10 else rf"(?<!\w){pattern}(?!\w)", MASK, text)


def _value(found: re.Match[str]) -> str:
    return found["value"].strip(".,;:!?\"'`*()“”‘’")


def _could_be(found: re.Match[str]) -> bool:
    return not (_NOT_A_SECRET.fullmatch(_value(found)) or _EMOJI_OR_MENTION.fullmatch(found["value"]))


def _ends_a_pair(named: re.Match[str]) -> bool:
    return named["last"] is not None and bool(re.search(_ADDRESS, named.string[: named.start()]))


def _is_all(named: re.Match[str]) -> bool:
    return named.start() == 0 and named["last"] is not None


def _looks_random(found: re.Match[str]) -> bool:
    value = _value(found)
    if " " in value:  # Four short words are a sentence, if they can be pronounced.
        return any(
            re.search(r"^[^aeiouy]{3}|[^aeiouy]{4}|q[^u]|[jz][^aeiouyz]|x[^aeiouyt]", word)
            for word in value.lower().split()
        )
    return len(value) >= 15 or (len(value) >= 6 and not _WORD.fullmatch(value))
