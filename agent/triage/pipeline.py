"""One report in, one result out. Slack and the command line both come through here."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, cast

from agent.model_errors import ModelError, ModelSetupError
from agent.text import language_of
from agent.triage.engine import Answer, Case, Engine
from agent.triage.gate import Cleaned
from agent.triage.graph import GRAPH, Run, State, value_of
from agent.triage.local import BuiltinEngine, LocalModel, Reading
from schemas.policy import Policy
from schemas.triage import TriageResult

if TYPE_CHECKING:
    from agent.llm import ChatModel

Visible = Callable[[str], bool]
"""Whether this report's audience may see what came from a scope."""

StandIn = Literal["always", "in an outage", "never", "at once"]
"""When the built-in model answers, provisionally, for the chat model."""


def everything(_scope: str) -> bool:
    return True


class Pipeline:
    def __init__(self, local: LocalModel, policy: Policy, model: "ChatModel | None") -> None:
        self.local, self.model = local, model
        self._built_in = BuiltinEngine(local, policy)
        self.engine: Engine = self._built_in
        if model:
            from agent.triage.chat_engine import ChatEngine  # It brings aiohttp, which is slow to import.

            self.engine = ChatEngine(model, local, policy)
        self._reader = ThreadPoolExecutor(1, "reader")

    async def read(self, text: str) -> Reading:
        return await asyncio.get_running_loop().run_in_executor(self._reader, self.local.read, text)

    async def triage(
        self,
        report_id: str,
        cleaned: Cleaned,
        reading: Reading,
        *,
        visible: Visible = everything,
        requested: bool = False,
        urgent: bool = False,
        asker: str = "",
        stand_in: StandIn = "in an outage",
    ) -> TriageResult:
        """`reading` is that of the cleaned text. The result's `similar` is left for the caller to fill."""
        lessons = self.local.nearest_lessons(reading, visible)
        case = Case(cleaned.text, language_of(cleaned.text), reading, urgent, lessons, asker)
        extras: dict[str, object] = {"masked": cleaned.masked, "shortened": cleaned.shortened}
        if stand_in != "at once":
            result, error = await self._run(report_id, case, self.engine, requested)
            if (
                not error
                or stand_in == "never"
                or (stand_in != "always" and isinstance(error, ModelSetupError))
            ):
                return result.model_copy(update=extras)
            case = replace(case, urgent=result.urgent)
            extras["model_error"] = str(error)
        result, _ = await self._run(report_id, case, self._built_in, requested)
        return result.model_copy(update=extras | {"provisional": True})

    async def _run(
        self, report_id: str, case: Case, engine: Engine, requested: bool
    ) -> tuple[TriageResult, ModelError | None]:
        state = cast(State, await GRAPH.ainvoke({"run": Run(self.local, engine, requested), "case": case}))
        ending = state["ending"]
        answers = (state.get("extract"), state.get("judge"), state.get("decide"))
        report, decision = value_of(answers[0]), value_of(answers[2])
        raised = (report and report.severity == "critical") or (decision and decision.priority == "P0")
        result = TriageResult(
            id=report_id,
            outcome=ending.outcome,
            stage=ending.stage,
            reason=ending.reason,
            urgent=state["case"].urgent or bool(raised),
            engine=engine.name,
            report=report,
            verdict=value_of(answers[1]),
            decision=decision,
            trace=state["trace"],
            model_error=str(ending.error) if ending.error else None,
            unsure=[field for answer in answers if isinstance(answer, Answer) for field in answer.unsure],
            language=case.language,
        )
        return result, ending.error
