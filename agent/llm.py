"""The one place that speaks to a chat model."""

import asyncio
import json
import random
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import openai

from agent.allowance import Allowance
from agent.dialect import Dialect
from agent.model_errors import ModelError, ModelSetupError, explain_status
from agent.turnstile import Turnstile
from schemas.settings import Settings

Message = dict[str, Any]

OPENAI_URL = "https://api.openai.com/v1"
_DEFAULT_MODELS = {"api.openai.com": "gpt-6-luna", "api.deepseek.com": "deepseek-flash"}
_HOSTED_CONCURRENCY = 200
_LOCAL_CONCURRENCY = 4
_ATTEMPTS = 3
_DIALECT_CHANGES = 5
_ROOM_TO_REASON = 4000
_THOUGHTS = re.compile(r"^\s*<think>.*?(</think>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    message: Message
    """The assistant's turn, to be sent back as it is in later requests."""
    tokens: int
    refused: bool = False
    cut_off: bool = False

    @property
    def text(self) -> str:
        return str(self.message["content"] or "")

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        """Each has a unique `id`, and a `function` with `name` and `arguments` (text, meant to be JSON)."""
        return list(self.message.get("tool_calls", []))


class ChatModel:
    def __init__(self, settings: Settings) -> None:
        base_url = settings.openai_base_url or OPENAI_URL
        address = urlsplit(base_url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ModelSetupError("OPENAI_BASE_URL must start with http:// or https://.")
        self.server = address.netloc.rpartition("@")[2]
        self.name = settings.model or _DEFAULT_MODELS.get(address.hostname, "default")
        self.setup_error: ModelSetupError | None = None
        """The latest sign that a setting is wrong, until a call succeeds."""
        self._settings = settings
        self._dialect = Dialect.guess(base_url, self.name)
        self._extra_room = 0
        self._allowance = Allowance(settings.model_calls_per_person_hour)
        self._turnstile = Turnstile(settings.model_concurrency or _HOSTED_CONCURRENCY)
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none",
            max_retries=0,
            # The default transport's pool slows sharply past a few dozen connections.
            http_client=openai.DefaultAioHttpClient(),
        )

    @property
    def concurrency(self) -> int:
        """How many calls may be under way at once."""
        return self._turnstile.limit

    async def close(self) -> None:
        await self._client.close()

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
        failures = changes = 0
        while True:
            dialect, room = self._dialect, self._extra_room
            wait = 0.25 * 2**failures * random.uniform(1, 2)
            try:
                reply = self._read(await self._post(request, dialect, cap + room))
                if reply.cut_off and not reply.text and not room:
                    self._extra_room = _ROOM_TO_REASON  # Reasoning used up the cap.
                    continue
                if reply.text or reply.tool_calls or reply.refused or reply.cut_off:
                    return reply
                error = ModelError(f"{self.server} gave an empty answer.")
            except openai.APIStatusError as refusal:
                complaint = refusal.response.text
                mended = dialect.after(complaint) if refusal.status_code in (400, 422, 501) else dialect
                if mended != dialect and changes < _DIALECT_CHANGES:
                    self._dialect, changes = mended, changes + 1
                    continue
                error = explain_status(refusal.status_code, complaint, self.name, self.server)
                with suppress(ValueError):
                    wait = float(refusal.response.headers.get("retry-after", ""))
            except (openai.APIConnectionError, aiohttp.ClientError, OSError):
                error = ModelError(
                    f"Cannot reach {self.server}: check OPENAI_BASE_URL, and that the server is up."
                )
            except (LookupError, TypeError, AttributeError, ValueError):
                error = ModelError(f"{self.server} did not answer with a chat completion.")
            failures += 1
            if failures == _ATTEMPTS or isinstance(error, ModelSetupError):
                raise error
            await asyncio.sleep(wait)

    async def _post(self, request: dict[str, Any], dialect: Dialect, cap: int) -> Any:
        body = {"model": self.name, **request, **dialect.parameters(cap)}
        if "response_format" in body and not dialect.json_schema:
            body["response_format"] = {"type": "json_object"}
        # The typed call walks the whole request and answer in Python, which costs milliseconds each time.
        content = json.dumps(body).encode()
        return json.loads(await self._client.post("/chat/completions", content=content, cast_to=bytes))

    def _read(self, completion: Any) -> Reply:
        one_machine = "timings" in completion or completion.get("system_fingerprint") == "fp_ollama"
        if one_machine and not self._settings.model_concurrency:
            self._turnstile.limit = _LOCAL_CONCURRENCY  # More would only queue there, out of priority order.
        choice = completion["choices"][0]
        said, finish = choice["message"], choice.get("finish_reason")
        message: Message = {
            "role": "assistant",
            "content": _THOUGHTS.sub("", said.get("content") or "").strip(),
        }
        if finish == "insufficient_system_resource":
            message["content"] = ""
        elif said.get("tool_calls"):
            message["tool_calls"] = _tool_calls(said["tool_calls"])
        if said.get("reasoning_content") is not None:
            message["reasoning_content"] = said["reasoning_content"]  # DeepSeek demands it back.
        return Reply(
            message,
            tokens=(completion.get("usage") or {}).get("total_tokens") or 0,
            refused=bool(said.get("refusal")) or finish == "content_filter",
            cut_off=finish == "length",
        )


def _tool_calls(given: list[Any]) -> list[dict[str, Any]]:
    """Local servers leave ids out or repeat them, and some give the arguments as an object."""
    calls: dict[str, dict[str, Any]] = {}
    for call in given:
        call_id = (
            call["id"] if call.get("id") and call["id"] not in calls else f"call_{uuid.uuid4().hex[:12]}"
        )
        arguments = call["function"].get("arguments") or "{}"
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        function = {"name": call["function"]["name"], "arguments": arguments}
        calls[call_id] = {"id": call_id, "type": "function", "function": function}
    return list(calls.values())
