"""Rules that make the text of a draft look exactly like what it is."""

import re
import unicodedata

import idna

_LINE_BREAK = re.compile("\r\n|[\r\n\x0b\x0c\x85\u2028\u2029]")
# Controls, bidi overrides, zero-width spaces, fillers, surrogates and tag characters.
_HIDDEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u202a-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
# Emoji, Persian and Hebrew need these, one or two at a time. A longer run could carry a hidden message.
_JOINERS = re.compile("[\u061c\u200c-\u200f\ufe00-\ufe0f]+")
_NAMED_ADDRESS = re.compile(r'(?:"[^"]*"\s*|[^<>@"]*)<([^<>]*)>')
_ASCII_ATOM = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789#$&'*+/=?^_`{|}~-")


def visible_text(text: str) -> str:
    """The text without characters that a reader cannot see, and with plain line ends."""
    shown = _HIDDEN.sub("", _LINE_BREAK.sub("\n", text))
    return _JOINERS.sub(lambda run: run[0][:2], shown)


def one_line(text: str) -> str:
    return " ".join(visible_text(text).split())


def header_line(text: str) -> str:
    if _LINE_BREAK.search(text.strip()):
        raise ValueError("This must be a single line.")
    return one_line(text)


def safe_filename(name: str) -> str:
    # "=?" would start an encoded word, which a mail program shows as some other name.
    name = re.sub(r"[/\\]|(?<==)\?", "_", one_line(name))
    return (name if len(name) <= 200 else f"{name[:180]}…{name[-19:]}") or "attachment"


def bare_address(text: str) -> str:
    """One address, from `a@b.c` or `Name <a@b.c>`. The name is dropped: it could pose as an address."""
    text = text.strip()
    named = _NAMED_ADDRESS.fullmatch(text) if len(text) <= 500 else None
    local, _, domain = (named[1].strip() if named else text).rpartition("@")
    problem = ValueError(f"{text[:80]!a} is not one plain email address.")
    if _HIDDEN.search(text) or _LINE_BREAK.search(text) or _JOINERS.search(local + domain):
        raise problem
    atoms = local.split(".")
    # "=?" would be read as an encoded word, and so as some other address.
    if len(local.encode()) > 64 or "=?" in local or not all(a and all(map(_fits_atom, a)) for a in atoms):
        raise problem
    try:
        domain = idna.encode(domain, uts46=True).decode()
    except UnicodeError:
        raise problem from None
    if "." not in domain or domain.endswith("."):
        raise problem
    return f"{local}@{domain}"


def _fits_atom(char: str) -> bool:
    if char.isascii():
        return char in _ASCII_ATOM
    # Right-to-left letters would reorder the address on screen.
    return unicodedata.category(char)[0] in "LMN" and unicodedata.bidirectional(char) in ("L", "NSM")
