"""Takes keys, tokens and passwords out of text before anything else sees it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from agent.secret_patterns import BY_NAME, BY_POSITION

MASK = "[masked]"

_QUOTES = "\\\"'`“”‘’"
_PLACEHOLDER = re.compile(
    r"\[masked\].*|[*x.•]+|<.*>|\[.*\]|\$?\{.*\}|\$\(.*|%\w*%|%\(?\w*\)?s|\$(?-i:[A-Z_]+|[a-z_]+)"
    r"|none|null|nil|true|false|undefined|redacted|string|required|missing|invalid|expired|incorrect|empty"
    r"|wrong|password|[a-z_.]+(?:\(.*\)|\(|\[)|[a-z_]+\.[a-z_.]+[(\[].*"
    r"|(?:process|os|self|this|settings|config|env)\.[a-z_.]+",
    re.IGNORECASE,
)
_PASSWORD_NAME = re.compile(r"pass|pw|密码|密碼|口令", re.IGNORECASE)
_PROSE = re.compile(
    r"[A-Z]?[a-z/' -]+|\d{3}s?|\(.*|https?:.*|[~.]?/[a-z][\w.-]*/[\w./-]*|\d+-\w+|v?\d+(\.\d+)+"
)
_CODE = re.compile(r"[A-Za-z_]+(\.[A-Za-z_]+)+|https?:.*|[~.]?/[a-z][a-z._-]*/[\w./-]*|.*(\(| .* ).*")
# What follows the word in talk about passwords: an algorithm, an encoding or a platform.
_TERM = re.compile(
    r"(?:sha|aes|rsa|utf|argon|pbkdf|oauth|base|fido|ios|android|win(?:dows)?)-?\d{1,4}", re.IGNORECASE
)
_SETTING = re.compile(r"[a-z_]+=\d+")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]{2}|[A-Z]{2}[a-z]")


class Masked(NamedTuple):
    text: str
    kinds: list[str]


def mask_secrets(text: str) -> Masked:
    kinds: dict[str, None] = {}

    def hiding(kind_of: str | Callable[[re.Match[str]], str | None]) -> Callable[[re.Match[str]], str]:
        def hide(match: re.Match[str]) -> str:
            kind = kind_of if isinstance(kind_of, str) else kind_of(match)
            if kind is None or _PLACEHOLDER.fullmatch(_value(match)):
                return match[0]
            kinds[kind] = None
            start, end = match.span("secret")
            return match.string[match.start() : start] + MASK + match.string[end : match.end()]

        return hide

    for kind, pattern in BY_POSITION:
        text = pattern.sub(hiding(kind), text)
    for pattern in BY_NAME:
        text = pattern.sub(hiding(_kind_of_named), text)
    return Masked(text, list(kinds))


def _value(match: re.Match[str]) -> str:
    return match["secret"].rstrip(",;").strip(_QUOTES)


def _kind_of_named(match: re.Match[str]) -> str | None:
    """Tells `password: hunter2` from `password reset`, and `token=9f8e…` from `token expired`."""
    value, sign = _value(match).rstrip(".:!?)"), match.groupdict().get("sign")
    has_digit = any(character.isdigit() for character in value)
    if match["name"] == "PWD" and value.startswith("/"):  # The shell's working directory.
        return None
    if not sign and not match["link"].strip() and (_TERM.fullmatch(value) or _SETTING.fullmatch(value)):
        return None
    if _PASSWORD_NAME.search(match["name"]):
        quoted = match["secret"][0] in _QUOTES
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
        if sign:
            secret = sign != ":" or quoted or ends_line or not _PROSE.fullmatch(value)
        else:
            said = quoted and match["link"].strip()
            secret = bool(said) or not (_PROSE.fullmatch(value) or re.fullmatch(r"[A-Za-z/_.-]+", value))
        return "password" if secret else None
    if has_digit:
        random_enough = len(value) >= (8 if sign else 12)
    else:
        random_enough = len(value) >= 16 and (sign == "=" or len(_CASE_CHANGE.findall(value)) > 2)
    return "token" if random_enough and not _CODE.fullmatch(value) else None
