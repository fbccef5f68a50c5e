"""A person's own words, apart from the markup, forms and machine output around them."""

import re
import unicodedata

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<details>.*?(?:</details>|\Z)", re.DOTALL)
_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\s]{0,400}\)|<img [^>]{0,400}>")
_HOST = re.compile(r"https?://[\w.:-]*")
_LINK = re.compile(r"https?://[!-~]+")
_TAG = re.compile(r"</?(?:b|i|p|br|em|strong|summary|code|pre)\s?/?>|\*\*|^#+ ", re.MULTILINE)
_CHECKBOX = re.compile(r"^[ \t]*[-*] \[[ xX]\].*$", re.MULTILINE)
CODE = re.compile(
    r"(?:```|\{code[^}\n]{0,40}\}|\{noformat\})(.*?)(?:```|\{code\}|\{noformat\}|\Z)", re.DOTALL
)
MACHINE_LINE = re.compile(
    r"\s*(?:```|\{code|\{noformat|Traceback \(|Caused by:|panic:|goroutine \d|npm ERR!"
    r"|File \".{1,300}\", line \d|at \S{1,300}(?: ?\(|:\d)|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:"
    r"|\[?(?:ERROR|WARN|FATAL)\b|\{\s*\"|(?:Uncaught )?[\w.$]{1,200}(?:Error|Exception)(?::|$))"
)
# Below the title: a template's headings, its empty answers, and its list of versions.
_FORM_LINE = re.compile(
    r"\n(?:#+ .{1,60}|\*\*.{1,80}\*\*:?|_No response_"
    r"|.{0,30}\b(?:version|os|platform|compiler|commit|modes)\b[^:=\n]{0,20}(?::|=>).{0,120})(?=\n|\Z)",
    re.IGNORECASE,
)
_ALL_CLEAR = re.compile(
    r"(?::\w+:|\W){0,8}(?:(?i:(?:alert |incident )?(?:resolved|recovered|cleared)(?::\d+)?|monitor is up)|OK"
    r"|(?:告警|故障)?已?(?:恢复|解决|解除)(?:通知|公告)?)\*?\s*(?:[\]】:：|]|[-–—] )"
)
_RELAPSE = re.compile(r"\b(?:again|still|but)\b|[又仍但]", re.IGNORECASE)


def without_markup(text: str) -> str:
    for pattern in (_HIDDEN, _CHECKBOX, _IMAGE, _TAG):
        text = pattern.sub("", text)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def is_pasted(text: str) -> bool:
    """Whether it is a log, a trace or a link, with no words of a person before it."""
    return bool(MACHINE_LINE.match(text) or _LINK.fullmatch(text.strip()))


def is_all_clear(text: str) -> bool:
    """A monitor ends an alert by repeating it, word for word, under a status such as [RESOLVED]."""
    return bool(_ALL_CLEAR.match(text)) and not _RELAPSE.search(text[:200]) and "FIRING" not in text


def plain(text: str) -> str:
    """What reports are compared by. Of a link, only the path tells two reports apart."""
    return _HOST.sub(" ", _normal(text))


def prose(text: str) -> str:
    """What the classifiers read. A block of code is cut to its opening, so that it drowns nothing."""
    words = _LINK.sub("URL", _normal(text))
    return CODE.sub(lambda block: f"``` {' '.join(block[1].split())[:120]} ```", words)


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", without_markup(_FORM_LINE.sub("", text)) or text)
