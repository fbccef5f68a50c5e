"""Each provider's differences, against a server that is as strict as it is."""

import pytest
from pydantic import BaseModel

from agent.dialect import Dialect, strict
from agent.model_errors import ModelError, ModelSetupError
from tests.support.chat_models import ASK, connected, fill
from tests.support.model_server import Failure, ModelServer, Raw, calls

TOOLS = [{"name": "look", "description": "Look.", "parameters": {"type": "object", "properties": {}}}]
KNOWN = [
    ("openai", "gpt-6-luna"),
    ("deepseek", "deepseek-flash"),
    ("ollama", "qwen3"),
    ("vllm", "m"),
    ("llama.cpp", "m"),
]


async def two_steps_with_a_tool(chat, server):
    server.script("chat", calls(("look", {})), "Done.")
    first = await chat.converse(ASK, TOOLS)
    answer = {"role": "tool", "tool_call_id": first.tool_calls[0]["id"], "content": "Nothing."}
    return await chat.converse([*ASK, first.message, answer], TOOLS)


@pytest.mark.parametrize(("provider", "name"), KNOWN)
async def test_a_known_model_is_asked_rightly_the_first_time(provider, name):
    async with ModelServer(provider, model=name) as server, connected(server.env()) as chat:
        assert (await fill(chat)).text == "Hello."
        assert (await two_steps_with_a_tool(chat, server)).text == "Done."
    assert server.refused == []
    wanted = "json_object" if provider == "deepseek" else "json_schema"
    assert server.requests[0]["response_format"]["type"] == wanted


@pytest.mark.parametrize("provider", ["openai", "deepseek"])
async def test_a_model_under_another_name_is_learnt_once(provider):
    async with ModelServer(provider, model="our-proxy") as server, connected(server.env()) as chat:
        await fill(chat)
        await two_steps_with_a_tool(chat, server)
        learnt_from = len(server.refused)
        await fill(chat)
        await two_steps_with_a_tool(chat, server)
    assert len(server.refused) == learnt_from > 0


def test_openai_is_told_not_to_store_and_deepseek_not_to_think():
    for name in ("gpt-6-luna", "gpt-4.1-mini", "ft:something"):
        assert Dialect.guess("https://api.openai.com/v1", name).parameters(9)["store"] is False
    deepseek = Dialect.guess("https://api.deepseek.com", "anything").parameters(9)
    assert deepseek == {"max_tokens": 9, "temperature": 0, "thinking": {"type": "disabled"}}


async def test_ollama_is_not_left_at_its_temperature_of_one():
    async with ModelServer("ollama") as server, connected(server.env()) as chat:
        await fill(chat)
    assert server.requests[0]["temperature"] == 0


async def test_a_complaint_that_quotes_the_request_changes_nothing_for_later_ones(model):
    model.always["chat"] = lambda request: Failure(400, f"1 validation error, input was {request}")
    async with connected(model.env()) as chat:
        with pytest.raises(ModelError):
            await fill(chat)
        model.always["chat"] = "Fine."
        await fill(chat)
    assert model.requests[-1] == model.requests[0]


async def test_a_model_that_cannot_stop_reasoning_says_that_it_cannot_call_tools():
    def astra(request):
        if request.get("reasoning_effort") == "none":
            return Failure(400, "Unsupported value: 'reasoning_effort' does not support 'none'")
        return (
            Failure(400, "Function tools with reasoning_effort are not supported")
            if "tools" in request
            else "Hi."
        )

    async with ModelServer(model="gpt-6-astra") as server, connected(server.env()) as chat:
        server.always["chat"] = astra
        assert (await fill(chat)).text == "Hi."
        with pytest.raises(ModelSetupError, match="cannot call tools"):
            await chat.converse(ASK, TOOLS)


@pytest.mark.parametrize(
    "said",
    [
        {"content": "<think>Hm.\nWell.</think>\nYes."},
        {"content": "Yes.", "reasoning": "Hm."},
        {"content": "Yes.", "reasoning_content": "Hm."},
    ],
)
async def test_reasoning_is_no_part_of_the_answer(model, said):
    model.script("chat", Raw(said))
    async with connected(model.env()) as chat:
        assert (await fill(chat)).text == "Yes."


async def test_sloppy_tool_calls_get_ids_of_their_own_and_arguments_as_text(model):
    sloppy = [
        {"function": {"name": "look", "arguments": {"at": 1}}},
        {"id": "same", "function": {"name": "look"}},
        {"id": "same", "function": {"name": "look", "arguments": "{}"}},
    ]
    model.script("chat", Raw({"content": None, "tool_calls": sloppy}))
    async with connected(model.env()) as chat:
        made = (await chat.converse(ASK, TOOLS)).tool_calls
    assert len({call["id"] for call in made}) == 3
    assert [call["function"]["arguments"] for call in made] == ['{"at": 1}', "{}", "{}"]


def test_a_strict_schema_is_closed_at_every_level_and_keeps_fields_named_like_keywords():
    class Inner(BaseModel):
        title: str = "x"

    class Outer(BaseModel):
        description: Inner | None = None

    schema = strict(Outer.model_json_schema())
    assert (schema["required"], schema["additionalProperties"]) == (["description"], False)
    assert schema["$defs"]["Inner"] == {
        "type": "object",
        "properties": {"title": {"type": "string"}},
        "required": ["title"],
        "additionalProperties": False,
    }
