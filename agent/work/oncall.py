"""Naming the on-call person from Slack."""

from agent.work.moment import ONCALL_NOTE, Moment
from agent.work.review import review

SET_BY_NOTE = "oncall set by"
_STILL_NEWS_SECONDS = 86400


def set_oncall(moment: Moment, who: str | None, by: str) -> None:
    """None goes back to the policy. Recent alerts that reached no one are raised now."""
    moment.ledger.set_note(ONCALL_NOTE, who)
    moment.ledger.set_note(SET_BY_NOTE, who and by)
    for record in moment.ledger.unheard_since(moment.now - _STILL_NEWS_SECONDS):
        review(moment, record, alert=True)
        moment.wake(record)
