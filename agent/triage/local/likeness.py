"""Whether two reports that resemble each other are about the same problem."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from agent.triage.local.fingerprint import COUNT, EXACT_NAME, IN_HEADLINE
from agent.triage.local.grams import Hashes
from agent.triage.local.lexicon import Lexicon, keys_of

RELATED = 0.42
_DUPLICATE = 0.64
_LONG_DUPLICATE = 0.78
"""Long reports share templates, traces and a project's jargon, so they must be closer."""
_AGREED = 0.4
"""The share of their headlines that duplicates have in common."""
_SHORT_TERMS, _LONG_TERMS = 16, 40


def _keys(words: str) -> frozenset[int]:
    return frozenset(keys_of(words).tolist())


FILLER = _keys("""
    a an the this that these those it its i i'm me my we we're our us you your they their them there here is
    are was were be been being am has have had do does did will would can could should may might to of in on
    at for from with by as into about and or but so if then than when while since after also just still again
    now today currently right very really too quite all any some every everyone everybody anyone else
    everything get got give keep seem look like show see try return throw say work please pls hey hi team fyi
    heads help urgent anymore user customer people someone issue problem bug completely totally entirely
    whole up out what why how who which because click use using go goes take come report morning thanks
    """)
FAILING = _keys("fail not")
_NOT = _keys("not")
_STATUS_CODES = _keys("400 401 403 404 429 500 502 503 504")
_FAULTS = FAILING | _STATUS_CODES | _keys("missing timeout crash freeze stop")
GENERAL = _keys("production site app system service platform page server api request web backend")
"""What people call the whole product, or any part of it."""
_NEVER_THINGS = _STATUS_CODES | GENERAL | _keys("monday tuesday wednesday thursday friday saturday sunday")
_ONE_JOURNEY = [
    _keys("checkout payment order purchase buy cart card charge"),
    _keys("login sso password account"),
]
_ENVIRONMENTS = _keys("production staging dev sandbox")
_ALTERNATIVES = [
    _keys(words)
    for words in (
        *(
            "slow fast",
            "twice missing not",
            "high low",
            "large small",
            "big small",
            "long short",
            "early late",
        ),
        *(
            "more fewer less",
            "many few",
            "ahead behind",
            "enable disable",
            "open close",
            "start stop",
            "add delete",
        ),
        *(
            "first last",
            "top bottom",
            "left right",
            "light dark",
            "increase decrease",
            "accept reject",
            "read write",
        ),
        *(
            "ascending descending",
            "import export",
            "upload download",
            "login logout signup",
            "slow fail wrong",
        ),
        *("ios android windows macos linux", "safari chrome firefox"),
    )
]


@dataclass(frozen=True)
class Match:
    id: str
    score: float
    related: bool
    duplicate: bool
    same_outage: bool
    """Holds only if both are urgent, and close in time."""
    differs: bool = False
    """They name different things, or opposite symptoms."""
    broader: bool = False
    """The earlier one names something that this one does not, such as a test environment."""


@dataclass(frozen=True)
class Gist:
    """A report's terms, by the part that they play."""

    terms: frozenset[int]
    claims: frozenset[int]
    """What its headline says, less the filler."""
    things: frozenset[int]
    """The claims that name something."""
    names: frozenset[int]
    mentions: frozenset[int]
    """Whatever it names anywhere."""

    @classmethod
    def of(cls, keys: Hashes, marks: Hashes, lexicon: Lexicon) -> "Gist":
        def those(chosen: NDArray[np.bool_]) -> frozenset[int]:
            return frozenset(keys[chosen & (marks & COUNT > 0)].tolist()) - FILLER

        claims = those((marks & IN_HEADLINE > 0) | (len(keys) <= _SHORT_TERMS))
        mentions = those(lexicon.names_a_thing(keys)) - _NEVER_THINGS
        names = those(marks & EXACT_NAME > 0)
        return cls(frozenset(keys.tolist()), claims, claims & mentions, claims & names, mentions)


def compare(id: str, score: float, one: Gist, other: Gist) -> Match:
    differs = _differ(one, other)
    length = ((len(one.terms) + len(other.terms)) / 2 - _SHORT_TERMS) / (_LONG_TERMS - _SHORT_TERMS)
    needed = _DUPLICATE + (_LONG_DUPLICATE - _DUPLICATE) * min(1, max(0, length))
    agreed = len(one.claims & other.claims) >= _AGREED * max(len(one.claims), len(other.claims))
    duplicate = score >= needed and agreed and not differs
    same_outage = duplicate or _one_outage(score, one, other)
    return Match(id, score, score >= RELATED, duplicate, same_outage, differs, bool(other.things - one.terms))


def _differ(one: Gist, other: Gist) -> bool:
    """Each says something that the other does not, and it is the thing that matters."""
    mine, theirs = one.claims - other.claims, other.claims - one.claims
    if _opposed(one, other, [_ENVIRONMENTS, *_ALTERNATIVES]):
        return True
    if mine & one.names and theirs & other.names:
        return True
    if (one.things - other.terms) and (other.things - one.terms):
        return True
    # People who describe one problem do not agree on every word but a few. Copies of one text do.
    if len(one.terms ^ other.terms) <= 6 and one.mentions - other.terms and other.mentions - one.terms:
        return True
    if len(mine | theirs) <= len(one.claims & other.claims) and mine & one.things and theirs & other.things:
        return True
    changed = mine | theirs
    if changed == _NOT:
        return not one.claims & other.claims & (_FAULTS - _NOT)
    return len(mine) == len(theirs) == 1 and not (changed <= _FAULTS or changed & (FAILING - _NOT | GENERAL))


def _opposed(one: Gist, other: Gist, alternatives: list[frozenset[int]]) -> bool:
    mine, theirs = one.claims - other.claims, other.claims - one.claims
    return any(mine & choices and theirs & choices for choices in alternatives)


def _one_outage(score: float, one: Gist, other: Gist) -> bool:
    """People see different symptoms of one outage, so only what is broken must agree."""
    if _opposed(one, other, [_ENVIRONMENTS]):
        return False
    if not one.things or not other.things:
        return score >= (0.3 if one.things or other.things else 0.15)
    mine, theirs = one.things - other.terms, other.things - one.terms
    if any(one.things & journey and other.things & journey for journey in _ONE_JOURNEY):
        return True
    swapped = mine and theirs and len(one.claims ^ other.claims) <= 2
    return bool(one.things & other.things) and not swapped and score >= 0.25
