import pytest
from pydantic import SecretStr

from agent.trackers import PagerDuty, TrackerRefusal, TrackerUnsure
from tests.support.trackers import PagerDutyServer


@pytest.fixture
async def server():
    async with PagerDutyServer() as server:
        yield server


@pytest.fixture
def pager(server, http):
    return PagerDuty(http, server.env()["GATEPOST_PAGERDUTY_URL"], SecretStr(server.token))


@pytest.mark.parametrize("key", ["report-1", "k" * 300])
async def test_an_alert_follows_its_report(server, pager, key):
    await pager.trigger(key, "prod is down\n" * 500, "critical", "https://acme.example/p1")
    assert server.alerts[0]["links"][0]["href"] == "https://acme.example/p1"
    await pager.acknowledge(key)
    assert server.alerts[0]["status"] == "acknowledged"
    await pager.resolve(key)
    await pager.trigger(key, "", "error", None)
    assert [alert["status"] for alert in server.alerts] == ["resolved", "triggered"]


@pytest.mark.parametrize("fault", ["drop", 429, 500])
async def test_a_retry_pages_once(server, pager, fault):
    server.fail(fault)
    with pytest.raises(TrackerUnsure):
        await pager.trigger("report-1", "prod is down", "critical", None)
    await pager.trigger("report-1", "prod is down", "critical", None)
    assert len(server.alerts) == 1


async def test_a_wrong_key_is_refused_with_the_remedy(server, http):
    pager = PagerDuty(http, server.env()["GATEPOST_PAGERDUTY_URL"], SecretStr("wrong"))
    with pytest.raises(TrackerRefusal, match="GATEPOST_PAGERDUTY_KEY"):
        await pager.resolve("report-1")
