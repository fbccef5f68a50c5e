"""The stages and their gates.

screen → input gate ─┬→ extract ─┬→ decide → output gate
                     └→ judge ───┘  (only if both pass)
"""

import operator
import time
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Command

from agent.model_errors import ModelError
from agent.triage.engine import Answer, Case, Engine, T
from agent.triage.gate import is_long_enough
from agent.triage.local import LocalModel
from agent.triage.wording import REASONS
from schemas.triage import Decision, Outcome, Report, Stage, Step, Verdict


class Ending(NamedTuple):
    outcome: Outcome
    stage: Stage
    reason: str
    error: ModelError | None = None


@dataclass(frozen=True)
class Run:
    local: LocalModel
    engine: Engine
    requested: bool
    """Someone asked for this to be triaged, so the screen may not ignore it."""


class State(TypedDict, total=False):
    run: Run
    case: Case
    extract: Answer[Report] | ModelError
    judge: Answer[Verdict] | ModelError
    decide: Answer[Decision] | ModelError
    trace: Annotated[list[Step], operator.add]
    ending: Ending


async def screen_and_gate(state: State) -> Command[str]:
    started = time.perf_counter()
    run, case = state["run"], state["case"]
    kind = run.local.screen(case.reading)
    case = replace(case, urgent=case.urgent or kind == "urgent")
    update: State = {"case": case, "trace": [_step("input", started)]}
    if kind == "chatter" and not run.requested:
        update["ending"] = Ending("ignored", "input", REASONS["chatter"][case.language])
    elif not is_long_enough(case.text):
        update["ending"] = Ending("rejected", "input", REASONS["short"][case.language])
    return Command(update=update, goto=[] if "ending" in update else ["extract", "judge"])


async def extract(state: State) -> dict[str, Any]:
    return await _timed("extract", state["run"].engine.extract(state["case"]))


async def judge(state: State) -> dict[str, Any]:
    return await _timed("judge", state["run"].engine.judge(state["case"]))


async def decide(state: State) -> Command[str]:
    case = state["case"]
    if refusal := _refusal("extract", state["extract"], case) or _refusal("judge", state["judge"], case):
        return Command(update={"ending": refusal})
    report, verdict = value_of(state["extract"]), value_of(state["judge"])
    assert report and verdict
    if not verdict.actionable:
        return Command(update={"ending": Ending("needs_info", "judge", verdict.reason)})
    return Command(update=await _timed("decide", state["run"].engine.decide(case, report)), goto="output")


async def output_gate(state: State) -> State:
    started = time.perf_counter()
    case, answer = state["case"], state["decide"]
    if isinstance(answer, ModelError) or answer.declined:
        return {"ending": _refusal("decide", answer, case)}  # type: ignore[typeddict-item]
    passed = Ending("classified", "output", REASONS["passed"][case.language])
    return {"ending": _refusal("output", answer, case) or passed, "trace": [_step("output", started)]}


def value_of(answer: Answer[T] | ModelError | None) -> T | None:
    return answer.value if isinstance(answer, Answer) else None


def _refusal(stage: Stage, answer: Answer[Any] | ModelError, case: Case) -> Ending | None:
    if isinstance(answer, ModelError):
        return Ending("failed", stage, str(answer), answer)
    if answer.declined:
        return Ending("rejected", stage, REASONS["declined"][case.language])
    if answer.value is None:
        return Ending("rejected", stage, REASONS["invalid"][case.language] + "; ".join(answer.violations))
    return None


async def _timed(stage: Stage, work: Awaitable[Answer[Any]]) -> dict[str, Any]:
    started = time.perf_counter()
    try:
        answer = await work
    except ModelError as error:
        return {stage: error, "trace": [_step(stage, started)]}
    return {stage: answer, "trace": [_step(stage, started, answer.tokens)]}


def _step(stage: Stage, started: float, tokens: int = 0) -> Step:
    return Step(stage=stage, ms=round((time.perf_counter() - started) * 1000, 1), tokens=tokens)


GRAPH = (
    StateGraph(State)
    .add_node("input", screen_and_gate, destinations=("extract", "judge"))
    .add_node("extract", extract)
    .add_node("judge", judge)
    .add_node("decide", decide, destinations=("output",))
    .add_node("output", output_gate)
    .add_edge(START, "input")
    .add_edge(["extract", "judge"], "decide")
    .compile(checkpointer=False)
)
