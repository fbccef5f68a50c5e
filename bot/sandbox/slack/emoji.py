"""Slack's names for emoji."""

import re
from functools import cache

from emoji_data_python import emoji_data

_VARIATION = "\ufe0f"
_CANDIDATE = re.compile("[\u231a-\u2b55\U0001f000-\U0001faff]\ufe0f?")


@cache
def by_name() -> dict[str, str]:
    return {name: emoji.char for emoji in emoji_data for name in emoji.short_names}


@cache
def _by_character() -> dict[str, str]:
    return {emoji.char.rstrip(_VARIATION): f":{emoji.short_name}:" for emoji in emoji_data}


def to_names(text: str) -> str:
    return _CANDIDATE.sub(lambda found: _by_character().get(found[0][0], found[0]), text)
