"""Acks, retries, sockets and rate limits, seen from a bare client."""

import aiohttp
import pytest

from bot.sandbox.slack import LocalSlack, NotAcknowledgedError


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


async def call(http, slack, method, token="SLACK_BOT_TOKEN", **form):
    env = slack.env()
    return await http.post(env["GATEPOST_SLACK_API_URL"] + method, data={"token": env[token], **form})


async def connect(http, slack):
    opened = await call(http, slack, "apps.connections.open", "SLACK_APP_TOKEN")
    socket = await http.ws_connect((await opened.json())["url"])
    assert (await socket.receive_json())["type"] == "hello"
    return socket


async def test_an_unacked_event_is_retried_three_times_and_a_command_never(http):
    async with LocalSlack(deadline=0.02, retry_delays=(0, 0, 0)) as slack:
        socket, ada = await connect(http, slack), slack.add_person("Ada")
        await ada.post(ada.dm, "hello")
        envelopes = [await socket.receive_json() for _ in range(4)]
        assert [envelope["retry_attempt"] for envelope in envelopes] == [0, 1, 2, 3]
        assert len({envelope["payload"]["event_id"] for envelope in envelopes}) == 1
        with pytest.raises(NotAcknowledgedError):
            await ada.command(ada.dm, "/mail")
        await slack.until(lambda: not slack.delivery.tasks)
        assert [ack.seconds for ack in slack.acks] == [None] * 5


async def test_one_payload_can_reach_every_socket_and_each_is_told_to_disconnect(http, slack, ada):
    sockets = [await connect(http, slack) for _ in range(2)]
    slack.delivery.to_every_socket = True
    await ada.post(ada.dm, "hello", wait=False)
    assert [(await socket.receive_json())["payload"]["event"]["text"] for socket in sockets] == ["hello"] * 2
    await slack.disconnect("warning")
    assert [(await socket.receive_json())["reason"] for socket in sockets] == ["warning"] * 2


async def test_rate_limits_count_calls_per_method(http):
    async with LocalSlack(rate_limits=True) as slack:
        answers = [await call(http, slack, "conversations.list") for _ in range(21)]
        assert [answer.status for answer in answers] == [200] * 20 + [429]
        assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
        assert (await call(http, slack, "auth.test")).status == 200


async def test_a_wait_that_fails_shows_the_workspace(slack, ada, bugs):
    message = await ada.post(bugs, "anyone there?")
    with pytest.raises(AssertionError, match=r"(?s)#bugs.*anyone there\?"):
        await slack.until(lambda: message.replies[0], timeout=0)
