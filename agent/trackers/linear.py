"""Linear. The issue's id is made from the report's, so Linear itself turns a second one away."""

import re
from contextlib import suppress
from typing import Any
from uuid import UUID

import aiohttp

from agent.trackers.api import Api
from agent.trackers.errors import NotTaken, TrackerRefusal, TrackerUnsure
from agent.trackers.markup import headline, markdown
from agent.trackers.tracker import Remember
from schemas.trackers import Filed, LinearPolicy, Ticket

_LONGEST_TITLE = 255
_LONGEST_DESCRIPTION = 65_536
_PRIORITIES = {None: 0, "P0": 1, "P1": 2, "P2": 3, "P3": 4}
_TEMPORARY = re.compile(r"internal.?(server.?)?error|lock.?timeout|already exists|conflict", re.IGNORECASE)

_CREATE = "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { issue { identifier url } } }"
_ISSUE = "query($id: String!) { issue(id: $id) { identifier url } }"
_TEAMS = "query($filter: TeamFilter) { teams(filter: $filter) { nodes { id } } }"


class Linear:
    name = "Linear"

    def __init__(self, policy: LinearPolicy, token: str, http: aiohttp.ClientSession) -> None:
        self._team = policy.team
        self._team_is_id = bool(re.fullmatch(r"\w{8}(-\w{4}){3}-\w{12}", policy.team))
        self._api = Api(self.name, http, policy.api_url, {"Authorization": token})

    async def file(self, ticket: Ticket, *, sent_at: float | None, remember: Remember) -> Filed:
        issue = {
            "id": str(UUID(ticket.fingerprint, version=4)),
            "teamId": self._team if self._team_is_id else await self._find_team(),
            "title": headline(ticket.title, _LONGEST_TITLE),
            "description": markdown(ticket, _LONGEST_DESCRIPTION),
            "priority": _PRIORITIES[ticket.priority],
        }
        with self._api.reading():
            try:
                return _filed((await self._ask(_CREATE, input=issue))["issueCreate"])
            except NotTaken:
                raise
            except (TrackerRefusal, TrackerUnsure):
                # A repeated id has no error code of its own, so any error may mean that the issue exists.
                with suppress(TrackerRefusal):
                    return _filed(await self._ask(_ISSUE, id=issue["id"]))
                raise

    async def check(self) -> None:
        await self._find_team()

    async def _find_team(self) -> str:
        wanted = {"id": {"eq": self._team}} if self._team_is_id else {"key": {"eq": self._team.upper()}}
        with self._api.reading():
            if teams := (await self._ask(_TEAMS, filter=wanted))["teams"]["nodes"]:
                return str(teams[0]["id"])
        raise TrackerRefusal(
            f"Linear shows no team {self._team}: set tracker.team to the prefix of the team's issues, "
            "and give the key access to that team."
        )

    async def _ask(self, query: str, **variables: object) -> Any:
        status, body = await self._api.call("POST", json={"query": query, "variables": variables})
        errors = (body or {}).get("errors") or []
        codes = {error.get("extensions", {}).get("code") for error in errors}
        if "RATELIMITED" in codes:
            raise self._api.throttled()
        if status == 401 or "AUTHENTICATION_ERROR" in codes:
            raise TrackerRefusal("Linear rejected the key: put a valid API key in GATEPOST_TRACKER_TOKEN.")
        if any(_TEMPORARY.search(text) for text in [*map(str, codes), *(e["message"] for e in errors)]):
            raise TrackerUnsure("Linear could not finish the request. Try again later.")
        if errors or status >= 400:
            raise TrackerRefusal(
                f"Linear refused the request: check that the key may read and create issues in {self._team}, "
                "and that the workspace is within its plan's limit."
            )
        return body["data"]


def _filed(holder: Any) -> Filed:
    return Filed(key=holder["issue"]["identifier"], url=holder["issue"]["url"])
