"""Jira Cloud. A ticket is found again by a label, through a search that lags."""

from base64 import b64encode
from typing import Any

import aiohttp

from agent.text import one_line
from agent.trackers.api import Answer, Api
from agent.trackers.errors import TrackerRefusal
from agent.trackers.markup import document, headline
from agent.trackers.tracker import Remember, in_doubt, require_settled
from schemas.trackers import Filed, JiraPolicy, Ticket

_LONGEST_SUMMARY = 255
_LONGEST_DESCRIPTION = 32_767


class Jira:
    name = "Jira"

    def __init__(self, policy: JiraPolicy, token: str, http: aiohttp.ClientSession) -> None:
        self._policy = policy
        login = b64encode(f"{policy.email}:{token}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Accept": "application/json"}
        self._api = Api(self.name, http, f"{policy.api_url or policy.site}/rest/api/3", headers)

    async def file(self, ticket: Ticket, *, sent_at: float | None, remember: Remember) -> Filed:
        label = f"gatepost-{ticket.fingerprint}"
        if sent_at is not None:
            if filed := await self._find(label):
                return filed
            require_settled(self.name, sent_at, self._policy.search_lag_seconds)
        # No priority: each site names its own, and many projects do not have the field.
        fields = {
            "project": {"key": self._policy.project},
            "issuetype": {"name": self._policy.issue_type},
            "summary": headline(ticket.title, _LONGEST_SUMMARY),
            "description": document(ticket, _LONGEST_DESCRIPTION),
            "labels": [label],
        }
        async with in_doubt(remember):
            created = self._accepted(await self._api.call("POST", "/issue", json={"fields": fields}))
        with self._api.reading():
            return self._filed(created)

    async def check(self) -> None:
        project = self._accepted(await self._api.call("GET", f"/project/{self._policy.project}"))
        with self._api.reading():
            types = [kind["name"] for kind in project["issueTypes"] if not kind.get("subtask")]
        if self._policy.issue_type not in types:
            raise TrackerRefusal(
                f"{self._policy.project} has no issue type {self._policy.issue_type!r}: "
                f"set tracker.issue_type to one of {one_line(', '.join(types), 200)}."
            )

    async def _find(self, label: str) -> Filed | None:
        # In any project, since someone may have moved it.
        query: dict[str, str | int] = {"jql": f'labels = "{label}" ORDER BY created ASC', "fields": "key"}
        found = self._accepted(await self._api.call("GET", "/search/jql", query=query))
        with self._api.reading():
            return self._filed(found["issues"][0]) if found["issues"] else None

    def _filed(self, issue: Any) -> Filed:
        return Filed(key=issue["key"], url=f"{self._policy.site}/browse/{issue['key']}")

    def _accepted(self, answer: Answer) -> Any:
        match answer:
            case Answer(401):
                raise TrackerRefusal(
                    "Jira rejected the login: check tracker.email and GATEPOST_TRACKER_TOKEN. "
                    "A scoped token also needs tracker.api_url."
                )
            case Answer(400, {"errors": dict(faults)}) if faults and "project" not in faults:
                raise TrackerRefusal(
                    f"Jira refused these fields: {one_line(', '.join(faults), 200)}. Set tracker.issue_type "
                    "to a type that has Description and Labels, and requires nothing but Summary."
                )
            case Answer(status) if status >= 400:
                raise TrackerRefusal(
                    f"Jira denies access to {self._policy.project} (HTTP {status}): check tracker.site, "
                    "tracker.project, and that the token is valid and may browse and create issues there."
                )
        return answer.body
