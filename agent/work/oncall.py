"""Naming the on-call person from Slack."""

from agent.work.alerts import consider_alert
from agent.work.moment import ONCALL_NOTE, Moment
from agent.work.timers import plan_timers

_STILL_NEWS_SECONDS = 86400


def set_oncall(moment: Moment, who: str | None) -> None:
    """None goes back to the policy. Recent alerts that reached no one are raised now."""
    moment.ledger.set_note(ONCALL_NOTE, who)
    for record in moment.ledger.unheard_since(moment.now - _STILL_NEWS_SECONDS):
        consider_alert(moment, record)
        plan_timers(moment, record)
        moment.wake(record)
