"""What people do to a report. An action that cannot be done returns why, and changes nothing."""

from dataclasses import dataclass
from typing import Literal

from agent.work.alerts import alert_level
from agent.work.duplicates import disband, set_original
from agent.work.moment import Moment, keep_lesson, notify
from agent.work.review import review
from agent.work.settling import plan_questions
from agent.work.timers import cancel_retry
from schemas.record import Record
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
    changed = action.labels.model_dump(exclude_none=True) if action.labels else {}
    detail = action.assignee or ", ".join(f"{field} → {value}" for field, value in changed.items())
    moment.note(record, action.verb, action.who, detail, action.click)
    cancel_retry(record)
    before = (alert_level(record), record.status == "resolved", record.duplicate_of)
    match action.verb:
        case "take" | "assign":
            _give(moment, record, action)
        case "resolve":
            _resolve(moment, record)
        case "reopen":
            _reopen(moment, record, action.who)
        case "separate":
            record.distinct = True
            set_original(moment, record, None)
        case "correct":
            _correct(moment, record, changed, action.who)
    after = (alert_level(record), record.status == "resolved", record.duplicate_of)
    review(moment, record, alert=before != after)
    return None


def _too_late(record: Record, action: Action) -> TooLate | None:
    if record.status == "resolved":
        return None if action.verb in ("reopen", "correct") else "already resolved"
    if action.verb == "reopen":
        return "already open"
    return "already taken" if action.verb == "take" and not record.can_be_taken else None


def _give(moment: Moment, record: Record, action: Action) -> None:
    """Whoever takes a duplicate has taken the problem, if no one else has."""
    owned = [record]
    if (original := moment.original_of(record)) is not record and original.status == "open":
        owned.append(original)
        moment.note(original, action.verb, action.who, action.assignee or "")
        moment.wake(original)
    for each in owned:
        each.status, each.assignee = "taken", action.assignee or action.who
        each.taken_at, each.unheard = each.taken_at or moment.now, False
    if record.assignee != action.who:
        notify(record, "assigned", record.assignee)


def _resolve(moment: Moment, record: Record) -> None:
    record.status, record.resolved_at = "resolved", moment.now
    record.times_resolved += 1
    for duplicate in moment.ledger.duplicates_of(record):
        if duplicate.status != "resolved":
            _resolve(moment, duplicate)
            if not duplicate.from_bot:
                notify(duplicate, "original resolved", duplicate.reporter)
            review(moment, duplicate, alert=False)
            moment.wake(duplicate)


def _reopen(moment: Moment, record: Record, who: str) -> None:
    """The problem is back, so its alerts start afresh. So do the duplicates that were resolved with it."""
    with_it = [each for each in moment.ledger.duplicates_of(record) if each.resolved_at == record.resolved_at]
    for each in (record, *with_it):
        each.status, each.resolved_at, each.calls = "taken" if each.assignee else "open", None, []
        each.reminded = []
    if record.corrections.kind == "chatter":
        _correct(moment, record, {"kind": "report"}, who)
    if moment.original_of(record).status == "resolved":
        set_original(moment, record, None)
    if record.assignee not in (None, who):
        notify(record, "reopened", record.assignee)
    for each in (record, *with_it):
        review(moment, each, alert=True)
    for each in with_it:
        moment.wake(each)


def _implied(record: Record, changed: dict[str, object]) -> dict[str, object]:
    """Whoever calms a report, or raises the alarm on it, need not also change whether it is escalated."""
    priority, kind = changed.get("priority"), changed.get("kind")
    if priority == "P0" or kind == "urgent":
        return {"should_escalate": True}
    lowered = priority is not None and str(priority) > (record.priority or "P1")
    calmed = lowered or (kind == "report" and record.urgent)
    return {"should_escalate": False} if calmed and alert_level(record) is not None else {}


def _correct(moment: Moment, record: Record, changed: dict[str, object], who: str) -> None:
    was_chatter = record.corrections.kind == "chatter"
    record.corrections = record.corrections.model_copy(update=_implied(record, changed) | changed)
    keep_lesson(moment, record)
    plan_questions(moment, record)
    if alert_level(record) is None:
        record.calls = []  # A false alarm is withdrawn.
    if changed.get("kind") == "chatter":
        disband(moment, record)
        _resolve(moment, record)
    elif was_chatter and "kind" in changed and record.status == "resolved":
        _reopen(moment, record, who)
