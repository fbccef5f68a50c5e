"""A report's timers. They are stored with it and fired in a transaction, so each fires once."""

from agent.work.alerts import call_again
from agent.work.moment import Moment, notify, system_policy
from schemas.record import Record, Timer

_HOUR = 3600
_FIRST_RETRY_SECONDS = 4
_LONGEST_RETRY_SECONDS = 600
_RETRIES = 150  # About a day.


def plan_timers(moment: Moment, record: Record) -> None:
    """Derive the call, the reminder and the nudge from the report's state."""
    timers, escalation = moment.policy.timers, moment.policy.escalation
    live = record.status != "resolved" and not record.trial_channel
    priority = record.queue_priority
    hours = timers.remind_hours.get(priority) if priority else None
    record.overdue_at = (
        (record.when_last("reopen") or record.created_at) + hours * _HOUR if hours and live else None
    )
    planned: dict[Timer, float | None] = {"call": None, "remind": None, "nudge": None}
    if record.awaits_oncall and len(record.calls) < escalation.calls:
        planned["call"] = record.calls[-1].at + escalation.call_again_minutes * 60
    if priority not in record.reminded and not record.duplicate_of:
        planned["remind"] = record.overdue_at
    can_answer = record.status == "open" and not record.from_bot and not record.duplicate_of
    if live and can_answer and record.questions and record.asked_at and "nudge" not in record.reminded:
        planned["nudge"] = record.asked_at + timers.nudge_hours * _HOUR
    record.timers = {timer: due for timer, due in (record.timers | planned).items() if due is not None}


def plan_retry(moment: Moment, record: Record) -> None:
    if record.retries < _RETRIES:
        record.timers["retry"] = moment.now + min(
            _FIRST_RETRY_SECONDS * 2**record.retries, _LONGEST_RETRY_SECONDS
        )
        record.retries += 1


def cancel_retry(record: Record) -> None:
    """A person has acted on the provisional card, so it must not change under them."""
    record.timers.pop("retry", None)
    if record.revision == record.retry_revision:
        record.triaged = record.revision


def fire_timers(moment: Moment, record: Record) -> None:
    for timer in [timer for timer, due in record.timers.items() if due <= moment.now]:
        del record.timers[timer]
        if timer == "retry" and record.triaged == record.revision:
            record.retry_revision = record.revision = record.revision + 1
        elif timer == "call":
            call_again(moment, record)
        elif timer == "remind":
            record.reminded.append(record.queue_priority or "")
            notify(record, "remind", record.assignee or system_policy(record, moment.policy).owner)
        elif timer == "nudge":
            record.reminded.append("nudge")
            notify(record, "nudge", record.reporter)
    plan_timers(moment, record)
