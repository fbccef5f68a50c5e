"""Serves the page on loopback, to itself alone."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from zoneinfo import ZoneInfo

from aiohttp import web
from aiohttp.typedefs import Handler

from agent.errors import GatepostError
from bot.sandbox.mail import Received
from bot.sandbox.page.actions import perform
from bot.sandbox.page.state import seen_by
from bot.sandbox.slack import LocalSlack, NotAcknowledgedError, Person, emoji
from bot.sandbox.slack.wire import Json, SlackError

STATIC = Path(__file__).with_name("static")
MAX_REQUEST = 40 * 2**20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@asynccontextmanager
async def serving(
    slack: LocalSlack, received: Sequence[Received], guide: Json, port: int
) -> AsyncIterator[str]:
    """Serve the page and yield its address. `guide` holds the examples, the logins and the model's name."""
    page = _Page(slack, received, guide)
    app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_REQUEST)
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/", page.index)
    app.router.add_get("/setup", page.setup)
    app.router.add_get("/as/{person}/live", page.live)
    app.router.add_post("/as/{person}/act", page.act)
    app.router.add_static("/static", STATIC)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise GatepostError(
                f"Port {port} is taken or not allowed. Choose another with --port."
            ) from error
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    # Another site can point its own name at 127.0.0.1 (hence Host), or call across origins (hence Origin).
    # The port is free to differ, so that a forwarded one works.
    own_origin = f"http://{request.host}"
    assumed = None if request.path.startswith("/as/") else own_origin
    local = request.host.partition(":")[0] in ("127.0.0.1", "localhost")
    if not local or request.headers.get("Origin", assumed) != own_origin:
        raise web.HTTPForbidden(text="The demo answers only its own page.")
    return await handler(request)


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


class _Page:
    def __init__(self, slack: LocalSlack, received: Sequence[Received], guide: Json) -> None:
        self.slack = slack
        self.received = received
        self.guide = guide

    def _person(self, request: web.Request) -> Person:
        if person := self.slack.people.get(request.match_info["person"]):
            return person
        raise web.HTTPNotFound(text="The demo has restarted. Reload the page.")

    async def index(self, _request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def setup(self, _request: web.Request) -> web.Response:
        workspace = {
            "people": [{"id": person.id, "name": person.name} for person in self.slack.people.values()],
            "bot": self.slack.bot_user_id,
            "commands": self.slack.features.get("slash_commands", []),
            "shortcuts": self.slack.features.get("shortcuts", []),
            "emoji": emoji.by_name(),
        }
        return web.json_response(self.guide | workspace)

    async def live(self, request: web.Request) -> web.WebSocketResponse:
        person = self._person(request)
        with suppress(LookupError, ValueError, OSError):  # The people live wherever the browser does.
            zone = ZoneInfo(request.query["tz"]).key
            for each in self.slack.people.values():
                each.tz = zone
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        pushing = asyncio.create_task(self._push_changes(person, socket))
        try:
            await socket.receive()  # The page sends nothing, so this is its goodbye.
        finally:
            pushing.cancel()
        return socket

    async def _push_changes(self, person: Person, socket: web.WebSocketResponse) -> None:
        shown = None
        with suppress(ConnectionError):
            while True:
                current = self.slack.version, len(self.received)
                if current == shown:
                    await self.slack.changed(0.25)
                else:
                    shown = current
                    await socket.send_json(seen_by(person, self.slack, self.received))

    async def act(self, request: web.Request) -> web.Response:
        try:
            return web.json_response(await perform(self._person(request), await request.json()))
        except (LookupError, ValueError, SlackError, NotAcknowledgedError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        finally:
            self.slack.touch()
