"""The job that files a report in the team's tracker, once."""

from agent.text import one_line
from agent.trackers import TrackerRefusal, TrackerUnsure
from agent.work.moment import Moment
from agent.work.timers import cancel_retry
from bot.slack.blocks import escape, link
from bot.triage.desk import Desk
from bot.triage.publishing import publish
from bot.triage.working import tell
from schemas.record import Record
from schemas.trackers import Filed, Ticket

_ATTEMPTS = 12
_LONGEST_WAIT_SECONDS = 600


async def file_ticket(desk: Desk, report_id: int, user: str, channel: str, click: str, attempt: int) -> None:
    async def remember(sent_at: float | None) -> None:
        await desk.update(report_id, lambda _, stored: setattr(stored, "ticket_tried_at", sent_at))

    def keep(filed: Filed, moment: Moment, stored: Record) -> None:
        stored.ticket = filed
        cancel_retry(stored)
        moment.note(stored, "ticket", user, filed.key, click)

    async with desk.services.locks.hold(f"ticket:{report_id}"):
        record = await desk.reports.get(report_id)
        if record is None or desk.tracker is None:
            return
        source = await desk.services.directory.channel(record.channel)
        filed = record.ticket
        try:
            if filed is None:
                ticket = _ticket(record, desk.permalink(record), private=source.private)
                new = filed = await desk.tracker.file(
                    ticket, sent_at=record.ticket_tried_at, remember=remember
                )
                await desk.update(report_id, lambda moment, stored: keep(new, moment, stored))
        except TrackerRefusal as refusal:
            await tell(desk, record, user, channel, escape(f"No ticket was filed. {refusal}"))
            return
        except TrackerUnsure as unsure:
            if attempt < _ATTEMPTS:
                delay = unsure.retry_after or min(2**attempt, _LONGEST_WAIT_SECONDS)
                again = (report_id, user, channel, click, attempt + 1)
                await desk.services.jobs.enqueue("triage.ticket", *again, delay=delay)
            if attempt in (0, _ATTEMPTS):
                plan = "I have stopped trying: click again later." if attempt else "I will keep trying."
                await tell(desk, record, user, channel, escape(f"{unsure} {plan}"))
            return
    await publish(desk, report_id, clicked=True)
    if source.shared:  # There the card does not show it.
        await tell(desk, record, user, channel, f"Filed as {link(filed.url, filed.key)}.")


def _ticket(record: Record, permalink: str, *, private: bool) -> Ticket:
    labels, result = record.labels, record.result
    report, decision = result and result.report, result and result.decision
    fields = {
        "Priority": record.priority,
        "Category": labels.category,
        "Type": labels.problem_type,
        "Severity": labels.severity,
        "System": labels.affected_system,
        "Effort": labels.estimated_effort,
        "Next action": decision and decision.suggested_action,
        "Steps": report and report.reproduction_steps,
        "Context": report and report.context,
    }
    return Ticket(
        key=record.key,
        title=one_line(record.title, 120) or f"Report #{record.id}",
        fields=[(name, value) for name, value in fields.items() if value],
        text=record.text,
        link=permalink,
        priority=record.priority,
        # A report that has no type yet may be about security.
        confidential=private or labels.problem_type in ("security", None),
    )
