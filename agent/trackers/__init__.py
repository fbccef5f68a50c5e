"""Filing tickets and paging people."""

import aiohttp
from pydantic import SecretStr

from agent.trackers.errors import TrackerRefusal, TrackerUnsure
from agent.trackers.github import GitHub
from agent.trackers.jira import Jira
from agent.trackers.linear import Linear
from agent.trackers.pagerduty import PagerDuty
from agent.trackers.tracker import Tracker
from schemas.trackers import TrackerPolicy

__all__ = ["PagerDuty", "Tracker", "TrackerRefusal", "TrackerUnsure", "open_tracker"]


def open_tracker(policy: TrackerPolicy, token: SecretStr | None, http: aiohttp.ClientSession) -> Tracker:
    """Makes no request. Keep the result: it remembers when the service asked for a pause."""
    secret = token.get_secret_value().strip() if token else ""
    if not secret:
        raise TrackerRefusal(f"The {policy.kind} tracker has no token: set GATEPOST_TRACKER_TOKEN.")
    match policy.kind:
        case "github":
            return GitHub(policy, secret, http)
        case "jira":
            return Jira(policy, secret, http)
        case "linear":
            return Linear(policy, secret, http)
