"""A scripted chat model on loopback, as strict as the providers that it imitates."""

import asyncio
import inspect
import json
import uuid
from collections import defaultdict, deque
from dataclasses import dataclass, field

from aiohttp import web

from agent.triage.brief_prompts import NAMES

STAGE_BY_FIELD = {"problem_type": "extract", "actionable": "judge", "priority": "decide"}
_SHORT_FOR = {short: field for field, short in NAMES.items()}
MARKS = {"ollama": {"system_fingerprint": "fp_ollama"}, "llama.cpp": {"timings": {}}}
DEFAULTS = {
    "extract": {
        "problem_type": "bug",
        "severity": "medium",
        "affected_system": "invoices",
        "summary": 1,
        "steps": [],
        "context": [],
    },
    "judge": {"actionable": True, "missing_info": [], "reason": ""},
    "decide": {
        "category": "task",
        "priority": "P2",
        "suggested_action": "Check the export job's logs",
        "estimated_effort": "1-4h",
        "should_escalate": False,
    },
}


@dataclass
class Raw:
    """A whole assistant message, for answers that are not plain text."""

    message: dict
    finish_reason: str = "stop"
    timings: dict | None = None


@dataclass
class Failure:
    status: int
    message: str = "failed"
    headers: dict = field(default_factory=dict)


def calls(*named_arguments):
    """An answer that calls tools: `calls(("check_inbox", {}), ("send_email", {...}))`."""
    tool_calls = [
        {
            "id": f"call_{uuid.uuid4().hex[:8]}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for name, given in named_arguments
    ]
    return Raw({"content": None, "tool_calls": tool_calls}, "tool_calls")


class ModelServer:
    """Stages are extract, judge, decide and chat.

    An answer is a dict (laid over the stage's default), text, `Raw`, `Failure`, a whole HTTP response,
    or a function, plain or async, from the request to one of those. `script` queues answers, and `always`
    holds the standing ones.
    """

    def __init__(self, provider="vllm", delay=0.0, model="scripted"):
        self.provider, self.delay, self.model = provider, delay, model
        self.always = {"extract": {}, "judge": {}, "decide": {}, "chat": "Hello."}
        self.down = False
        self.requests = []
        self.refused = []
        self.in_flight = self.most_in_flight = 0
        self._queued = defaultdict(deque)

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_get("/props", self._props)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "test-key", "GATEPOST_MODEL": self.model}

    def script(self, stage, *answers):
        self._queued[stage].extend(answers)

    def asked(self, stage):
        return [request for request in self.requests if stage_of(request) == stage]

    async def _props(self, _http):
        return web.json_response({"total_slots": 4}) if self.provider == "llama.cpp" else _error(Failure(404))

    async def _complete(self, http):
        request = await http.json()
        if http.headers["Authorization"] != "Bearer test-key":
            return _error(Failure(401, f"Incorrect API key provided: {http.headers['Authorization']}"))
        if request["model"] != self.model:
            return _error(Failure(404, f"The model `{request['model']}` does not exist"))
        if complaint := _complaint(self.provider, request):
            self.refused.append(complaint)
            return _error(Failure(400, complaint))
        self.requests.append(request)
        if self.down:
            return _error(Failure(503, headers={"Retry-After": "0"}))
        stage = stage_of(request)
        answer = self._queued[stage].popleft() if self._queued[stage] else self.always[stage]
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            answer = answer(request) if callable(answer) else answer
            answer = await answer if inspect.isawaitable(answer) else answer
        finally:
            self.in_flight -= 1
        if isinstance(answer, web.StreamResponse):
            return answer
        return _error(answer) if isinstance(answer, Failure) else self._completion(stage, answer)

    def _completion(self, stage, answer):
        if isinstance(answer, dict):
            answer = json.dumps(DEFAULTS[stage] | answer, ensure_ascii=False)
        if isinstance(answer, str):
            answer = Raw({"content": answer})
        message = {"role": "assistant", **answer.message}
        if self.provider == "deepseek":
            message["reasoning_content"] = "Thinking."
        choice = {"index": 0, "message": message, "finish_reason": answer.finish_reason}
        usage = {"prompt_tokens": 40, "completion_tokens": 12, "total_tokens": 52}
        head = {"id": "c", "object": "chat.completion", "created": 0, "model": self.model}
        head |= MARKS.get(self.provider, {})
        head |= {"timings": answer.timings} if answer.timings else {}
        return web.json_response(head | {"choices": [choice], "usage": usage})


def stage_of(request):
    if not (shape := request.get("response_format")):
        return "chat"
    fields = shape["json_schema"]["schema"]["properties"] if "json_schema" in shape else ()
    described = [_SHORT_FOR.get(field, field) for field in fields] or request["messages"][0]["content"]
    return next((stage for name, stage in STAGE_BY_FIELD.items() if name in described), "chat")


def _error(failure):
    return web.json_response(
        {"error": {"message": failure.message}}, status=failure.status, headers=failure.headers
    )


def _complaint(provider, request):
    messages, shape = request["messages"], request.get("response_format", {})
    called = [call["id"] for message in messages for call in message.get("tool_calls", [])]
    answered = [message["tool_call_id"] for message in messages if message["role"] == "tool"]
    forgetful = any(m["role"] == "assistant" and "reasoning_content" not in m for m in messages)
    rules = [
        (sorted(called) != sorted(answered), "Each tool call must be followed by one tool message"),
        (
            shape.get("type") == "json_object" and "JSON" not in str(messages),
            "The prompt must contain 'JSON'",
        ),
    ]
    if "json_schema" in shape:
        rules += [(not _is_valid(provider, shape["json_schema"]["schema"]), "Invalid schema")]
    if provider == "openai":
        reasoning = request.get("reasoning_effort") != "none"
        rules += [
            (
                "max_tokens" in request,
                "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            ),
            ("temperature" in request, "Unsupported value: 'temperature'"),
            ("thinking" in request, "Unknown parameter: 'thinking'"),
            ("tools" in request and reasoning, "Function tools with reasoning_effort are not supported"),
        ]
    if provider == "deepseek":
        rules += [
            ("json_schema" in shape, "This response_format type is unavailable now"),
            ("tools" in request and forgetful, "The reasoning_content must be passed back"),
        ]
    if provider in ("deepseek", "ollama"):
        rules += [
            (name in request, f"Unknown parameter {name}")
            for name in ("max_completion_tokens", "tool_choice")
        ]
    return next((complaint for broken, complaint in rules if broken), None)


def _is_valid(provider, schema):
    """Strict mode requires every field. llama.cpp's grammars can leave some out."""
    required, fields = set(schema["required"]), set(schema["properties"])
    covered = required <= fields if provider == "llama.cpp" else required == fields
    return covered and schema.get("additionalProperties") is False
