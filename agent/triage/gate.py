"""What happens to a report's text before any model reads it."""

from typing import NamedTuple

from agent.secrets import mask_secrets
from agent.text import head_and_tail, width

SHORTEST_REPORT = 20
LONGEST_REPORT = 4000  # With its prompt, this fits the 4,096 tokens that Ollama gives by default.
# Masking first keeps a cut from splitting a secret; this bound keeps masking quick on a huge log.
_LONGEST_MASKED = 4 * LONGEST_REPORT


class Cleaned(NamedTuple):
    text: str
    masked: list[str]
    shortened: bool


def clean(text: str) -> Cleaned:
    """Masks secrets, and keeps the head and tail of a long text."""
    text = text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()
    masked = mask_secrets(head_and_tail(text, _LONGEST_MASKED))
    kept = head_and_tail(masked.text, LONGEST_REPORT)
    return Cleaned(kept, masked.kinds, shortened=kept != masked.text)


def is_long_enough(text: str) -> bool:
    return width(" ".join(text.split())) >= SHORTEST_REPORT
