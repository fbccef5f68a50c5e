"""Takes keys, tokens and passwords out of text before anything else sees it."""

import re
from typing import NamedTuple

MASK = "[masked]"

_NAME = r"(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|account|private|secret|signing)[ _-]?key)"
_VALUE = r"""(?P<secret>"[^"\n]{4,200}"|'[^'\n]{4,200}'|`[^`\n]{4,200}`|[!#-&(-_a-~]{4,})"""

# Every repeat is bounded, or follows a fixed prefix, so that time stays linear in the text.
_KNOWN_SHAPES = {
    "private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
    "Slack token": r"(?:xox[a-z]|xapp)[-.][\w.-]{10,}",
    "webhook": r"(?<=hooks\.slack\.com/)(?:services|workflows)/[\w/]{20,}",
    "AWS key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
    "API key": (
        r"\b(?:sk-(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}|AIza[\w-]{30,}"
        r"|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|glpat-[\w-]{16,}|(?:npm|hf|lin_api|shpat)_[A-Za-z0-9]{30,}"
        r"|pypi-Ag[\w-]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}|LTAI[A-Za-z0-9]{12,}|ATATT[\w=-]{30,}|hvs\.[\w-]{20,})"
    ),
    "JWT": r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
}
_BY_POSITION = [
    ("password", r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{1,200})@"),
    (
        "password",
        r"(?:\bcurl\b[^\n]{0,200}? (?:-u|--user) ?[^\s:]{1,100}:|\bmysql\b[^\n]{0,200}? -p)" + _VALUE,
    ),
    ("token", r"(?i:authorization[\"']?[:=] ?[\"']?(?:bearer|basic|token) )(?P<secret>[\w.~+/=-]{8,})"),
    ("token", r"(?i:\bbearer )(?P<secret>(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,})"),
    ("token", r"(?i:[?&](?:sig|signature|x-amz-signature|key|auth)=)(?P<secret>[\w%.+/=-]{16,})"),
    ("token", r"(?i:\bcookie: ?)(?P<secret>[\w.-]{1,60}=[^\n\"']{12,})"),
]
_SIGN = r"""["']?[ \t]{0,3}(?P<sign>[:=：]>?)[ \t]{0,3}"""
_ASSIGNED = rf"(?i:{_NAME}|\bpw|_pass){_SIGN}{_VALUE}"
_SPOKEN = (
    rf"(?:(?i:{_NAME}|\bpw)(?: for \S{{1,40}})?(?: is| was)?:? "
    rf"|(?:密码|密碼|口令|密钥|秘钥|令牌|授权码|(?i:{_NAME}))(?:是|为|為)?[:：= ]{{0,2}}(?<![A-Za-z])){_VALUE}"
)
_PATTERNS = [
    (kind, re.compile(pattern, re.ASCII))
    for kind, pattern in [*((k, f"(?P<secret>{p})") for k, p in _KNOWN_SHAPES.items()), *_BY_POSITION]
]
_NAMED = [re.compile(pattern, re.ASCII) for pattern in (_ASSIGNED, _SPOKEN)]
_PLACEHOLDER = re.compile(
    r"\[masked\].*|[*x.•]+|[<{$%\[].*[>}%\]]|\$[A-Z_]+|none|null|nil|true|false|undefined|redacted|string"
    r"|required|missing|invalid|expired|incorrect|empty|wrong|[a-z_.]+\(.*",
    re.IGNORECASE,
)
_PASSWORD_NAME = re.compile(r"pass|pw|密码|密碼|口令", re.IGNORECASE)


class Masked(NamedTuple):
    text: str
    kinds: list[str]


def mask_secrets(text: str) -> Masked:
    kinds: dict[str, None] = {}

    def hide(match: re.Match[str], kind: str | None) -> str:
        if kind is None or _PLACEHOLDER.fullmatch(match["secret"].strip("\"'`,;")):
            return match[0]
        kinds[kind] = None
        start, end = match.span("secret")
        return match.string[match.start() : start] + MASK + match.string[end : match.end()]

    for kind, pattern in _PATTERNS:
        text = pattern.sub(lambda match, kind=kind: hide(match, kind), text)  # type: ignore[misc]
    for pattern in _NAMED:
        text = pattern.sub(lambda match: hide(match, _kind_of_named(match)), text)
    return Masked(text, list(kinds))


def _kind_of_named(match: re.Match[str]) -> str | None:
    """Tells `password: hunter2` from `password reset`, and `token=9f8e…` from `token expired`."""
    value = match["secret"].rstrip(".,;:!?)")
    sign = match.groupdict().get("sign")
    has_digit = any(character.isdigit() for character in value)
    if _PASSWORD_NAME.search(match.string, match.start(), match.start("secret")):
        is_word = re.fullmatch(r"[\"'`]?[A-Z]?[a-z/ -]+[\"'`]?|\d{3}s?|\(.*|https?:.*", value)
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n") or value[-1:] in "\"'`"
        secret = not is_word or sign == "=" or (sign and ends_line)
        return "password" if secret and (sign or has_digit or not value.isalpha()) else None
    is_code = re.fullmatch(r"[A-Za-z_]+(\.[A-Za-z_]+)+|https?:.*|[~.]?/[\w./-]*", value)
    random_enough = len(value) >= (8 if sign else 12) if has_digit else sign == "=" and len(value) >= 16
    return "token" if random_enough and not is_code else None
