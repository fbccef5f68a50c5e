"""Keeps garbage collection out of a burst's way, and gives freed memory back."""

import ctypes
import gc

from bot.pace import Pace
from bot.slack.api import IDLE

# glibc keeps what each thread has freed, so the process would stay as large as its busiest moments.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def settle() -> None:
    """Call it once the bot has started."""
    gc.freeze()  # Otherwise each full collection walks every imported module, and delays acks.
    gc.set_threshold(20_000)  # At the default, collections take an eighth of a burst.


async def tidy(pace: Pace) -> None:
    """At a calm moment, so that the collector has less to do at a busy one."""
    await pace.after_the_rush(IDLE)
    gc.collect()
    if _trim:
        _trim(0)
