"""Trouble on purpose: injected faults, and Slack's rate limits."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass

from bot.sandbox.slack.wire import Json

_PER_MINUTE = {
    "chat.update": 50,
    "chat.delete": 50,
    "reactions.add": 50,
    "reactions.remove": 20,
    "conversations.history": 50,
    "conversations.replies": 50,
    "conversations.info": 50,
    "conversations.open": 50,
    "conversations.list": 20,
    "users.conversations": 50,
}
_OTHERS_PER_MINUTE = 100
# A client that paces itself at one post a second must not be refused for jitter.
_POST_INTERVAL = 0.95


@dataclass
class Fault:
    """What happens to the next `times` calls of `method` (`*` is any) whose arguments satisfy `when`."""

    method: str
    times: float = 1
    when: Callable[[Json], object] | None = None
    after: bool = False  # the call takes effect first
    hook: Callable[[], object] | None = None
    delay: float = 0
    status: int | None = None
    retry_after: int = 1
    error: str | None = None
    drop: bool = False
    hits: int = 0

    def strikes(self, method: str, arguments: Json) -> bool:
        if self.hits >= self.times or self.method not in (method, "*"):
            return False
        if self.when and not self.when(arguments):
            return False
        self.hits += 1
        return True

    def clear(self) -> None:
        self.times = 0


class RateLimits:
    def __init__(self) -> None:
        self._recent: defaultdict[object, deque[float]] = defaultdict(deque)

    def retry_after(self, method: str, arguments: Json) -> int:
        """Seconds until this call would be allowed. At zero, the call is counted."""
        if method == "chat.postMessage":
            recent, allowed, window = self._recent[method, arguments.get("channel")], 1, _POST_INTERVAL
        else:
            recent, allowed, window = self._recent[method], _PER_MINUTE.get(method, _OTHERS_PER_MINUTE), 60
        now = time.monotonic()
        while recent and recent[0] <= now - window:
            recent.popleft()
        if len(recent) >= allowed:
            return math.ceil(recent[0] + window - now)
        recent.append(now)
        return 0
