"""GitHub, Jira, Linear and PagerDuty on loopback, refusing what the real services refuse.

Each has `issues` (PagerDuty: `events` and `alerts`), `violations` (malformed requests) and `fail()`.
"""

import json
import re
import time
import uuid
from base64 import b64encode
from datetime import datetime

from aiohttp import web

from tests.support.stand_in import StandIn, answer


def units(text):
    return len(text.encode("utf-16-le")) // 2


class GitHubServer(StandIn):
    def __init__(self, private=True):
        super().__init__()
        self.repository = {"private": private, "has_issues": True, "permissions": {"push": True}}

    def policy(self):
        return {"kind": "github", "repository": "acme/shop", "labels": ["triage"], "api_url": self.url}

    def routes(self):
        issues = "/repos/acme/shop/issues"
        return [
            web.get("/repos/acme/shop", self._show),
            web.get(issues, self._list),
            web.post(issues, self._create),
        ]

    def unauthorized(self, header):
        return None if header == f"Bearer {self.token}" else answer({"message": "Bad credentials"}, 401)

    def throttled(self, seconds):
        message = "You have exceeded a secondary rate limit."
        return answer({"message": message}, 403, {"Retry-After": str(seconds)} if seconds else None)

    def add_issue(self, title, body=None, labels=()):
        number = len(self.issues) + 1
        url = f"{self.url}/acme/shop/issues/{number}"
        issue = {"number": number, "key": f"#{number}", "html_url": url, "url": url, "state": "open"}
        self.issues.append(issue | {"title": title, "body": body, "labels": list(labels), "at": time.time()})
        return self.issues[-1]

    async def _show(self, _):
        return answer(self.repository)

    async def _list(self, request):
        state = request.query.get("state", "open")
        since = datetime.fromisoformat(request.query.get("since", "2000-01-01T00:00:00Z")).timestamp()
        found = [i for i in reversed(self.issues) if state in ("all", i["state"]) and i["at"] >= since]
        size = min(int(request.query.get("per_page", 30)), 100)
        return answer(found[(int(request.query.get("page", 1)) - 1) * size :][:size])

    async def _create(self, request):
        sent = await request.json()
        if not self.repository["has_issues"]:
            return answer({"message": "Issues are disabled for this repo"}, 410)
        if names := self.broken(title=0 < len(sent["title"].strip()) <= 256, body=len(sent["body"]) <= 65536):
            return answer({"message": "Validation Failed", "errors": [{"field": n} for n in names]}, 422)
        labels = sent.get("labels", []) if self.repository["permissions"]["push"] else []
        return answer(self.add_issue(sent["title"], sent["body"], labels), 201)


def adf_texts(document):
    """The text nodes of a valid document made of paragraphs and code blocks, or else None."""
    match document:
        case {"type": "doc", "version": 1, "content": list(blocks)}:
            nodes = [(block["type"], node) for block in blocks for node in block["content"]]
            if all(
                node["type"] == "text"
                and node["text"]
                and (parent == "paragraph" or (parent == "codeBlock" and "marks" not in node))
                for parent, node in nodes
            ):
                return [node for _, node in nodes]
    return None


class JiraServer(StandIn):
    """A new issue is missing from search for `lag` seconds. A `scoped` token works only at the gateway."""

    email = "bot@acme.example"

    def __init__(self, lag=0.3, scoped=False):
        super().__init__()
        self.lag, self.required = lag, []
        self._gateway = "/ex/jira/cloud-1" if scoped else ""

    def policy(self):
        policy = {"kind": "jira", "site": self.url, "project": "OPS", "email": self.email}
        gateway = {"api_url": self.url + self._gateway} if self._gateway else {}
        return policy | gateway | {"search_lag_seconds": self.lag + 3}

    def routes(self):
        api = f"{self._gateway}/rest/api/3"
        return [
            web.post(f"{api}/issue", self._create),
            web.get(f"{api}/project/OPS", self._project),
            web.get(f"{api}/search/jql", self._search),
            web.route("*", f"{api}/search", self._gone),
        ]

    def unauthorized(self, header):
        login = b64encode(f"{self.email}:{self.token}".encode()).decode()
        return None if header == f"Basic {login}" else web.Response(text="Unauthorized", status=401)

    async def _gone(self, _):
        self.broken(old_search=False)
        return answer({"errorMessages": ["The requested API has been removed."]}, 410)

    async def _project(self, _):
        return answer({"key": "OPS", "issueTypes": [{"name": "Task"}, {"name": "Bug"}]})

    async def _search(self, request):
        label = re.search(r'labels = "([^"]+)"', request.query["jql"])[1]
        found = [i for i in self.issues if label in i["labels"] and i["at"] + self.lag <= time.time()]
        shown = ("id", "key") if "fields" in request.query else ("id",)
        return answer({"issues": [{name: issue[name] for name in shown} for issue in found], "isLast": True})

    async def _create(self, request):
        sent = (await request.json())["fields"]
        summary, description, labels = sent["summary"], sent["description"], sent.get("labels", [])
        texts = adf_texts(description)
        names = self.required + self.broken(
            project=sent["project"] == {"key": "OPS"},
            issuetype=sent["issuetype"]["name"] in ("Task", "Bug"),
            summary=0 < units(summary.strip()) <= 255 and len(summary.splitlines()) == 1,
            description=texts is not None and units(json.dumps(description, ensure_ascii=False)) <= 32767,
            labels=all(re.fullmatch(r"\S{1,255}", label) for label in labels),
        )
        if names:
            return answer({"errorMessages": [], "errors": dict.fromkeys(names, "Not valid.")}, 400)
        number = len(self.issues) + 1
        named = {"id": str(10000 + number), "key": f"OPS-{number}"}
        body = "\n".join(
            " ".join([node["text"], *(m["attrs"]["href"] for m in node.get("marks", []) if "attrs" in m)])
            for node in texts
        )
        shown = {"title": summary, "body": body, "url": f"{self.url}/browse/OPS-{number}"}
        self.issues.append(named | shown | {"document": description, "labels": labels, "at": time.time()})
        return answer(named, 201)


def graphql_error(code, message, status=200):
    return answer({"data": None, "errors": [{"message": message, "extensions": {"code": code}}]}, status)


class LinearServer(StandIn):
    """A new issue cannot be fetched for `lag` seconds, though its id is taken at once."""

    team_id = "9cfb482a-81e3-4154-b5b9-2c805e70a02d"

    def __init__(self, lag=0):
        super().__init__()
        self.lag = lag

    def policy(self):
        return {"kind": "linear", "team": "ENG", "api_url": f"{self.url}/graphql"}

    def routes(self):
        return [web.post("/graphql", self._graphql)]

    def unauthorized(self, header):
        return None if header == self.token else graphql_error("AUTHENTICATION_ERROR", "Not signed in", 400)

    def throttled(self, seconds):
        return graphql_error("RATELIMITED", "Rate limit exceeded", 400)

    async def creates(self, request):
        return "issueCreate" in (await request.json())["query"]

    async def _graphql(self, request):
        sent = await request.json()
        variables = sent["variables"]
        if await self.creates(request):
            return self._create(variables["input"])
        if "teams(" in sent["query"]:
            known = variables["filter"] in ({"key": {"eq": "ENG"}}, {"id": {"eq": self.team_id}})
            return answer({"data": {"teams": {"nodes": [{"id": self.team_id}] if known else []}}})
        for issue in self.issues:
            if issue["id"] == variables["id"] and issue["at"] + self.lag <= time.time():
                return answer({"data": {"issue": issue}})
        return graphql_error("INPUT_ERROR", "Entity not found: Issue")

    def _create(self, sent):
        sent = {"id": str(uuid.uuid4())} | sent
        if self.broken(
            id=uuid.UUID(sent["id"]).version == 4,
            teamId=sent["teamId"] == self.team_id,
            title=0 < units(sent["title"].strip()) <= 255,
            priority=sent.get("priority", 0) in range(5),
        ):
            return graphql_error("INVALID_INPUT", "Argument Validation Error")
        if any(issue["id"] == sent["id"] for issue in self.issues):
            return graphql_error("INPUT_ERROR", "Conflict on insert of Issue")
        key = f"ENG-{len(self.issues) + 1}"
        named = {"identifier": key, "key": key, "url": f"{self.url}/acme/issue/{key}"}
        self.issues.append(sent | named | {"body": sent["description"], "at": time.time()})
        return answer({"data": {"issueCreate": {"success": True, "issue": self.issues[-1]}}})


class PagerDutyServer(StandIn):
    """`events` holds what was accepted, and `alerts` one entry for each time someone was paged."""

    def __init__(self):
        super().__init__()
        self.events, self.alerts = [], []

    def env(self):
        return {"GATEPOST_PAGERDUTY_KEY": self.token, "GATEPOST_PAGERDUTY_URL": f"{self.url}/v2/enqueue"}

    def policy_toml(self):
        return ""

    def routes(self):
        return [web.post("/v2/enqueue", self._enqueue)]

    def unauthorized(self, header):
        return None

    async def _enqueue(self, request):
        event = await request.json()
        if event.get("routing_key") != self.token:
            return web.Response(text="Invalid routing key", status=400)
        action, key, payload = event["event_action"], event.get("dedup_key", ""), event.get("payload", {})
        follows = action in ("acknowledge", "resolve")
        if names := self.broken(
            event_action=follows or action == "trigger",
            dedup_key=0 < len(key) <= 255,
            summary=follows or 0 < len(payload.get("summary", "")) <= 1024,
            source=follows or payload.get("source"),
            severity=follows or payload.get("severity") in ("critical", "error", "warning", "info"),
        ):
            return answer({"status": "invalid event", "errors": names}, 400)
        self.events.append(event)
        alert = next((a for a in self.alerts if a["dedup_key"] == key and a["status"] != "resolved"), None)
        if alert and follows:
            alert["status"] = action + "d"
        elif not alert and not follows:
            self.alerts.append(
                payload | {"dedup_key": key, "status": "triggered", "links": event.get("links")}
            )
        return answer({"status": "success", "dedup_key": key}, 202)
