"""Finds the team's own systems in a report."""

import re

from schemas.policy import Policy


def system_named_in(text: str, policy: Policy) -> str | None:
    """The listed system whose name or alias comes first in the text; of two there, the longer."""
    found = [
        (match.start(), -len(alias), name)
        for name, system in policy.systems.items()
        for alias in (name, *system.aliases)
        if (match := re.search(_as_word(alias), text, re.IGNORECASE))
    ]
    return min(found)[2] if found else None


def _as_word(alias: str) -> str:
    # Chinese has no spaces, so only Latin letters and digits can continue a word.
    before = r"(?<![a-z0-9])" if alias[0].isascii() else ""
    after = r"s?(?![a-z0-9])" if alias[-1].isascii() else ""
    return before + re.escape(alias) + after
