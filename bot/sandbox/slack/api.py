"""The HTTP side that the app calls: Web API, response URLs and file downloads."""

import asyncio
import inspect
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web

from bot.sandbox.slack.faults import Fault, RateLimits
from bot.sandbox.slack.methods import METHODS, chat
from bot.sandbox.slack.wire import BOT_USER_ID, Json, SlackError
from bot.sandbox.slack.workspace import Workspace

RESPONSE_USES = 5
RESPONSE_SECONDS = 30 * 60

# Refusals that a correct app meets when it repeats a job or races with a person.
_BLAMELESS = {
    "already_reacted",
    "no_reaction",
    "message_not_found",
    "thread_not_found",
    "file_not_found",
    "not_found",
    "hash_conflict",
    "ratelimited",
    "injected",
}


@dataclass
class Call:
    method: str
    arguments: Json = field(repr=False)
    error: str | None = None
    detail: str = ""
    at: float = field(default_factory=time.monotonic, repr=False)

    @property
    def is_violation(self) -> bool:
        return self.error is not None and self.error not in _BLAMELESS


class Api:
    def __init__(self, slack: Workspace, *, rate_limits: bool) -> None:
        self.slack = slack
        self.bot_token = f"xoxb-sandbox-{secrets.token_hex(12)}"
        self.app_token = f"xapp-sandbox-{secrets.token_hex(12)}"
        self.limits = RateLimits() if rate_limits else None
        self.calls: list[Call] = []
        self.faults: list[Fault] = []

    def routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/api/{method}", self._web_api),
            web.post("/respond/{interaction}", self._respond),
            web.get("/files/{file}/{name}", self._download),
        ]

    async def _web_api(self, request: web.Request) -> web.StreamResponse:
        name = request.match_info["method"]
        body = await (request.json() if request.content_type == "application/json" else request.post())
        arguments = {key: value for key, value in {**request.query, **body}.items() if value is not None}
        token = _bearer(request) or arguments.pop("token", None)

        def run() -> web.Response:
            if name not in METHODS:
                raise SlackError("unknown_method")
            self._authenticate(token, self.app_token if name == "apps.connections.open" else self.bot_token)
            function, scope = METHODS[name]
            if scope:
                self.slack.require(scope)
            if self.limits and (seconds := self.limits.retry_after(name, arguments)):
                raise SlackError("ratelimited", str(seconds))
            headers = {"x-oauth-scopes": ",".join(self.slack.scopes)}
            return web.json_response({"ok": True, **function(self.slack, arguments)}, headers=headers)

        return await self._serve(request, Call(name, arguments), run)

    def _authenticate(self, token: object, expected: str) -> None:
        if token != expected:
            mixed_up = token in (self.bot_token, self.app_token)
            raise SlackError(
                "not_allowed_token_type" if mixed_up else "invalid_auth" if token else "not_authed"
            )

    async def _respond(self, request: web.Request) -> web.StreamResponse:
        arguments = await request.json()

        def run() -> web.Response:
            interaction = self.slack.interactions.get(request.match_info["interaction"])
            if interaction is None or time.monotonic() - interaction.at > RESPONSE_SECONDS:
                raise SlackError("expired_url")
            if interaction.responses >= RESPONSE_USES:
                raise SlackError("used_url")
            interaction.responses += 1
            chat.respond(self.slack, interaction, arguments)
            return web.Response(text="ok")

        return await self._serve(request, Call("response_url", arguments), run, refusal_status=404)

    async def _download(self, request: web.Request) -> web.StreamResponse:
        call = Call("download", dict(request.match_info))

        def run() -> web.Response:
            if _bearer(request) != self.bot_token or "files:read" not in self.slack.scopes:
                # Slack answers with its sign-in page, and a 200.
                call.error = "not_authed"
                return web.Response(
                    text="<!DOCTYPE html><title>Sign in | Slack</title>", content_type="text/html"
                )
            file = self.slack.files.get(request.match_info["file"])
            if file is None or BOT_USER_ID not in file.channel.members:
                raise SlackError("file_not_found")
            return web.Response(body=file.data, content_type=file.wire()["mimetype"])

        return await self._serve(request, call, run, refusal_status=404)

    async def _serve(
        self, request: web.Request, call: Call, run: Callable[[], web.Response], refusal_status: int = 200
    ) -> web.StreamResponse:
        self.calls.append(call)
        fault = next((each for each in self.faults if each.strikes(call.method, call.arguments)), None)
        if fault and not fault.after and (failure := await _inflict(fault, request, call)) is not None:
            return failure
        try:
            response = run()
        except SlackError as error:
            call.error, call.detail = error.code, error.detail
            response = _refusal(error, refusal_status)
        self.slack.touch()
        if fault and fault.after and (failure := await _inflict(fault, request, call)) is not None:
            return failure
        return response


def _bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _refusal(error: SlackError, status: int) -> web.Response:
    body: Json = {"ok": False, "error": error.code}
    if error.code == "ratelimited":
        return web.json_response(body, status=429, headers={"Retry-After": error.detail})
    if error.code == "missing_scope":
        body["needed"] = error.detail
    elif error.detail:
        body["response_metadata"] = {"messages": [f"[ERROR] {error.detail}"]}
    return web.json_response(body, status=status)


async def _inflict(fault: Fault, request: web.Request, call: Call) -> web.Response | None:
    if fault.hook and inspect.isawaitable(result := fault.hook()):
        await result
    await asyncio.sleep(fault.delay)
    if not (fault.drop or fault.status or fault.error):
        return None
    call.error = call.error or "injected"
    if fault.drop and request.transport:
        request.transport.close()
    if fault.status == 429:
        return _refusal(SlackError("ratelimited", str(fault.retry_after)), 429)
    if fault.error:
        return _refusal(SlackError(fault.error), fault.status or 200)
    return web.Response(status=fault.status or 500, text="Server error")
