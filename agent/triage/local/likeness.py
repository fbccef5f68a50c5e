"""Whether two reports that resemble each other are about the same problem."""

from dataclasses import dataclass

from agent.triage.local.fingerprint import EXACT_NAME, IN_HEADLINE
from agent.triage.local.grams import Hashes
from agent.triage.local.lexicon import Lexicon, keys_of

RELATED = 0.42
_DUPLICATE = 0.58
_LONG_DUPLICATE = 0.75
"""Long reports share templates, traces and a project's jargon, so they must be closer."""
_SHORT_TERMS, _LONG_TERMS = 16, 40


def _keys(words: str) -> frozenset[int]:
    return frozenset(keys_of(words).tolist())


FILLER = _keys(
    "a an the this that these those it its i i'm me my we we're our us you your they their them there here is are"
    " was were be been being am has have had do does did will would can could should may might to of in on at for"
    " from with by as into about and or but so if then than when while since after also just still again now"
    " today currently right very really too quite all any some every everyone everybody anyone else everything"
    " get gets getting got give gives keep keeps seem seems look looks like show shows see seeing try trying"
    " return returns throw throws say says work works working please pls hey hi team fyi help urgent anymore"
    " user users customer customers people someone issue problem bug completely totally entirely whole up out"
    " what why how who which because click use using go goes take takes come comes report reported morning"
)
_FAILING = _keys("fail not")
_STATUS_CODES = _keys("400 401 403 404 429 500 502 503 504")
_GENERAL = _keys("production site app system service platform page server api request web backend")
"""What people call the whole product, or any part of it."""
_ONE_JOURNEY = [
    _keys("checkout payment order purchase buy cart card charge"),
    _keys("login sso password account"),
]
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
        *("production staging dev", "ios android windows macos linux", "safari chrome firefox", "always not"),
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


@dataclass(frozen=True)
class Gist:
    """A report's terms, by the part that they play."""

    terms: frozenset[int]
    claims: frozenset[int]
    """What its headline says, less the filler."""
    things: frozenset[int]
    names: frozenset[int]

    @classmethod
    def of(cls, keys: Hashes, marks: Hashes, lexicon: Lexicon) -> "Gist":
        leading = (marks & IN_HEADLINE > 0) | (len(keys) <= _SHORT_TERMS)
        claims = frozenset(keys[leading].tolist()) - FILLER
        things = claims.intersection(keys[lexicon.names_a_thing(keys)].tolist()) - _STATUS_CODES - _GENERAL
        return cls(
            frozenset(keys.tolist()), claims, things, claims & set(keys[marks & EXACT_NAME > 0].tolist())
        )


def compare(id: str, score: float, one: Gist, other: Gist) -> Match:
    differs = _differ(one, other)
    length = (min(len(one.terms), len(other.terms)) - _SHORT_TERMS) / (_LONG_TERMS - _SHORT_TERMS)
    needed = _DUPLICATE + (_LONG_DUPLICATE - _DUPLICATE) * min(1, max(0, length))
    duplicate = score >= needed and not differs
    return Match(id, score, score >= RELATED, duplicate, duplicate or _one_outage(score, one, other), differs)


def _differ(one: Gist, other: Gist) -> bool:
    """Each says something that the other does not, and it is the thing that matters."""
    mine, theirs = one.claims - other.claims, other.claims - one.claims
    if any(mine & choices and theirs & choices for choices in _ALTERNATIVES):
        return True
    if mine & one.names and theirs & other.names:
        return True
    if (one.things - other.terms) and (other.things - one.terms):
        return True
    # People who describe one problem do not agree on every word but one.
    return len(mine) == len(theirs) == 1 and not (mine | theirs) & (_FAILING | _STATUS_CODES)


def _one_outage(score: float, one: Gist, other: Gist) -> bool:
    """People see different symptoms of one outage, so only what is broken must agree."""
    if not one.things or not other.things:
        return score >= (0.3 if one.things or other.things else 0.15)
    mine, theirs = one.things - other.terms, other.things - one.terms
    if any(one.things & journey and other.things & journey for journey in _ONE_JOURNEY):
        return score >= 0.15
    swapped = mine and theirs and len(one.claims ^ other.claims) <= 2
    return bool(one.things & other.things) and not swapped and score >= 0.25
