"""What the clock does to reports: fires their timers, and erases the old ones."""

import time

from agent.work.arrivals import expire
from agent.work.moment import Moment
from agent.work.timers import fire_timers
from bot.triage.desk import Desk
from bot.triage.publishing import publish

_BATCH = 50


class Sweeper:
    """Gives each due timer a job. A timer fires in a transaction, so a second job for it finds nothing."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._enqueued: set[str] = set()

    async def sweep(self) -> None:
        now = time.time()
        # With the minute in the key, a timer that was cancelled and set again still gets a job.
        due = {f"{id_}:{at}:{now // 60:.0f}": (id_, at) for id_, at in await self._desk.reports.due(now)}
        for key in due.keys() - self._enqueued:
            report_id, at = due[key]
            await self._desk.services.jobs.enqueue("triage.timer", report_id, repr(at), key=key, priority=5)
        self._enqueued = set(due)


async def fire(desk: Desk, report_id: int, due: str) -> None:
    # The replica that swept may have a clock that is ahead of this one's.
    record = await desk.update(report_id, fire_timers, not_before=float(due))
    await desk.enqueue(record)
    await publish(desk, report_id)


async def expire_old_reports(desk: Desk) -> None:
    cutoff = time.time() - desk.services.settings.retention_days * 86400

    def erase_some(moment: Moment) -> int:
        idle = moment.ledger.idle_since(cutoff, _BATCH)
        for record in idle:
            expire(moment, record)
        return len(idle)

    while await desk.change(erase_some):
        pass
    await desk.reports.forget_deleted_before(cutoff)
    await desk.memory.forget_old_removals()
