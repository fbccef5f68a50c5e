"""The graph and its gates, with the chat engine speaking to a scripted model."""

import asyncio
import json
import random

import pytest

from agent.triage.wording import missing_topics
from schemas.triage import Lesson, TriageResult
from tests.support.chat_models import connected, pipeline_with, triage
from tests.support.model_server import DEFAULTS, Failure, Raw
from tests.support.team import CLEAR, NOT_ENOUGH, OUTAGE

STAGES = ("extract", "judge", "decide")


@pytest.fixture
async def pipeline(model):
    async with connected(model.env()) as chat:
        yield pipeline_with(chat)


def ending(result):
    return result.outcome, result.stage


async def test_a_clear_report_passes_every_gate_with_time_and_tokens(model, pipeline):
    result = await triage(pipeline, CLEAR)
    assert ending(result) == ("classified", "output")
    assert (result.engine, result.provisional) == ("scripted", False)
    assert result.report.description == CLEAR
    assert result.decision.model_dump() == DEFAULTS["decide"]
    spent = [(step.stage, step.tokens) for step in result.trace]
    assert spent == [("input", 0), ("extract", 52), ("judge", 52), ("decide", 52), ("output", 0)]
    assert all(step.ms > 0 for step in result.trace if step.tokens)


async def test_a_short_report_stops_at_the_input_gate_with_no_model_call(model, pipeline):
    result = await triage(pipeline, "接口有时候报错。")
    assert ending(result) == ("rejected", "input")
    assert (result.language, result.report, result.verdict, model.requests) == ("zh", None, None, [])
    assert missing_topics(result) == ["system", "symptom"]


async def test_a_vague_report_is_refused_by_the_judge_and_never_decided(model, pipeline):
    model.always["judge"] = NOT_ENOUGH
    result = await triage(pipeline, "交易平台性能下降，但不知道具体在哪")
    assert ending(result) == ("needs_info", "judge")
    assert (result.reason, missing_topics(result)) == ("It names no place.", ["system", "time"])
    assert result.report
    assert model.asked("decide") == []


@pytest.mark.parametrize(
    ("text", "urgent"),
    [("prod is down", True), ("支付全挂了", True), ("is the download link down the page?", False)],
)
async def test_urgency_waits_for_no_detail(pipeline, text, urgent):
    assert (await triage(pipeline, text)).urgent == urgent


async def test_later_stages_raise_urgency_and_never_lower_it(model, pipeline):
    model.always |= {"extract": {"severity": "low"}, "decide": {"priority": "P3"}}
    assert (await triage(pipeline, OUTAGE)).urgent
    model.script("decide", {"priority": "P0"})
    assert (await triage(pipeline, "The footer of the pricing page has a typo in the word annual")).urgent


async def test_chatter_is_ignored_unless_someone_asks(model, pipeline):
    thanks = "thanks everyone, have a great weekend!"
    assert ending(await triage(pipeline, thanks)) == ("ignored", "input")
    assert model.requests == []
    assert (await triage(pipeline, thanks, requested=True)).stage != "input"


async def test_extract_and_judge_are_asked_at_the_same_time(model, pipeline):
    both = asyncio.Barrier(2)

    async def meet(_request):
        await asyncio.wait_for(both.wait(), 30)
        return {}

    model.always |= {"extract": meet, "judge": meet}
    assert ending(await triage(pipeline, CLEAR)) == ("classified", "output")


async def test_when_both_refuse_the_refusal_of_extract_stands(model, pipeline):
    model.always |= {"extract": {"severity": "spicy"}, "judge": NOT_ENOUGH}
    result = await triage(pipeline, CLEAR)
    assert ending(result) == ("rejected", "extract")
    assert "severity" in result.reason


async def test_the_judge_reads_the_reporter_and_no_step_is_invented(model, pipeline):
    model.always["extract"] = {
        "affected_system": "INVENTED",
        "steps": "1. Open INVENTED",
        "context": [40, 50],
    }
    result = await triage(pipeline, f"{CLEAR}\nIt worked yesterday.")
    assert (result.report.reproduction_steps, result.report.context) == (None, None)
    assert CLEAR in str(model.asked("judge"))
    assert "INVENTED" not in str(model.asked("judge"))


@pytest.mark.parametrize(
    "invalid",
    [
        {"priority": "P5"},
        {"priority": "p1"},
        {"category": "bug"},
        {"suggested_action": "x" * 201},
        {"suggested_action": " "},
        {"estimated_effort": "2h"},
        {"should_escalate": "yes"},
        {"should_escalate": None},
        "Sure, that is a P2.",
        "[]",
        Raw({"content": '{"category": "task", "pri'}, "length"),
    ],
)
async def test_an_invalid_decision_gets_one_repair_and_never_comes_out(model, pipeline, invalid):
    model.script("decide", invalid, invalid, invalid)
    refused = await triage(pipeline, CLEAR)
    assert (*ending(refused), refused.decision) == ("rejected", "output", None)
    assert len(model.asked("decide")) == 2
    assert not isinstance(invalid, dict) or next(iter(invalid)) in refused.reason
    repaired = await triage(pipeline, CLEAR)
    assert (repaired.outcome, repaired.trace[3].tokens) == ("classified", 104)


async def test_fenced_json_needs_no_repair(model, pipeline):
    model.script("decide", f"Here it is:\n```json\n{json.dumps(DEFAULTS['decide'])}\n```")
    assert (await triage(pipeline, CLEAR)).outcome == "classified"
    assert len(model.asked("decide")) == 1


async def test_no_answer_however_mangled_breaks_a_contract(model, pipeline):
    chance = random.Random(0)
    junk = [None, True, -1, 10**30, 1.5, "", " ", "\ud800", "x" * 500, [], [[]], [0, -9], [""], {}, "P1"]

    def mangled(stage):
        return lambda _: json.dumps(
            {k: chance.choice(junk) if chance.random() < 0.2 else v for k, v in DEFAULTS[stage].items()}
        )

    model.always |= {stage: mangled(stage) for stage in STAGES}
    results = [await triage(pipeline, f"{CLEAR}\nClick Export.") for _ in range(80)]
    assert {result.outcome for result in results} == {"classified", "rejected"}
    for result in results:
        assert TriageResult.model_validate_json(result.model_dump_json()) == result
        assert (result.decision is not None) == (result.outcome == "classified")


@pytest.mark.parametrize("stage", STAGES)
async def test_a_models_refusal_names_its_stage(model, pipeline, stage):
    model.script(stage, Raw({"content": None, "refusal": "No."}))
    result = await triage(pipeline, CLEAR)
    assert (*ending(result), result.reason) == ("rejected", stage, "The model declined to answer.")


@pytest.mark.parametrize("stage", STAGES)
async def test_the_built_in_model_stands_in_when_the_provider_is_down(model, pipeline, stage):
    model.always[stage] = Failure(503, headers={"Retry-After": "0"})
    result = await triage(pipeline, OUTAGE)
    assert (result.engine, result.provisional, result.urgent) == ("built-in", True, True)
    assert result.outcome == "classified"
    assert "HTTP 503" in result.model_error
    assert ending(await triage(pipeline, OUTAGE, stand_in="never")) == ("failed", stage)


async def test_a_wrong_key_is_not_papered_over_unless_that_is_asked_for(model):
    async with connected(model.env() | {"OPENAI_API_KEY": "wrong"}) as chat:
        pipeline = pipeline_with(chat)
        failed, stood_in = await triage(pipeline, OUTAGE), await triage(pipeline, OUTAGE, stand_in="always")
    assert (failed.outcome, failed.urgent) == ("failed", True)
    assert "OPENAI_API_KEY" in failed.reason
    assert (stood_in.provisional, stood_in.model_error) == (True, failed.reason)


async def test_the_built_in_model_can_answer_at_once(model, pipeline):
    assert (await triage(pipeline, CLEAR, stand_in="at once")).provisional
    assert model.requests == []


async def test_a_secret_reaches_neither_the_model_nor_the_result(model, pipeline):
    result = await triage(pipeline, f"{CLEAR} with password=Kq7x91Zt")
    assert result.masked == ["password"]
    assert "Kq7x91Zt" not in str(model.requests) + result.model_dump_json()


async def test_a_lesson_is_shown_to_the_model_only_where_its_channel_is_visible(model, pipeline):
    pipeline.local.teach([Lesson(id="a", text=f"{CLEAR} at Initech", labels={"priority": "P1"}, scope="C1")])
    await triage(pipeline, CLEAR, visible=lambda scope: scope != "C1")
    assert "Initech" not in str(model.requests)
    await triage(pipeline, CLEAR)
    assert "Initech" in str(model.asked("decide"))
