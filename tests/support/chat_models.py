"""The real adapter and pipeline, pointed at a model server."""

from contextlib import asynccontextmanager

from agent.llm import ChatModel
from agent.triage.gate import clean
from agent.triage.local import LocalModel
from agent.triage.pipeline import Pipeline
from schemas.policy import Policy
from tests.support.bots import settings_from

ASK = [{"role": "user", "content": "Answer in JSON."}]
SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}


@asynccontextmanager
async def connected(env):
    chat = ChatModel(settings_from(env))
    try:
        yield chat
    finally:
        await chat.close()


async def fill(chat, **how):
    return await chat.fill(ASK, "Form", SCHEMA, **how)


def pipeline_with(chat, policy=None):
    policy = policy or Policy()
    return Pipeline(LocalModel.load(settings_from({})), policy, chat)


async def triage(pipeline, text, **how):
    cleaned = clean(text)
    return await pipeline.triage("1", cleaned, await pipeline.read(cleaned.text), **how)
