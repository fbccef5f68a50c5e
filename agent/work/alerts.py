"""Who is called for a report, and when one call serves its whole group: an original and its duplicates."""

from agent.work.moment import Moment, notify
from schemas.record import Call, PagerState, Record, Route

# An original that nobody resolved last week must not silence today's outage.
_CALL_COVERS_SECONDS = 4 * 3600


def needs_alert(record: Record) -> bool:
    labels = record.labels
    called_for = labels.kind == "urgent" or labels.priority == "P0" or bool(labels.should_escalate)
    return called_for and record.corrections.should_escalate is not False


def alert_level(record: Record) -> int | None:
    return int((record.priority or "P1")[1]) if needs_alert(record) else None


def consider_alert(moment: Moment, record: Record, *, card_is_new: bool = False) -> None:
    """Call someone, unless a live alert of its group already has, at this priority or a higher one."""
    record.unheard = False
    level = alert_level(record)
    if level is None or record.status == "resolved" or record.trial_channel:
        return
    # With no decision its priority is only a guess, which is no reason to call again.
    enough = level if record.labels.priority else 1
    original = moment.original_of(record)
    live = [member.calls[0] for member in callers(moment, original) if member.status != "resolved"]
    recent = [call for call in live if moment.now - call.at < _CALL_COVERS_SECONDS]
    if any(call.level <= enough for call in (*record.calls, *recent)):
        return
    who = moment.oncall
    offered: dict[Route, object] = {
        "pager": moment.has_pager,
        "channel": moment.policy.escalation.incident_channel,
    }
    routes = [route for route, is_set in offered.items() if is_set]
    if not who and not routes:
        record.unheard = True
        return
    record.calls, record.failed_routes = [Call(at=moment.now, level=level, who=who, routes=routes)], []
    original.callers = list(dict.fromkeys([*original.callers, record.id]))
    moment.note(record, "alerted", detail=who or "")
    if who and not card_is_new:  # A mention that an edit adds notifies no one.
        notify(record, "call", who)


def call_again(moment: Moment, record: Record) -> None:
    who = moment.oncall
    record.calls.append(record.calls[-1].model_copy(update={"at": moment.now, "who": who}))
    moment.note(record, "alerted again", detail=who or "")
    notify(record, "call again", who)


def callers(moment: Moment, original: Record) -> list[Record]:
    """The members of its group that have an alert."""
    members = filter(None, map(moment.ledger.get, original.callers))
    return [member for member in members if member.calls and original.id in (member.id, member.duplicate_of)]


def pager_state(record: Record, original: Record) -> tuple[PagerState, int] | None:
    """An owner from before the alert does not answer it: the on-call person must still hear."""
    if not record.calls or record.status == "resolved":
        return record.page and ("resolve", 0)
    call, events = record.calls[0], (*record.history, *original.history)
    answered = any(event.what in ("take", "assign") and event.at > call.at for event in events)
    return "acknowledge" if answered else "trigger", call.level
