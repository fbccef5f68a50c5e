"""A bare Bolt app on the local Slack, over each transport."""

from types import SimpleNamespace

import pytest
from aiohttp import web
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.sandbox.slack import LocalSlack


@pytest.fixture
async def slack():
    async with LocalSlack(deadline=30) as slack:
        yield slack


@pytest.fixture
def client(slack):
    env = slack.env()
    return AsyncWebClient(env["SLACK_BOT_TOKEN"], base_url=env["GATEPOST_SLACK_API_URL"], retry_handlers=[])


@pytest.fixture
def ada(slack):
    return slack.add_person("Ada")


@pytest.fixture
def bugs(slack, ada, ben):
    return slack.add_channel("bugs", members=[ada, ben])


@pytest.fixture(params=["socket", "http"])
async def bolt(request, slack, client):
    """`bolt.app` takes listeners, and `bolt.events` holds the events that it has received."""
    app = AsyncApp(client=client, signing_secret=slack.delivery.signing_secret, process_before_response=True)
    events = []

    async def note(event):
        events.append(event)

    for kind in {name.partition(".")[0] for name in slack.events}:
        app.event(kind)(note)
    if request.param == "socket":
        handler = AsyncSocketModeHandler(app, slack.env()["SLACK_APP_TOKEN"])
        await handler.connect_async()
        stop = handler.close_async
    else:
        runner = web.AppRunner(app.web_app())
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        slack.env(http=f"http://127.0.0.1:{runner.addresses[0][1]}")
        stop = runner.cleanup
    await slack.connected()
    yield SimpleNamespace(app=app, events=events)
    await stop()


@pytest.fixture
def ben(slack):
    return slack.add_person("Ben")
