"""Keeps this process's index of reports, and its model's lessons, level with the store."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from agent.store.database import Database
from agent.store.lessons import Lessons
from agent.store.reports import Reports
from agent.triage.engine import T
from agent.triage.local import LocalModel, Match, Reading, ReportIndex
from agent.triage.pipeline import Visible


class Memory:
    def __init__(self, database: Database, local: LocalModel) -> None:
        self._reports, self._lessons, self._local = Reports(database), Lessons(database), local
        self._index = ReportIndex(local)
        self._last_fingerprint = self._last_lesson = self._newest_report = 0
        self._seen_earlier = [(0, 0), (0, 0)]
        self._indexing, self._learning = asyncio.Lock(), asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "index")

    @property
    def has_lessons(self) -> bool:
        return self._last_lesson > 0

    async def match(self, report_id: int, reading: Reading, visible: Visible) -> list[Match]:
        """Earlier reports like this one, whichever replica stored them."""
        await self.index_new_reports(up_to=report_id)
        return await self._off_loop(lambda: self._index.match(reading, visible, before=str(report_id)))

    async def search(self, query: str, visible: Visible, limit: int) -> list[int]:
        await self.index_new_reports()
        return [
            int(found) for found in await self._off_loop(lambda: self._index.search(query, visible, limit))
        ]

    async def index_new_reports(self, up_to: int | None = None) -> None:
        async with self._indexing:
            if up_to is not None and up_to <= self._newest_report:
                return
            rows = await self._reports.fingerprints_after(self._last_fingerprint)

            def index() -> None:
                for seq, report_id, channel, fingerprint in sorted(rows, key=lambda row: row[1]):
                    if fingerprint is None:
                        self._index.remove(str(report_id))
                    else:
                        self._index.add(str(report_id), fingerprint, channel)
                    self._last_fingerprint = max(self._last_fingerprint, seq)
                    self._newest_report = max(self._newest_report, report_id)

            if rows:
                await self._off_loop(index)

    async def forget_old_removals(self) -> None:
        """Call it at even intervals. The removals seen two calls ago, every replica has seen by now."""
        await self.index_new_reports()
        self._seen_earlier.append((self._last_fingerprint, self._last_lesson))
        fingerprint, lesson = self._seen_earlier.pop(0)
        await self._reports.forget_removals_up_to(fingerprint)
        await self._lessons.forget_removals_up_to(lesson)

    async def learn_new_lessons(self) -> None:
        async with self._learning:
            if rows := await self._lessons.after(self._last_lesson):
                taught = [lesson for _, _, lesson in rows if lesson]
                erased = [lesson_id for _, lesson_id, lesson in rows if not lesson]
                await asyncio.to_thread(self._local.teach, taught, erased)
                self._last_lesson = rows[-1][0]

    async def _off_loop(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
