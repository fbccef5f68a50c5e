import asyncio

import pytest
from aiohttp import web

from agent.model_errors import ModelError, ModelSetupError
from tests.support.chat_models import connected, fill
from tests.support.model_server import Failure, ModelServer, Raw

AT_ONCE = {"Retry-After": "0"}


@pytest.fixture
async def chat(model):
    async with connected(model.env()) as chat:
        yield chat


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def held_until(gate):
    async def answer(_request):
        await gate.wait()
        return "Late."

    return answer


async def test_an_answer_comes_with_its_tokens(chat):
    reply = await fill(chat)
    assert (reply.text, reply.tokens, reply.refused, reply.cut_off) == ("Hello.", 52, False, False)


@pytest.mark.parametrize(
    "mishap",
    [
        *(Failure(status, headers=AT_ONCE) for status in (408, 409, 429, 500, 503)),
        Failure(429, headers={"Retry-After": "nan"}),
        Failure(429, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        Failure(502, "upstream model not found yet", AT_ONCE),
        Raw({"content": None}),
        Raw({"content": " \n"}),
        Raw({"content": '{"ok"'}, "insufficient_system_resource"),
        lambda _: web.Response(text="<html>Gateway</html>"),
        lambda _: web.json_response({"choices": []}),
        lambda _: web.json_response(None),
    ],
)
async def test_a_passing_fault_is_tried_again(model, chat, mishap):
    model.script("chat", mishap)
    assert (await fill(chat)).text == "Hello."
    assert len(model.requests) == 2


async def test_three_failures_end_in_an_error_that_may_pass(model, chat):
    model.down = True
    with pytest.raises(ModelError, match=r"failing or busy \(HTTP 503\)") as raised:
        await fill(chat)
    assert len(model.requests) == 3
    assert not isinstance(raised.value, ModelSetupError)


async def test_a_wait_that_outlasts_the_deadline_is_not_begun(model, chat):
    model.script("chat", Failure(429, headers={"Retry-After": "3600"}))
    with pytest.raises(ModelError, match="busy"):
        await fill(chat)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        Raw({"content": None, "refusal": "No."}),
        Raw({"content": None}, "content_filter"),
        Failure(400, "Content Exists Risk"),
        Failure(400, "The prompt was filtered (content_filter)"),
    ],
)
async def test_a_refusal_is_an_answer_and_is_not_asked_again(model, chat, refusal):
    model.script("chat", refusal)
    assert (await fill(chat)).refused
    assert len(model.requests) == 1


async def test_a_rambling_answer_is_marked_as_cut_off(model, chat):
    model.script("chat", Raw({"content": '{"ok": "and and \ud83d'}, "length"))
    reply = await fill(chat)
    assert reply.cut_off
    assert reply.text == '{"ok": "and and ?'
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "said", [{"content": None}, {"content": "<think>Let me"}, {"content": '{"o', "reasoning": "Let me see."}]
)
async def test_a_model_that_spent_its_cap_on_reasoning_is_given_room_from_then_on(model, chat, said):
    model.script("chat", Raw(said, "length"))
    assert (await fill(chat)).text == (await fill(chat)).text == "Hello."
    first, second, third = (request["max_tokens"] for request in model.requests)
    assert first < second == third


async def test_keep_alive_lines_before_the_answer_are_no_fault(model, chat):
    body = '\n\n\n{"choices": [{"message": {"content": "Yes."}}], "usage": null}'
    model.script("chat", web.Response(text=body))
    assert (await fill(chat)).text == "Yes."


async def test_a_server_that_only_sends_keep_alive_lines_meets_the_deadline(model):
    async def drip():
        while True:
            yield b"\n"
            await asyncio.sleep(0.02)

    model.script("chat", web.Response(body=drip()))
    async with connected(model.env() | {"GATEPOST_MODEL_DEADLINE_SECONDS": "0.3"}) as chat:
        with pytest.raises(ModelError, match=r"did not answer within 0\.3 seconds"):
            await fill(chat)


async def test_an_answer_that_breaks_off_is_tried_again(model, chat):
    async def broken():
        yield b'{"choices": ['
        raise ConnectionResetError

    model.script("chat", web.Response(body=broken()))
    assert (await fill(chat)).text == "Hello."


async def test_no_more_calls_are_under_way_than_is_set(model):
    gate = asyncio.Event()
    model.always["chat"] = held_until(gate)
    async with connected(model.env() | {"GATEPOST_MODEL_CONCURRENCY": "3"}) as chat:
        everyone = asyncio.gather(*(fill(chat) for _ in range(12)))
        await until(lambda: model.in_flight >= 3)
        gate.set()
        await everyone
    assert model.most_in_flight == 3


async def test_a_hosted_model_takes_a_burst_at_once(model, chat):
    gate = asyncio.Event()
    model.always["chat"] = held_until(gate)
    everyone = asyncio.gather(*(fill(chat) for _ in range(150)))
    await until(lambda: model.in_flight == 150)
    gate.set()
    assert len(await everyone) == 150


@pytest.mark.parametrize("provider", ["ollama", "llama.cpp"])
async def test_a_server_on_one_machine_is_recognised_and_not_flooded(provider):
    async with ModelServer(provider, delay=0.01) as server, connected(server.env()) as chat:
        await fill(chat)
        await asyncio.gather(*(fill(chat) for _ in range(20)))
    assert server.most_in_flight <= 4


async def test_an_urgent_call_goes_first_and_a_flood_delays_only_its_sender(model):
    gate, order = asyncio.Event(), []
    model.script("chat", held_until(gate))

    async def ask(asker, urgent=False):
        await fill(chat, asker=asker, urgent=urgent)
        order.append(asker)

    async with connected(model.env() | {"GATEPOST_MODEL_CONCURRENCY": "1"}) as chat:
        everyone = asyncio.gather(*(ask("flood") for _ in range(4)), ask("calm"), ask("outage", urgent=True))
        await until(lambda: model.in_flight)
        gate.set()
        await everyone
    assert order == ["flood", "outage", "calm", "flood", "flood", "flood"]


async def test_one_person_cannot_spend_the_calls_of_others(model):
    async with connected(model.env() | {"GATEPOST_MODEL_CALLS_PER_PERSON_HOUR": "1"}) as chat:
        await fill(chat, asker="ada")
        with pytest.raises(ModelError, match="used up"):
            await fill(chat, asker="ada")
        await fill(chat, asker="ben")
    assert len(model.requests) == 2
