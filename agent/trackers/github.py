"""GitHub Issues. A ticket is found again by a marker in its body, in the issue list: search lags."""

from datetime import UTC, datetime
from typing import Any

import aiohttp

from agent.trackers.api import Answer, Api
from agent.trackers.errors import TrackerRefusal
from agent.trackers.markup import headline, markdown
from agent.trackers.tracker import Remember, in_doubt, require_settled
from schemas.trackers import Filed, GitHubPolicy, Ticket

_LONGEST_TITLE = 256
_LONGEST_BODY = 65_536
_PAGE = 100
_CLOCK_SKEW_SECONDS = 3600
_LIST_LAG_SECONDS = 10  # GitHub may still be working on a request whose connection broke.


class GitHub:
    name = "GitHub"

    def __init__(self, policy: GitHubPolicy, token: str, http: aiohttp.ClientSession) -> None:
        self._policy = policy
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}
        self._api = Api(self.name, http, f"{policy.api_url}/repos/{policy.repository}", headers)

    async def file(self, ticket: Ticket, *, sent_at: float | None, remember: Remember) -> Filed:
        marker = f"<!-- gatepost:{ticket.fingerprint} -->"
        if sent_at is not None:
            if filed := await self._find(marker, sent_at):
                return filed
            require_settled(self.name, sent_at, _LIST_LAG_SECONDS)
        if ticket.confidential and (await self._repository()).get("private") is not True:
            raise TrackerRefusal(
                f"{self._policy.repository} is not private, and this report may be about security or is "
                "from a private channel: file it in a private repository or as a security advisory."
            )
        issue = {
            "title": headline(ticket.title, _LONGEST_TITLE),
            "body": f"{marker}\n\n{markdown(ticket, _LONGEST_BODY - len(marker) - 2)}",
            "labels": self._policy.labels,
        }
        async with in_doubt(remember):
            created = self._accepted(await self._api.call("POST", "/issues", json=issue))
        with self._api.reading():
            return _filed(created)

    async def check(self) -> None:
        repository = await self._repository()
        if repository.get("archived") or repository.get("has_issues") is False:
            raise self._takes_no_issues()
        if self._policy.labels and repository.get("permissions", {}).get("push") is False:
            raise TrackerRefusal(
                f"GitHub would drop the labels: give the token's owner write access to "
                f"{self._policy.repository}, or remove tracker.labels."
            )
        self._accepted(await self._api.call("GET", "/issues", query={"per_page": 1}))

    async def _repository(self) -> dict[str, Any]:
        with self._api.reading():
            return dict(self._accepted(await self._api.call("GET")))

    async def _find(self, marker: str, sent_at: float) -> Filed | None:
        since = f"{datetime.fromtimestamp(sent_at - _CLOCK_SKEW_SECONDS, UTC):%Y-%m-%dT%H:%M:%SZ}"
        page = 1
        while True:
            query: dict[str, str | int] = {"state": "all", "since": since, "per_page": _PAGE, "page": page}
            issues = self._accepted(await self._api.call("GET", "/issues", query=query))
            with self._api.reading():
                for issue in issues:
                    # Only at the start: further down, it is a reporter quoting another ticket.
                    if (issue.get("body") or "").startswith(marker) and "pull_request" not in issue:
                        return _filed(issue)
            if len(issues) < _PAGE:
                return None
            page += 1

    def _accepted(self, answer: Answer) -> Any:
        match answer.status:
            case 401:
                raise TrackerRefusal("GitHub rejected the token: put a valid one in GATEPOST_TRACKER_TOKEN.")
            case 403 | 404:
                raise TrackerRefusal(
                    f"GitHub denies access to {self._policy.repository}: check tracker.repository, "
                    "and give the token write access to its issues."
                )
            case 410:
                raise self._takes_no_issues()
            case status if status >= 400:
                raise TrackerRefusal(f"GitHub refused the request (HTTP {status}): check tracker.labels.")
        return answer.body

    def _takes_no_issues(self) -> TrackerRefusal:
        return TrackerRefusal(
            f"{self._policy.repository} is archived or has issues turned off: change its settings on GitHub."
        )


def _filed(issue: Any) -> Filed:
    return Filed(key=f"#{issue['number']}", url=issue["html_url"])
