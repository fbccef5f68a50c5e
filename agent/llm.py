"""The one place that speaks to a chat model."""

import asyncio
import json
import random
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from agent.allowance import Allowance
from agent.dialect import Dialect
from agent.model_errors import ModelError, ModelSetupError, RequestRefused, explain_status, is_content_filter
from agent.reply import Message, Reply, read_reply
from agent.turnstile import Turnstile
from schemas.settings import Settings

__all__ = ["OPENAI_URL", "ChatModel", "Message", "Reply"]

OPENAI_URL = "https://api.openai.com/v1"
_DEFAULT_MODELS = {"api.openai.com": "gpt-6-luna", "api.deepseek.com": "deepseek-flash"}
_COMPLETIONS = "/chat/completions"
_HOSTED_CONCURRENCY = 200
_LOCAL_CONCURRENCY = 4
_SLOW_READING, _TOKENS_THAT_TELL_SPEED = 100, 50
_ATTEMPTS = 3
_ROOM_TO_REASON = 4000


@dataclass
class _Refusal(Exception):
    status: int
    complaint: str
    retry_after: str


class ChatModel:
    def __init__(self, settings: Settings) -> None:
        base_url = (settings.openai_base_url or OPENAI_URL).strip().rstrip("/").removesuffix(_COMPLETIONS)
        key = settings.openai_api_key.get_secret_value().strip() if settings.openai_api_key else ""
        if not re.fullmatch("[!-~]*", key):
            raise ModelSetupError("OPENAI_API_KEY holds a space or a stray character: paste it again.")
        address = _address(base_url)
        self.server = address.netloc.rpartition("@")[2]
        self.name = settings.model or _DEFAULT_MODELS.get(address.hostname or "", "default")
        self.setup_error: ModelSetupError | None = None
        """The latest sign that a setting is wrong, until a call succeeds."""
        self._is_slow = False
        self._sounding: asyncio.Task[None] | None = None
        self._address = address
        self._settings = settings
        self._dialect = Dialect.guess(base_url, self.name)
        self._extra_room = 0
        self._allowance = Allowance(settings.model_calls_per_person_hour)
        self._turnstile = Turnstile(settings.model_concurrency or _HOSTED_CONCURRENCY)
        self._url = address._replace(path=address.path + _COMPLETIONS).geturl()
        self._headers = {} if address.username else {"Authorization": f"Bearer {key or 'none'}"}
        self._proxy = None if proxy_bypass(self.server) else getproxies().get(address.scheme)

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        """One POST needs no SDK, and OpenAI's costs a millisecond a call and half a second to import."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=10),
            headers=self._headers,
            proxy=self._proxy,
        )

    @property
    def concurrency(self) -> int:
        """How many calls may be under way at once."""
        return self._turnstile.limit

    async def is_slow(self) -> bool:
        """Whether the server says that it reads under 100 tokens a second, as llama.cpp on few cores does."""
        self._sounding = self._sounding or asyncio.create_task(self._sound())
        await asyncio.shield(self._sounding)
        return self._is_slow

    async def _sound(self) -> None:
        """Times a llama.cpp server before its first report, which might otherwise outlast the deadline."""
        if self._address.scheme != "http":
            return
        props = self._address._replace(path=self._address.path.removesuffix("/v1") + "/props").geturl()
        with suppress(Exception):  # The real calls name what is wrong, and their answers tell the speed too.
            async with asyncio.timeout(2), self._http.get(props) as answer:
                is_llama_cpp = "total_slots" in await answer.json()
            if is_llama_cpp:
                uncached = {"role": "user", "content": secrets.token_hex(_TOKENS_THAT_TELL_SPEED)}
                async with asyncio.timeout(self._settings.model_deadline_seconds):
                    await self._negotiate({"messages": [uncached]}, cap=1)

    async def close(self) -> None:
        if self._sounding:
            self._sounding.cancel()
        await self._http.close()

    async def fill(
        self,
        messages: list[Message],
        name: str,
        schema: dict[str, Any],
        *,
        asker: str = "",
        urgent: bool = False,
    ) -> Reply:
        """Ask for JSON in a strict schema. The prompt must describe it too: some servers take no schema."""
        shape = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
        return await self._ask({"messages": messages, "response_format": shape}, 300, asker, urgent)

    async def converse(
        self, messages: list[Message], tools: list[dict[str, Any]], *, asker: str = ""
    ) -> Reply:
        """One step of a conversation. `tools` are function definitions: name, description, parameters."""
        request: dict[str, Any] = {"messages": messages}
        if tools:
            request["tools"] = [{"type": "function", "function": tool} for tool in tools]
        return await self._ask(request, 2000, asker, urgent=False)

    async def _ask(self, request: dict[str, Any], cap: int, asker: str, urgent: bool) -> Reply:
        # Whoever has had least goes first, so that a flood from one person delays only that person.
        used = self._allowance.take(asker) if asker else 0
        if used is None:
            raise ModelError("This person's model calls for the hour are used up.")
        deadline = self._settings.model_deadline_seconds
        async with self._turnstile.turn(-1 / (1 + used) if urgent else used):
            try:
                async with asyncio.timeout(deadline):
                    reply = await self._persist(request, cap)
            except ModelSetupError as error:
                self.setup_error = error
                raise
            except TimeoutError:
                raise ModelError(f"{self.server} did not answer within {deadline:g} seconds.") from None
        self.setup_error = None
        return reply

    async def _persist(self, request: dict[str, Any], cap: int) -> Reply:
        room = self._extra_room
        for attempt in range(1, _ATTEMPTS + 1):
            wait = 0.125 * 2**attempt * random.uniform(1, 2)
            try:
                reply = await self._negotiate(request, cap + room)
                if reply.cut_off and (reply.reasoned or not reply.text) and not room:
                    room = _ROOM_TO_REASON  # Reasoning used up the cap.
                    reply = await self._negotiate(request, cap + room)
                    self._extra_room = room
                if reply.text or reply.tool_calls or reply.refused or reply.cut_off:
                    return reply
                error = ModelError(f"{self.server} gave an empty answer.")
            except _Refusal as refusal:
                if is_content_filter(refusal.status, refusal.complaint):
                    return Reply({"role": "assistant", "content": ""}, tokens=0, refused=True)
                error = explain_status(refusal.status, refusal.complaint, self.name, self.server)
                with suppress(ValueError):
                    wait = max(0, float(refusal.retry_after))
            except (aiohttp.ClientError, OSError):
                error = ModelError(
                    f"Cannot reach {self.server}: check OPENAI_BASE_URL, and that the server is up."
                )
            except (LookupError, TypeError, AttributeError, ValueError):
                error = ModelError(f"{self.server} did not answer with a chat completion.")
            hopeless = isinstance(error, ModelSetupError | RequestRefused)
            if hopeless or attempt == _ATTEMPTS or wait >= self._settings.model_deadline_seconds:
                break
            await asyncio.sleep(wait)
        raise error

    async def _negotiate(self, request: dict[str, Any], cap: int) -> Reply:
        """A change of dialect is kept only if it works: a complaint may just be quoting the request."""
        dialect = self._dialect
        refusals: dict[Dialect, _Refusal] = {}
        while True:
            try:
                completion = await self._post(request, dialect, cap)
            except _Refusal as refusal:
                refusals[dialect] = refusal
                if refusal.status in (400, 422, 501):
                    dialect = dialect.after(refusal.complaint)
                if dialect in refusals:
                    raise refusals[dialect] from None
                continue
            if refusals:
                self._dialect = dialect
            one_machine = "timings" in completion or completion.get("system_fingerprint") == "fp_ollama"
            if one_machine and not self._settings.model_concurrency:
                # More would only queue there, out of priority order.
                self._turnstile.limit = _LOCAL_CONCURRENCY
            timings = completion.get("timings") or {}
            if timings.get("prompt_n", 0) >= _TOKENS_THAT_TELL_SPEED:
                self._is_slow = timings.get("prompt_per_second", _SLOW_READING) < _SLOW_READING
            return read_reply(completion)

    async def _post(self, request: dict[str, Any], dialect: Dialect, cap: int) -> Any:
        body = {"model": self.name, **request, **dialect.parameters(cap)}
        if "response_format" in body and not dialect.json_schema:
            body["response_format"] = {"type": "json_object"}
        async with self._http.post(self._url, json=body) as answer:
            if answer.ok:
                return json.loads(await answer.read())
            raise _Refusal(
                answer.status, await answer.text(errors="replace"), answer.headers.get("Retry-After", "")
            )


def _address(base_url: str) -> SplitResult:
    with suppress(ValueError):
        address = urlsplit(base_url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return address
    raise ModelSetupError("OPENAI_BASE_URL must look like https://host/v1 or http://host:port/v1.")
