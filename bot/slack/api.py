"""Calls to Slack's Web API that wait out rate limits, most pressing first, and retry what is safe to."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import structlog
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from agent.errors import GatepostError
from agent.turnstile import Turnstile
from bot.metrics import SLACK_RETRIES

log = structlog.get_logger()

Json = dict[str, Any]

PRESSING, NORMAL, IDLE = 0, 5, 9
GONE = {"message_not_found", "thread_not_found", "channel_not_found"}
_IN_FLIGHT = 32
_RETRY_WAITS = (0.1, 0.5, 2)
_SLACKS_OWN_FAULT = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_REMEDIES = {
    "invalid_auth": "Check the Slack tokens.",
    "not_authed": "Set SLACK_BOT_TOKEN.",
    "token_revoked": "Reinstall the app, and set the new SLACK_BOT_TOKEN.",
    "missing_scope": "Update the app from the manifest, and reinstall it.",
    "not_in_channel": "Invite the bot to the channel.",
}


class SlackRefusal(GatepostError):
    """Slack said no, and would say so again."""

    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"Slack refused {method}: {code}. {_REMEDIES.get(code, '')}".strip())
        self.code = code


class SlackUnsure(GatepostError):
    """No clear answer came. The call may or may not have taken effect."""


class SlackApi:
    def __init__(self, session: aiohttp.ClientSession, token: str, base_url: str) -> None:
        # The SDK's own retry would post twice after a dropped connection.
        self.client = AsyncWebClient(token, base_url.rstrip("/") + "/", session=session, retry_handlers=[])
        self._session = session
        self._lanes: dict[tuple[str, str], Turnstile] = {}

    async def call(self, method: str, *, rank: float = NORMAL, **arguments: Any) -> Json:
        """For calls that do no harm when repeated. Arguments that are None are left out."""
        for wait in _RETRY_WAITS:
            try:
                return await self.call_once(method, rank=rank, **arguments)
            except SlackUnsure:
                await asyncio.sleep(wait)
        return await self.call_once(method, rank=rank, **arguments)

    async def call_once(self, method: str, *, rank: float = NORMAL, **arguments: Any) -> Json:
        """Repeats the call only after a 429, which proves that it had no effect."""
        lane = self._lane(method, arguments.get("channel", ""))
        while True:
            async with lane.turn(rank):
                try:
                    answer = await self.client.api_call(method, **_encoded(method, arguments))
                except SlackApiError as error:
                    SLACK_RETRIES.labels(method).inc()
                    lane.pause(_retry_after(method, error))
                    lane.limit = 1
                    rank -= 1e-6  # Ahead of its equals, where it was.
                    continue
                except (aiohttp.ClientError, TimeoutError) as error:
                    SLACK_RETRIES.labels(method).inc()
                    raise SlackUnsure(f"Slack did not answer {method} ({type(error).__name__}).") from error
                lane.limit = min(lane.limit + 1, _IN_FLIGHT)
                assert isinstance(answer.data, dict)
                return answer.data

    def is_limited(self, method: str) -> bool:
        return self._lane(method, "").paused

    def backlog(self, method: str) -> int:
        return self._lane(method, "").waiting

    async def pages(self, method: str, field: str, **arguments: Any) -> AsyncIterator[Any]:
        cursor = None
        while True:
            page = await self.call(method, limit=200, cursor=cursor, **arguments)
            for item in page.get(field) or []:
                yield item
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return

    async def thread(self, channel: str, ts: str, *, rank: float = NORMAL) -> list[Json]:
        """A message and its replies, with their metadata. Empty if it has gone."""
        where = {"channel": channel, "ts": ts, "include_all_metadata": True}
        try:
            return [
                each async for each in self.pages("conversations.replies", "messages", rank=rank, **where)
            ]
        except SlackRefusal as refusal:
            if refusal.code not in GONE:
                raise
            return []

    async def respond(self, response_url: str, text: str, blocks: list[Json] | None = None) -> None:
        """Answer a command or a shortcut, to that person alone. `text` is mrkdwn, already escaped."""
        body = {"response_type": "ephemeral", "replace_original": False, "text": text, "unfurl_links": False}
        async with self._session.post(
            response_url, json=body | ({"blocks": blocks} if blocks else {})
        ) as answer:
            if not answer.ok:
                raise SlackRefusal("a response", str(answer.status))

    async def whisper(self, channel: str, user: str, text: str, thread: str | None = None) -> None:
        """A note that only `user` sees. It is a courtesy, so a failure is logged and not raised."""
        try:
            await self.call_once(
                "chat.postEphemeral", channel=channel, user=user, text=text, thread_ts=thread
            )
        except (SlackRefusal, SlackUnsure):
            log.warning("a private note was not delivered", exc_info=True)

    async def download(self, file: Json, limit: int) -> bytes:
        """A file that was shared in Slack. The token goes to Slack's own hosts and nowhere else."""
        url = file.get("url_private_download") or file.get("url_private") or ""
        address, api = urlsplit(url), urlsplit(self.client.base_url)
        is_sibling = address.scheme == "https" and (address.hostname or "").endswith(f".{api.hostname}")
        if not is_sibling and address[:2] != api[:2]:
            raise SlackRefusal("a download", "not_hosted_by_slack")
        content = bytearray()
        try:
            async with self._session.get(
                url, headers={"Authorization": f"Bearer {self.client.token}"}
            ) as answer:
                if 400 <= answer.status < 429:
                    raise SlackRefusal("a download", str(answer.status))
                answer.raise_for_status()
                async for chunk in answer.content.iter_any():
                    content += chunk
                    if len(content) > limit:
                        raise SlackRefusal("a download", "too_large")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise SlackUnsure(f"A download from Slack failed ({type(error).__name__}).") from error
        return bytes(content)

    def _lane(self, method: str, channel: str) -> Turnstile:
        key = (method, channel if method == "chat.postMessage" else "")
        if key not in self._lanes:
            self._lanes[key] = Turnstile(_IN_FLIGHT)
        return self._lanes[key]


def _encoded(method: str, arguments: Json) -> Json:
    """Slack takes JSON for the methods that write, and only forms for those that read."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if method.startswith(("chat.post", "chat.update", "views.")):
        return {"json": given}
    return {
        "data": {
            name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()
        }
    }


def _retry_after(method: str, error: SlackApiError) -> float:
    """The wait that a 429 asks for. Any other error is raised as ours."""
    status = getattr(error.response, "status_code", 502)
    if status == 429:
        return float(error.response.headers.get("Retry-After", 1))
    data = getattr(error.response, "data", None)
    code = data.get("error") if isinstance(data, dict) else None
    if status >= 500 or code is None or code in _SLACKS_OWN_FAULT:
        raise SlackUnsure(f"Slack failed on {method} ({code or status}).") from error
    raise SlackRefusal(method, code) from error
