"""Who is called for a report, and when one call serves several reports."""

from agent.work.moment import Moment, notify
from schemas.record import Call, PagerState, Record

# An original that nobody resolved last week must not silence today's outage.
_CALL_COVERS_SECONDS = 4 * 3600


def needs_alert(record: Record) -> bool:
    labels = record.labels
    return labels.kind == "urgent" or labels.priority == "P0" or bool(labels.should_escalate)


def consider_alert(moment: Moment, record: Record, *, card_is_new: bool = False) -> None:
    """Call someone, unless this report or its original already has, at this priority or a higher one."""
    record.unheard = False
    if not needs_alert(record) or record.status == "resolved" or record.trial_channel:
        return
    level = int((record.priority or "P1")[1])
    # With no decision its priority is only a guess, which is no reason to call again.
    enough = level if record.labels.priority else 1
    original = moment.ledger.get(record.duplicate_of) or record
    group_call = original.group_call
    if group_call and moment.now - group_call.at > _CALL_COVERS_SECONDS:
        group_call = None
    if any(call and call.level <= enough for call in (*record.calls, group_call)):
        return
    if not (moment.oncall or moment.has_pager or moment.policy.escalation.incident_channel):
        record.unheard = True
        return
    call = Call(at=moment.now, level=level, who=moment.oncall, in_card=card_is_new and not record.quiet)
    record.calls = [call]
    original.group_call = call
    moment.note(record, "alerted", detail=moment.oncall or "")
    if not call.in_card and call.who:  # A mention that an edit adds notifies no one.
        notify(record, "call", call.who)


def call_again(moment: Moment, record: Record) -> None:
    record.calls.append(Call(at=moment.now, level=record.calls[-1].level, who=moment.oncall))
    moment.note(record, "alerted again", detail=moment.oncall or "")
    notify(record, "call again", moment.oncall)


def pager_state(record: Record) -> tuple[PagerState, int] | None:
    """What the pager should have been told last."""
    if not record.calls:
        return None
    states: dict[str, PagerState] = {"open": "trigger", "taken": "acknowledge", "resolved": "resolve"}
    return states[record.status], record.calls[-1].level
