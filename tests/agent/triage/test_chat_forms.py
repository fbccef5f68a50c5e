"""What the chat model is sent, and what is made of answers that are fuller than was asked for."""

import asyncio
import json

import pytest

from agent.llm import ChatModel
from agent.triage.gate import clean
from agent.triage.local import LocalModel
from agent.triage.pipeline import Pipeline
from schemas.policy import Policy
from tests.support.bots import settings_from
from tests.support.model_server import STAGE_BY_FIELD, Raw, stage_of

STEPS = "Open Billing and click Export."
REPORT = f"The invoice export returns a 500 for large accounts.\n{STEPS}\nChrome 120 on macOS"
FULL = {
    "problem_type": "bug",
    "severity": "medium",
    "affected_system": "invoices",
    "description": "Exports fail for big customers",
    "reproduction_steps": STEPS,
    "context": "Chrome 120",
}


@pytest.fixture
async def triage(model):
    settings = settings_from(model.env())
    chat = ChatModel(settings)
    pipeline = Pipeline(LocalModel.load(settings), Policy(), chat)

    async def run(text):
        return await pipeline.triage("1", clean(text), await pipeline.read(text), requested=True)

    yield run
    await chat.close()


async def test_a_quote_that_is_written_out_is_kept_if_the_reporter_wrote_it(model, triage):
    model.script("extract", json.dumps(FULL))
    report = (await triage(REPORT)).report
    assert (report.reproduction_steps, report.context) == (STEPS, "Chrome 120")
    assert report.description in REPORT


async def test_invented_steps_and_context_are_dropped(model, triage):
    model.script("extract", json.dumps(FULL | {"reproduction_steps": "1. Log in", "context": "Firefox"}))
    report = (await triage(REPORT)).report
    assert (report.reproduction_steps, report.context) == (None, None)


async def test_a_full_answer_that_breaks_the_contract_is_refused(model, triage):
    model.always["extract"] = json.dumps(FULL | {"description": "short"})
    result = await triage(REPORT)
    assert (result.outcome, result.stage, result.report) == ("rejected", "extract", None)


async def test_a_report_of_one_line_is_not_asked_for_line_numbers(model, triage):
    for text in ("The invoice export returns a 500 for large accounts", REPORT):
        await triage(text)
    one, several = (r["response_format"]["json_schema"]["schema"]["required"] for r in model.asked("extract"))
    assert one == ["problem_type", "severity", "affected_system"]
    assert several == [*one, "summary", "steps", "context"]


async def test_instructions_never_vary_and_name_no_other_stages_field(model, triage):
    for text in (REPORT, "导出发票时，超过一千行就返回 500 错误"):
        await triage(text)
    for own, stage in STAGE_BY_FIELD.items():
        first, second = (request["messages"] for request in model.asked(stage))
        assert first[0] == second[0]
        assert [name for name in STAGE_BY_FIELD if name in str(first + second)] == [own]


async def test_the_chat_model_is_told_the_built_in_guess_and_may_overrule_it(model, triage):
    result = await triage("something is off with the app, not sure what")
    assert model.asked("judge")[0]["messages"][-1]["content"].endswith('Guess: {"actionable":false}')
    assert result.verdict.actionable


@pytest.mark.parametrize(("speed", "reads_it_all"), [(30, False), (900, True)])
async def test_a_slow_server_reads_an_opening_and_the_steps_are_still_quoted(
    model, triage, speed, reads_it_all
):
    model.provider = "llama.cpp"  # It gives no speed at first, and then with an answer.
    timings = {"prompt_n": 200, "prompt_per_second": speed}
    model.script("judge", Raw({"content": '{"actionable": true}'}, timings=timings))
    await triage(REPORT)
    story = "\n".join(
        f"We noticed it once more on day {day} of the month, in the afternoon." for day in range(20)
    )
    model.script("extract", {"steps": [23, 24]})
    result = await triage(f"Exports fail for big customers\n{story}\nTimeoutError: no reply\n{STEPS}")

    read = model.asked("judge")[-1]["messages"][-1]["content"]
    assert ("day 12" in read) == reads_it_all
    assert "Exports fail" in read
    assert "TimeoutError" in read
    assert result.report.reproduction_steps == STEPS


async def test_a_slow_server_answers_under_short_names_and_is_held_to_the_same_contracts(model, triage):
    slow_down(model)
    decision = {"page": False, "priority": "P3", "category": "task", "next": "Fix it", "effort": "< 1h"}
    model.always |= {
        "extract": '{"type":"performance","severity":"low","system":"export"}',
        "judge": '{"actionable":true,"missing":["time"],"why":"No time"}',
        "decide": json.dumps(decision),
    }
    result = await triage(REPORT)
    assert (result.report.problem_type, result.report.affected_system) == ("performance", "export")
    assert (result.verdict.missing_info, result.verdict.reason) == ([], "It says enough to start work.")
    assert (result.decision.suggested_action, result.decision.estimated_effort) == ("Fix it", "< 1h")
    assert model.asked("decide")[-1]["response_format"]["json_schema"]["schema"]["required"] == list(decision)

    model.always["decide"] = json.dumps(decision | {"next": "x" * 201})
    result = await triage(REPORT)
    assert (result.outcome, result.stage, result.decision) == ("rejected", "output", None)
    assert "next: String should" in model.asked("decide")[-1]["messages"][-1]["content"]


async def test_a_slow_server_is_timed_once_before_its_first_reports(model, triage):
    slow_down(model)
    await asyncio.gather(triage(REPORT), triage("导出发票时，超过一千行就返回 500 错误"))
    assert [stage_of(request) for request in model.requests].count("chat") == 1
    examples = {json.loads(request["messages"][2]["content"])["next"] for request in model.asked("decide")}
    assert examples == {"Fix order sorting", "修复订单排序"}


def slow_down(model):
    model.provider = "llama.cpp"
    model.script("chat", Raw({"content": "."}, timings={"prompt_n": 90, "prompt_per_second": 30}))
