"""How much of the model each person has had lately."""

import time
from collections import deque

_HOUR = 3600


class Allowance:
    def __init__(self, calls_per_hour: int) -> None:
        self._calls_per_hour = calls_per_hour
        self._calls: deque[tuple[float, str]] = deque()
        self._used: dict[str, int] = {}

    def take(self, person: str) -> int | None:
        """Counts a call, and returns how many the person made in the past hour. None once all are spent."""
        now = time.monotonic()
        while self._calls and self._calls[0][0] < now - _HOUR:
            earlier = self._calls.popleft()[1]
            self._used[earlier] -= 1
            if not self._used[earlier]:
                del self._used[earlier]
        used = self._used.get(person, 0)
        if used >= self._calls_per_hour:
            return None
        self._calls.append((now, person))
        self._used[person] = used + 1
        return used
