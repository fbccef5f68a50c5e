"""After any change to a report, works out again what follows from it for its group."""

from agent.work.alerts import callers, consider_alert, pager_state
from agent.work.moment import Moment
from agent.work.timers import plan_timers
from schemas.record import Record


def review(moment: Moment, record: Record, *, alert: bool, card_is_new: bool = False) -> None:
    """`alert` says that the change is one that may call someone."""
    if alert:
        consider_alert(moment, record, card_is_new=card_is_new)
    original = moment.original_of(record)
    for member in {each.id: each for each in (record, original, *callers(moment, original))}.values():
        before = (member.page, member.raised_to)
        member.page = pager_state(member, original)
        member.raised_to = moment.ledger.top_priority_under(member) if member.duplicates else None
        plan_timers(moment, member)
        if member is not record and before != (member.page, member.raised_to):
            moment.wake(member)
