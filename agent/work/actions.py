"""What people do to a report. An action that cannot be done returns why, and changes nothing."""

from dataclasses import dataclass
from typing import Literal

from agent.triage.gate import clean
from agent.work.alerts import consider_alert
from agent.work.duplicates import set_original
from agent.work.moment import Moment, notify
from agent.work.settling import plan_questions
from agent.work.timers import cancel_retry, plan_timers
from schemas.record import Record, Status
from schemas.triage import Labels

Verb = Literal["take", "assign", "resolve", "reopen", "separate", "correct"]
TooLate = Literal["already taken", "already resolved", "already open"]


@dataclass(frozen=True)
class Action:
    verb: Verb
    who: str
    click: str
    assignee: str | None = None
    labels: Labels | None = None


def act(moment: Moment, record: Record, action: Action) -> TooLate | None:
    if any(event.click == action.click for event in record.history):
        return None
    if too_late := _too_late(record, action):
        return too_late
    detail = action.assignee or ""
    match action.verb:
        case "take" | "assign":
            record.assignee = action.assignee or action.who
            _set_status(moment, record, "taken")
            if record.assignee != action.who:
                notify(record, "assigned", record.assignee)
        case "resolve":
            _set_status(moment, record, "resolved")
        case "reopen":
            if record.corrections.kind == "chatter":
                _correct(moment, record, Labels(kind="report"))
            _set_status(moment, record, "taken" if record.assignee else "open")
        case "separate":
            record.distinct = True
            set_original(moment, record, None)
            record.status = "taken" if record.assignee else "open"
        case "correct":
            assert action.labels
            detail = _correct(moment, record, action.labels)
    moment.note(record, action.verb, action.who, detail, action.click)
    cancel_retry(record)
    if record.status == "open":
        consider_alert(moment, record)
    plan_timers(moment, record)
    return None


def _too_late(record: Record, action: Action) -> TooLate | None:
    if record.status == "resolved":
        return None if action.verb in ("reopen", "correct") else "already resolved"
    if action.verb == "reopen":
        return "already open"
    return "already taken" if action.verb == "take" and record.assignee else None


def _set_status(moment: Moment, record: Record, status: Status) -> None:
    """Its duplicates share its fate, so that their alerts end and their reporters hear."""
    if record.status == "resolved" and status == "open":  # The problem is back, and no one has it.
        record.calls, record.group_call = [], None
    record.status = status
    record.resolved_at = moment.now if status == "resolved" else None
    record.times_resolved += status == "resolved"
    if record.assignee:
        record.taken_at = record.taken_at or moment.now
    for duplicate in moment.ledger.duplicates_of(record.id) if record.duplicates else []:
        if duplicate.status != status:
            _set_status(moment, duplicate, status)
            if status == "resolved" and not duplicate.from_bot:
                notify(duplicate, "original resolved", duplicate.reporter)
            plan_timers(moment, duplicate)
            moment.wake(duplicate)


def _correct(moment: Moment, record: Record, labels: Labels) -> str:
    changed = labels.model_dump(exclude_none=True)
    record.corrections = record.corrections.model_copy(update=changed)
    moment.ledger.teach(record, clean(record.text).text)
    plan_questions(moment, record)
    if labels.kind == "chatter":
        _set_status(moment, record, "resolved")
    return ", ".join(f"{field} → {value}" for field, value in changed.items())
