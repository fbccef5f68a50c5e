"""A deleted message takes its stored text with it, and a deleted report its card."""

from agent.store.posts import report_prefix
from agent.work.arrivals import remove_part
from agent.work.moment import Moment
from bot.triage.desk import Desk
from bot.triage.escalation import end_page
from schemas.record import Record


async def delete(desk: Desk, channel: str, ts: str) -> None:
    def find(moment: Moment) -> tuple[int | None, Record | None]:
        known = moment.ledger.message(channel, ts)
        moment.ledger.mark_deleted(channel, ts)
        report_id = known and known.report_id
        return report_id, moment.ledger.get(report_id)

    def remove(moment: Moment, record: Record) -> None:
        if any(part.ts == ts for part in record.parts):
            remove_part(moment, desk.local, record, ts)

    report_id, record = await desk.change(find)
    if report_id is None:
        return
    if record and record.ts == ts:
        await end_page(desk, record)
    await desk.update(report_id, remove)
    if record is None or record.ts == ts:
        await desk.services.poster.remove_under(report_prefix(report_id))
        await desk.learn()
