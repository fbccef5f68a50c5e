"""Getting payloads to the app, over Socket Mode or signed HTTP, and timing its acks."""

import asyncio
import hashlib
import hmac
import json
import random
import secrets
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from bot.sandbox.slack.wire import APP_ID, Json

MAX_SOCKETS = 10


class NotAcknowledgedError(AssertionError):
    """The app did not answer a click, command or form in time, which Slack shows the person as an error."""


@dataclass
class Ack:
    kind: str
    attempt: int
    seconds: float | None  # None: it never came, or came too late


class Delivery:
    def __init__(self, deadline: float, retry_delays: Sequence[float]) -> None:
        self.deadline = deadline
        self.retry_delays = retry_delays
        self.signing_secret = secrets.token_hex(16)
        self.request_url: str | None = None
        self.offline = False
        self.to_every_socket = False
        self.acks: list[Ack] = []
        self.connections = 0
        # Each open socket, with the acks it still owes by envelope id.
        self.sockets: dict[web.WebSocketResponse, dict[str, asyncio.Future[Json | None]]] = {}
        self.tasks: set[asyncio.Task[Any]] = set()
        self._random = random.Random(0)
        self._http: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        self.offline = True
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)
        await self.disconnect(None)
        if self._http:
            await self._http.close()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def serve_socket(self, request: web.Request) -> web.StreamResponse:
        if len(self.sockets) >= MAX_SOCKETS:
            raise web.HTTPTooManyRequests
        socket = web.WebSocketResponse(heartbeat=60, timeout=0.5, compress=False)
        await socket.prepare(request)
        owed = self.sockets[socket] = {}
        self.connections += 1
        try:
            hello = {"num_connections": len(self.sockets), "connection_info": {"app_id": APP_ID}}
            await socket.send_json({"type": "hello", **hello})
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.TEXT:
                    ack = frame.json()
                    if (waiting := owed.get(ack.get("envelope_id"))) and not waiting.done():
                        waiting.set_result(ack.get("payload") or {})
        finally:
            self.sockets.pop(socket, None)
            for waiting in owed.values():
                if not waiting.done():
                    waiting.set_result(None)
        return socket

    async def disconnect(self, reason: str | None) -> None:
        for socket in list(self.sockets):
            self.sockets.pop(socket, None)
            with suppress(ConnectionError):
                if reason:
                    await socket.send_json({"type": "disconnect", "reason": reason})
                await socket.close()

    def event(self, payload: Json, attempt: int = 0) -> asyncio.Task[Any] | None:
        """Start delivering an event. The task ends with this attempt; retries go on behind it."""
        if self.offline or not (self.sockets or self.request_url):
            return None
        return self.spawn(self._try_event(payload, attempt))

    async def _try_event(self, payload: Json, attempt: int, delay: float = 0) -> None:
        if delay:
            await asyncio.sleep(delay)
        if await self._send("events_api", payload, attempt) is None and attempt < len(self.retry_delays):
            self.spawn(self._try_event(payload, attempt + 1, self.retry_delays[attempt]))

    async def request(self, kind: str, payload: Json) -> Json:
        """Deliver a click, command or form, which Slack never retries, and return the app's answer."""
        answer = await self._send(kind, payload, 0)
        if answer is None:
            what = payload.get("command") or payload["type"]
            raise NotAcknowledgedError(f"The app did not acknowledge {what} within {self.deadline:g} s.")
        return answer

    async def verify_url(self) -> bool:
        challenge = secrets.token_hex(8)
        answer = await self._post("events_api", {"type": "url_verification", "challenge": challenge}, 0)
        return answer is not None and challenge in (answer.get("challenge"), answer.get("text"))

    async def _send(self, kind: str, payload: Json, attempt: int) -> Json | None:
        if self.offline or not (self.sockets or self.request_url):
            return None
        started, answer = time.perf_counter(), None
        with suppress(TimeoutError):
            async with asyncio.timeout(self.deadline):
                if self.request_url:
                    answer = await self._post(kind, payload, attempt)
                elif self.to_every_socket:
                    answers = await asyncio.gather(
                        *(self._push(s, kind, payload, attempt) for s in self.sockets)
                    )
                    answer = next((each for each in answers if each is not None), None)
                else:
                    answer = await self._push(self._random.choice(list(self.sockets)), kind, payload, attempt)
        self.acks.append(Ack(kind, attempt, None if answer is None else time.perf_counter() - started))
        return answer

    async def _push(
        self, socket: web.WebSocketResponse, kind: str, payload: Json, attempt: int
    ) -> Json | None:
        owed = self.sockets.get(socket, {})
        envelope: Json = {"envelope_id": secrets.token_hex(16), "type": kind, "payload": payload}
        envelope["accepts_response_payload"] = kind != "events_api"
        if kind == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        waiting = owed[envelope["envelope_id"]] = asyncio.Future[Json | None]()
        try:
            await socket.send_json(envelope)
            return await waiting
        except ConnectionError:
            return None
        finally:
            del owed[envelope["envelope_id"]]

    async def _post(self, kind: str, payload: Json, attempt: int) -> Json | None:
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        now = str(int(time.time()))
        signature = hmac.new(self.signing_secret.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256)
        headers = {
            "content-type": content_type,
            "x-slack-request-timestamp": now,
            "x-slack-signature": f"v0={signature.hexdigest()}",
        }
        if attempt:
            headers |= {"x-slack-retry-num": str(attempt), "x-slack-retry-reason": "http_timeout"}
        self._http = self._http or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        try:
            async with self._http.post(str(self.request_url), data=body, headers=headers) as response:
                text = await response.text()
        except aiohttp.ClientError:
            return None
        if response.status != 200:
            return None
        if text and response.content_type == "application/json":
            return dict(json.loads(text))
        return {"text": text} if text else {}
