"""A person's own words, apart from the markup, forms and machine output around them."""

import re
import unicodedata

HAN = "\u3400-\u9fff"

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<details>.*?(?:</details>|\Z)", re.DOTALL)
_IMAGE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\s]*\)|<img [^>]{0,400}>")
_LINK = re.compile(r"https?://[!-~]+")
_TAG = re.compile(r"</?(?:b|i|p|br|em|strong|summary|code|pre)\s?/?>|\*\*|^#+ ", re.MULTILINE)
_CHECKBOX = re.compile(r"^[ \t]*[-*] \[[ xX]\].*$", re.MULTILINE)
_CODE = re.compile(
    r"(?:```|\{code[^}\n]{0,40}\}|\{noformat\})(.*?)(?:```|\{code\}|\{noformat\}|\Z)", re.DOTALL
)


def without_markup(text: str) -> str:
    for pattern in (_HIDDEN, _CHECKBOX, _IMAGE, _TAG):
        text = pattern.sub("", text)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def prose(text: str) -> str:
    """What the classifiers read. A block of code is cut to its opening, so that it drowns nothing."""
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    plain = _LINK.sub("URL", without_markup(text) or text)
    return _CODE.sub(lambda block: f"``` {' '.join(block[1].split())[:120]} ```", plain)
