"""The words by which reports are compared. Their hashes are stored: a change here weakens old matches."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from agent.triage.local.glossary import HAN

Role = Literal["word", "name", "value"]
"""A name is exact: a path, an identifier or a status code. A value changes from one sighting to the next."""

_WORD = re.compile(rf"[{HAN}]+|/?[^\W{HAN}]+(?:[./'-][^\W{HAN}]+)*")
_PART = re.compile(r"[A-Z]{2,}s\b|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_NAME = re.compile(r"[a-z]{2}[A-Z]|[A-Za-z][_/.][A-Za-z]{2}|^/\w|^[A-Za-z].*\d|^\d+(\.\d{1,3}){2,3}$")
_STATUS = re.compile(r"(40[0-59]|41[35]|42[29]|50[0-4])s?")
_RANDOM = re.compile(r"[\da-f]{0,12}\d[a-f]+\d[\da-f]{3}|\d[a-z]+\d+[a-z]|\d{5}")
_NUMBERED = re.compile(r"\b(shard|node|port|cluster|worker|partition|replica|step|zone) (\d+)\b", re.I)
_TICKET = re.compile(r"[A-Z]+(-\d+){1,2}")
_VERSIONED = re.compile(r"(?<=[a-z] )([A-Z][A-Za-z]{3,}|version) (\d{1,2}(?:\.\d+)*)(?![\w%:])")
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
    "missing lost lose disappear vanish drop",
    "fail failure error broken break broke down outage dead unavailable unreachable unable",
    "not no never cannot can't cant won't wont doesn't doesnt don't isn't aren't didn't nobody nothing none",
)


def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", _ENDING.sub("", word) if word.endswith("ings") else word))


_SAME = {_stem(word): _stem(line.split()[0]) for line in _SYNONYMS for word in line.split()}


def terms_of(english: str) -> list[tuple[str, Role]]:
    """`english` is a glossed text."""
    joined = _NUMBERED.sub(r"\1-\2", _PHRASE.sub(r"\1\2", english.replace("’", "'")))
    return [term for word in _WORD.findall(_VERSIONED.sub(r"\1 \1-\2", joined)) for term in _terms(word[:80])]


@lru_cache(8192)
def _terms(word: str) -> tuple[tuple[str, Role], ...]:
    if "\u3400" <= word[0] <= "\u9fff":
        return tuple(("".join(pair), "word") for pair in pairwise(word)) or ((word, "value"),)
    if status := _STATUS.fullmatch(word):
        return ((status[1], "name"),)
    whole = _stem(word.lower().removesuffix("'s"))
    if whole in _SAME:
        return ((_SAME[whole], "word"),)
    role: Role = "name" if _NAME.search(word) else "value" if word[0].isdigit() else "word"
    if _RANDOM.search(whole) and not _TICKET.fullmatch(word):
        role, word = "value", " ".join(filter(str.isalpha, re.split(r"[\W_]", word)))
    stems = [_stem(part.lower()) for part in _PART.findall(word) if part[1:] and part.isalpha()]
    parts: list[tuple[str, Role]] = [(_SAME.get(stem, stem), "word") for stem in stems]
    if role == "word":
        return tuple(parts) if parts[1:] and "'" not in word else ((whole, role),)
    return ((whole, role), *(parts if not word[:1].isdigit() else []))
