"""How Slack reaches the bot: over a socket that the bot opens, or by signed HTTP."""

import asyncio
import copy
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import structlog
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError
from slack_bolt.logger.messages import warning_client_prioritized_and_token_skipped
from slack_bolt.response import BoltResponse
from slack_sdk.errors import SlackApiError

from agent.errors import GatepostError
from bot.metrics import ACK_SECONDS
from bot.pace import Pace
from bot.slack.api import SlackApi, SlackRefusal, SlackUnsure
from bot.slack.directory import Directory
from bot.slack.manifest import EVENTS_PATH
from schemas.settings import Settings

log = structlog.get_logger()
# Bolt would say this at every start where SLACK_BOT_TOKEN is in the environment.
logging.getLogger("slack_bolt.AsyncApp").addFilter(
    lambda record: record.msg != warning_client_prioritized_and_token_skipped()
)


class _PacedApp(AsyncApp):
    pace: Pace

    async def async_dispatch(self, req: AsyncBoltRequest) -> BoltResponse:
        with ACK_SECONDS.time(), self.pace.acking():
            return await super().async_dispatch(req)


def create_bolt_app(settings: Settings, api: SlackApi, directory: Directory, pace: Pace) -> AsyncApp:
    async def authorize(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=enterprise_id,
            team_id=team_id,
            bot_token=api.client.token,
            bot_id=directory.bot_id,
            bot_user_id=directory.bot_user,
        )

    client = copy.copy(api.client)
    client.token = None  # Bolt takes it from `authorize`, and warns at every start if it is here too.
    secret = settings.slack_signing_secret
    app = _PacedApp(
        name="gatepost",
        client=client,
        authorize=authorize,
        signing_secret=secret.get_secret_value() if secret else "unused in Socket Mode",
        process_before_response=True,  # The ack waits until the listener has stored the event.
        raise_error_for_unhandled_request=True,
    )
    app.pace = pace

    @app.error
    async def on_error(error: Exception) -> BoltResponse:
        if isinstance(error, BoltUnhandledRequestError):
            return BoltResponse(status=200)
        log.error("a request from Slack was not acknowledged", exc_info=error)
        return BoltResponse(status=500)

    return app


@asynccontextmanager
async def connected(
    settings: Settings, api: SlackApi, app: AsyncApp, site: web.Application, on_reconnect: Callable[[], None]
) -> AsyncIterator[None]:
    """Serve `site` and receive from Slack. `on_reconnect` is called whenever events may have been missed."""
    async with AsyncExitStack() as stack:
        socket = None
        if settings.slack_app_token:
            socket = AsyncSocketModeHandler(app, settings.slack_app_token.get_secret_value(), ping_interval=5)
            stack.push_async_callback(socket.close_async)
        else:

            async def receive(request: web.Request) -> web.Response:
                return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

            site.router.add_post(EVENTS_PATH, receive)

        async def health(_request: web.Request) -> web.Response:
            alive = await (socket.client.is_connected() if socket else _token_works(api))
            return web.json_response(
                {"slack": "connected" if alive else "disconnected"}, status=200 if alive else 503
            )

        site.router.add_get("/healthz", health)
        site.router.add_get("/metrics", _metrics)
        await stack.enter_async_context(_serving(site, settings))
        if socket:
            await _open_socket(socket, on_reconnect)
        else:
            on_reconnect()
        yield


@asynccontextmanager
async def _serving(site: web.Application, settings: Settings) -> AsyncIterator[None]:
    runner = web.AppRunner(site, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            raise GatepostError(
                f"Cannot listen on {settings.host}:{settings.port} ({error.strerror}). "
                "Change GATEPOST_HOST or GATEPOST_PORT."
            ) from error
        yield
    finally:
        await runner.cleanup()


async def _open_socket(socket: AsyncSocketModeHandler, on_reconnect: Callable[[], None]) -> None:
    async def on_frame(_client: object, frame: dict[str, Any], _raw: object) -> None:
        if frame.get("type") == "hello":
            on_reconnect()

    socket.client.message_listeners.append(on_frame)
    try:  # The SDK would retry a bad token for ever.
        socket.client.wss_uri = await socket.client.issue_new_wss_url()
    except SlackApiError as error:
        raise GatepostError(
            f"Slack refused SLACK_APP_TOKEN ({error.response.get('error')}). "
            "It must be an app-level token (xapp-…) with connections:write."
        ) from error
    await socket.connect_async()  # type: ignore[no-untyped-call]


async def _token_works(api: SlackApi) -> bool:
    try:
        await asyncio.wait_for(api.call_once("auth.test"), 3)
    except (SlackRefusal, SlackUnsure, TimeoutError):
        return False
    return True


async def _metrics(_request: web.Request) -> web.Response:
    return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})
