"""Many reports through the pipeline at once, with their results in the order of the rows."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from agent.files.rows import BadRow, Row
from agent.triage.gate import Cleaned, clean
from agent.triage.local import LocalModel, Reading, ReportIndex
from agent.triage.pipeline import Pipeline, StandIn, everything
from schemas.triage import Similar, TriageResult

_ROWS_BEFORE_AN_ANSWER = 4
_MOST_RUNNING = 64
_MOST_WAITING = 1000
_MOST_SIMILAR = 5


@dataclass(frozen=True)
class Triaged:
    row: Row
    text: str
    """As the stages read it: masked, and of bounded length."""
    result: TriageResult
    ms: float


class EarlierRows:
    """Rows are known by their place, since a file's ids may repeat."""

    def __init__(self, local: LocalModel) -> None:
        self._local, self._index = local, ReportIndex(local)
        self._rows: list[tuple[str, bool]] = []

    def match_and_add(self, row_id: str, reading: Reading) -> list[Similar]:
        """Chatter is never a duplicate, nor the original of one."""
        is_report = self._local.screen(reading) != "chatter"
        similar = []
        for match in self._index.match(reading, everything):
            earlier_id, earlier_is_report = self._rows[int(match.id)]
            both_reports = is_report and earlier_is_report
            if both_reports or match.related:
                similar.append(
                    Similar(
                        id=earlier_id, score=round(match.score, 3), duplicate=match.duplicate and both_reports
                    )
                )
        self._index.add(str(len(self._rows)), reading.fingerprint, "")
        self._rows.append((row_id, is_report))
        return similar[:_MOST_SIMILAR]


async def triage_rows(
    pipeline: Pipeline, rows: Iterable[Row | BadRow], stand_in: StandIn = "in an outage"
) -> AsyncGenerator[Triaged | BadRow]:
    """Reads only as far ahead as keeps the model busy."""
    loop = asyncio.get_running_loop()
    earlier, matcher = EarlierRows(pipeline.local), ThreadPoolExecutor(1, "index")
    waiting: deque[asyncio.Task[Triaged] | BadRow] = deque()
    running: set[asyncio.Task[Triaged]] = set()
    answered = False

    async def triage(row: Row, cleaned: Cleaned, reading: Reading, started: float) -> Triaged:
        nonlocal answered
        # Tasks start in order, and one thread matches, so each row meets just those before it.
        similar = loop.run_in_executor(matcher, earlier.match_and_add, row.id, reading)
        result = await pipeline.triage(row.id, cleaned, reading, stand_in=stand_in)
        answered = answered or result.stage != "input"
        result = result.model_copy(update={"similar": await similar})
        return Triaged(row, cleaned.text, result, (time.perf_counter() - started) * 1000)

    def most_running() -> int:
        """A row makes two calls at once. The first answer shows whether the server can take many."""
        if not pipeline.model:
            return 2  # The next row is embedded while this one is classified.
        return min(
            (pipeline.model.concurrency + 1) // 2, _MOST_RUNNING if answered else _ROWS_BEFORE_AN_ANSWER
        )

    async def next_in_order() -> Triaged | BadRow:
        first = waiting.popleft()
        return first if isinstance(first, BadRow) else await first

    try:
        for row in rows:
            if isinstance(row, BadRow):
                waiting.append(row)
            else:
                started, cleaned = time.perf_counter(), clean(row.text)
                task = asyncio.create_task(triage(row, cleaned, await pipeline.read(cleaned.text), started))
                waiting.append(task)
                running.add(task)
            while len(running) >= most_running():
                _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            while waiting and (waiting[0] not in running or len(waiting) >= _MOST_WAITING):
                yield await next_in_order()
        while waiting:
            yield await next_in_order()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        matcher.shutdown(cancel_futures=True)
