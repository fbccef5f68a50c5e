"""The words by which reports are compared. Their hashes are stored: a change here weakens old matches."""

import re
from functools import lru_cache
from itertools import pairwise

from agent.triage.local.glossary import HAN

_WORD = re.compile(rf"[{HAN}]+|/?[^\W{HAN}]+(?:[./'-][^\W{HAN}]+)*")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_NAME = re.compile(r"[a-z]{2}[A-Z]|[A-Za-z][_/.][A-Za-z]{2}|^/\w|[A-Za-z]-?\d|^[45]\d\ds?$|^\d+\.\d+\.\d")
_PHRASE = re.compile(r"\b(log|sign|check|tim|set|back)(?:g?ing|g?ed|s|es?)?[ -](in(?:to)?|on|out|up)\b", re.I)
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<![su])s|e|y)$")
_DOUBLED = re.compile(r"([^aeioulsf\d])\1$")

_SYNONYMS = (
    "login loginto logon signin signinto signon auth authentication authenticate",
    "logout signout",
    "signup register registration",
    "timeout timout",
    "payment pay paid",
    "email mail e-mail",
    "database db",
    "production prod",
    "site website",
    "image picture photo pic",
    "config configuration",
    "docs documentation",
    "repo repository",
    "certificate cert",
    "deploy deployment",
    "connect connection",
    "delete remove deletion",
    "send sent",
    "slow slower slowly slowness sluggish laggy lag latency forever ages",
    "freeze frozen hang hung stuck unresponsive spinning spin",
    "blank empty",
    "wrong incorrect incorrectly",
    "twice double duplicate",
    "missing lost lose disappear vanish gone",
    "fail failure error broken break broke down outage dead unavailable unreachable unable",
    "not no never cannot can't cant won't wont doesn't doesnt don't isn't aren't didn't nobody nothing none",
)


def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _ENDING.sub("", word) if word.endswith("ings") else word))


_SAME = {_stem(word): _stem(line.split()[0]) for line in _SYNONYMS for word in line.split()}


def terms_of(english: str) -> list[tuple[str, bool]]:
    """Each term of a glossed text, and whether it is an exact name: a path, an identifier or a status code."""
    words = _WORD.findall(_PHRASE.sub(r"\1\2", english.replace("’", "'")))
    return [term for word in words for term in _terms(word[:80])]


@lru_cache(8192)
def _terms(word: str) -> tuple[tuple[str, bool], ...]:
    if "\u3400" <= word[0] <= "\u9fff":
        return tuple((term, False) for term in (map("".join, pairwise(word)) if word[1:] else word))
    whole = _stem(word.lower().removesuffix("'s"))
    if whole in _SAME:
        return ((_SAME[whole], False),)
    stems = [_stem(part.lower()) for part in _PART.findall(word) if part[1:]]
    parts = [(_SAME.get(stem, stem), False) for stem in stems]
    if _NAME.search(word):
        return ((whole, True), *(parts if parts[1:] else []))
    return tuple(parts) if parts[1:] and "'" not in word else ((whole, False),)
