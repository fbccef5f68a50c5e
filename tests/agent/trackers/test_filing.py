import time
import tomllib

import pytest
from pydantic import SecretStr

from agent.trackers import TrackerRefusal, TrackerUnsure, open_tracker
from schemas.policy import Policy
from schemas.trackers import Ticket
from tests.support.trackers import GitHubServer, JiraServer, LinearServer

TICKET = Ticket(
    key="T1:C1:17.1",
    title="Invoice export fails",
    fields=[("System", "invoices"), ("Steps", "1. Open\n2. Export")],
    text="导出 gives a 500 since Monday",
    link="https://acme.example/archives/C1/p171",
    priority="P1",
    confidential=False,
)


class Caller:
    """Keeps `sent_at` as a job does."""

    def __init__(self, server, http, token=None, **changes):
        policy = Policy(tracker=tomllib.loads(server.policy_toml())["tracker"] | changes).tracker
        self.tracker = open_tracker(policy, SecretStr(token or server.token), http)
        self.sent_at = None

    async def remember(self, when):
        self.sent_at = when

    async def file(self, **changes):
        ticket = TICKET.model_copy(update=changes)
        return await self.tracker.file(ticket, sent_at=self.sent_at, remember=self.remember)

    async def file_in_the_end(self):
        """Between tries, a few minutes pass."""
        for _ in range(5):
            try:
                return await self.file()
            except TrackerUnsure:
                self.sent_at = self.sent_at and self.sent_at - 300
        pytest.fail("never filed")


@pytest.fixture(
    params=[GitHubServer, lambda: JiraServer(lag=0), lambda: JiraServer(lag=0, scoped=True), LinearServer],
    ids=["github", "jira", "jira-scoped", "linear"],
)
async def server(request):
    async with request.param() as server:
        yield server


async def test_a_ticket_carries_the_report_its_fields_and_a_link_back(server, http):
    caller = Caller(server, http)
    await caller.tracker.check()
    filed = await caller.file()
    [issue] = server.issues
    assert (filed.key, filed.url, TICKET.title) == (issue["key"], issue["url"], issue["title"])
    for part in (TICKET.text, "invoices", "1. Open\n2. Export", TICKET.link):
        assert part in issue["body"]


@pytest.mark.parametrize(
    ("how", "after"),
    [("drop", True), ("drop", False), ("garble", True), (500, True), (502, False), (429, False)],
)
async def test_a_fault_and_its_retries_file_one_ticket(server, http, how, after):
    server.fail(how, after=after, times=2)
    filed = await Caller(server, http).file_in_the_end()
    assert [issue["key"] for issue in server.issues] == [filed.key]


async def test_a_job_that_runs_again_gets_the_same_ticket(server, http):
    caller = Caller(server, http)
    first = await caller.file()
    server.fail(500, on="read")
    assert await caller.file_in_the_end() == first
    assert (await Caller(server, http).file(key="another")) != first
    assert len(server.issues) == 2


async def test_throttling_leaves_no_doubt_to_wait_out(server, http):
    server.fail(429)
    caller = Caller(server, http)
    with pytest.raises(TrackerUnsure, match="limiting"):
        await caller.file()
    assert (await caller.file()).key == server.issues[0]["key"]


@pytest.mark.parametrize("piece", ["x", "😀", "汉", '"\n', "`", "@a ", "\x00", ""])
async def test_any_length_of_text_keeps_to_the_limits(server, http, piece):
    text = piece * 70_000
    await Caller(server, http).file(title=text, text=text, fields=[(text, text)] * 3)
    assert TICKET.link in server.issues[0]["body"]


async def test_a_wrong_token_is_refused_without_being_shown(server, http):
    caller = Caller(server, http, token="wrong-secret")
    for attempt in (caller.tracker.check, caller.file):
        with pytest.raises(TrackerRefusal, match="GATEPOST_TRACKER_TOKEN") as refusal:
            await attempt()
        assert "wrong-secret" not in str(refusal.value)
    assert caller.sent_at is None


@pytest.mark.parametrize("token", [None, SecretStr(" ")])
async def test_a_missing_token_is_named(server, http, token):
    with pytest.raises(TrackerRefusal, match="GATEPOST_TRACKER_TOKEN"):
        open_tracker(Policy(tracker=server.policy()).tracker, token, http)


@pytest.mark.parametrize(
    ("service", "setting"),
    [
        (GitHubServer, "repository"),
        (JiraServer, "project"),
        (JiraServer, "issue_type"),
        (LinearServer, "team"),
    ],
)
async def test_a_wrong_setting_is_named(http, service, setting):
    async with service() as server:
        caller = Caller(server, http, **{setting: "acme/nope" if setting == "repository" else "NOPE"})
        for attempt in (caller.tracker.check, caller.file):
            with pytest.raises(TrackerRefusal, match=f"tracker.{setting}"):
                await attempt()


@pytest.mark.parametrize("service", [GitHubServer, JiraServer])
async def test_nothing_is_sent_during_a_requested_pause(http, service):
    async with service() as server:
        server.fail(429, retry_after=600)
        caller = Caller(server, http)
        for _ in range(2):
            with pytest.raises(TrackerUnsure) as unsure:
                await caller.file()
            assert 300 < unsure.value.retry_after <= 600
        assert len(server.requests) == 1


@pytest.mark.parametrize("service", [JiraServer, LinearServer])
async def test_no_second_ticket_is_filed_while_the_first_is_not_yet_visible(http, service):
    async with service(lag=600) as server:
        caller = Caller(server, http)
        caller.sent_at = time.time() - 86400  # An old try that filed nothing must not shorten the wait.
        server.fail("drop")
        for _ in range(3):
            with pytest.raises(TrackerUnsure):
                await caller.file()
        server.lag = 0
        assert [(await caller.file()).key] == [issue["key"] for issue in server.issues]


async def test_a_security_report_is_filed_only_while_the_repository_is_known_to_be_private(http):
    async with GitHubServer() as server:
        await Caller(server, http).file(key="first", confidential=True)
        caller = Caller(server, http)
        for fault in (500, "garble"):
            server.fail(fault, on="read")
            with pytest.raises(TrackerUnsure):
                await caller.file(confidential=True)
        for private in (False, None, "false"):
            server.repository["private"] = private
            with pytest.raises(TrackerRefusal, match="not private"):
                await caller.file(confidential=True)
        assert len(server.issues) == 1


async def test_github_finds_a_closed_ticket_behind_many_others_and_one_that_quotes_it(http):
    async with GitHubServer() as server:
        caller = Caller(server, http)
        first = await caller.file()
        server.issues[0]["state"] = "closed"
        await Caller(server, http).file(key="another", text=server.issues[0]["body"])
        for _ in range(250):
            server.add_issue("Unrelated")
        assert await caller.file() == first


async def test_github_check_tells_of_dropped_labels_and_disabled_issues(http):
    async with GitHubServer() as server:
        caller = Caller(server, http)
        server.repository["permissions"]["push"] = False
        with pytest.raises(TrackerRefusal, match="drop the labels"):
            await caller.tracker.check()
        server.repository["has_issues"] = False
        for attempt in (caller.tracker.check, caller.file):
            with pytest.raises(TrackerRefusal, match="turned off"):
                await attempt()


async def test_jira_names_a_required_field(http):
    async with JiraServer() as server:
        server.required = ["customfield_10010"]
        with pytest.raises(TrackerRefusal, match="customfield_10010"):
            await Caller(server, http).file()


async def test_linear_takes_a_team_id_and_maps_priorities(http):
    async with LinearServer() as server:
        for priority in ("P0", "P3", None):
            await Caller(server, http, team=server.team_id).file(key=str(priority), priority=priority)
        assert [issue["priority"] for issue in server.issues] == [1, 4, 0]
