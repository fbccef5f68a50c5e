"""What happens to a report's text before any model reads it."""

import re
from typing import NamedTuple

from agent.secrets import mask_secrets
from agent.text import head_and_tail, width

SHORTEST_REPORT = 20
LONGEST_REPORT = 4000  # With its prompt, this fits the 4,096 tokens that Ollama gives by default.
# Masking first keeps a cut from splitting a secret; this bound keeps masking quick on a huge log.
_LONGEST_MASKED = 4 * LONGEST_REPORT
# A pasted log's colours, and characters that show as nothing: either can hide a secret from the mask.
_NOISE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\u2060\ufeff]")


class Cleaned(NamedTuple):
    text: str
    masked: list[str]
    shortened: bool


def clean(text: str) -> Cleaned:
    """Masks secrets, and keeps the head and tail of a long text."""
    text = _NOISE.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " "))
    text = text.encode(errors="replace").decode().strip()
    bounded = head_and_tail(text, _LONGEST_MASKED)
    masked = mask_secrets(bounded)
    kept = head_and_tail(masked.text, LONGEST_REPORT)
    return Cleaned(kept, masked.kinds, shortened=bounded != text or kept != masked.text)


def is_long_enough(text: str) -> bool:
    return width(" ".join(text.split())) >= SHORTEST_REPORT
