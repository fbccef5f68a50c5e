"""How much of the model each person has had in the past hour, counted by the minute."""

import time
from collections import Counter, deque

_MINUTES = 60


class Allowance:
    def __init__(self, calls_per_hour: int) -> None:
        self._calls_per_hour = calls_per_hour
        self._by_minute: deque[tuple[float, Counter[str]]] = deque()
        self._used: Counter[str] = Counter()

    def take(self, person: str) -> int | None:
        """Counts a call, and returns how many the person made in the past hour. None once all are spent."""
        minute = time.monotonic() // 60
        while self._by_minute and self._by_minute[0][0] <= minute - _MINUTES:
            self._used -= self._by_minute.popleft()[1]
        if (used := self._used[person]) >= self._calls_per_hour:
            return None
        if not self._by_minute or self._by_minute[-1][0] != minute:
            self._by_minute.append((minute, Counter()))
        self._by_minute[-1][1][person] += 1
        self._used[person] += 1
        return used
