"""Checks of the models, by asking them what the two jobs will ask."""

import asyncio
import time
from collections.abc import AsyncIterator

from agent.llm import ChatModel
from agent.model_errors import ModelError
from agent.triage.gate import clean
from agent.triage.local import LocalModel
from agent.triage.local.fingerprint import NO_EMBEDDING
from agent.triage.pipeline import Pipeline
from bot.admin.findings import Finding, State
from schemas.policy import Policy
from schemas.settings import Settings

_REPORT = "Invoice export fails for every customer since today's deploy: Export CSV in Billing gives a 500."
_TOOL = {
    "name": "check_inbox",
    "description": "List the newest mail in the user's inbox.",
    "parameters": {"type": "object", "properties": {}},
}
_ASK_FOR_TOOL = [
    {"role": "system", "content": "You handle the user's email. Use your tools."},
    {"role": "user", "content": "Check my inbox."},
]
_A_BETTER_MODEL = "Set GATEPOST_MODEL to a stronger model."


async def check_chat_model(settings: Settings) -> str:
    """Returns which model answered, and where."""
    model = ChatModel(settings)
    try:
        await model.converse([{"role": "user", "content": "Answer with the one word OK."}], [])
    finally:
        await model.close()
    return f"{model.name} at {model.server}"


async def model_findings(settings: Settings, policy: Policy) -> AsyncIterator[Finding]:
    local = await asyncio.to_thread(LocalModel.load, settings)
    if local.embedding == NO_EMBEDDING and settings.embedding_model.lower() != "none":
        fault = f"{settings.embedding_model} cannot be had, so fewer duplicates are found."
        yield Finding("warn", "Built-in model", f"{fault} Set GATEPOST_EMBEDDING_MODEL to a folder with it.")
    else:
        yield Finding("ok", "Built-in model", f"ready (embeddings: {settings.embedding_model})")
    if not settings.has_chat_model:
        text = "None is set: the built-in model triages, and mail has forms only. `gatepost init` adds one."
        yield Finding("warn", "Chat model", text)
        return
    yield Finding("ok", "Chat model", await check_chat_model(settings))
    model = ChatModel(settings)
    try:
        yield await _structured_output(Pipeline(local, policy, model))
        yield await _tool_calls(model)
    finally:
        await model.close()


async def _structured_output(pipeline: Pipeline) -> Finding:
    started = time.monotonic()
    reading = await pipeline.read(_REPORT)
    result = await pipeline.triage("doctor", clean(_REPORT), reading, requested=True, stand_in="never")
    if result.outcome == "classified":
        return Finding(
            "ok", "Structured output", f"a report was triaged in {time.monotonic() - started:.1f} s"
        )
    fault = f"A clear report ended as {result.outcome}, at {result.stage}: {result.reason.rstrip('.')}."
    state: State = "warn" if result.outcome == "needs_info" else "fail"
    return Finding(state, "Structured output", result.model_error or f"{fault} {_A_BETTER_MODEL}")


async def _tool_calls(model: ChatModel) -> Finding:
    try:
        reply = await model.converse(_ASK_FOR_TOOL, [_TOOL])
    except ModelError as error:
        return Finding("fail", "Tool calls", str(error))
    if [call["function"]["name"] for call in reply.tool_calls][:1] == [_TOOL["name"]]:
        return Finding("ok", "Tool calls", "the model called the tool that it was offered")
    return Finding(
        "fail", "Tool calls", f"The model called no tool, so mail chat cannot work. {_A_BETTER_MODEL}"
    )
