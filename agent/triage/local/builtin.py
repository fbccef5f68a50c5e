"""Extract, judge and decide without a chat model."""

from typing import Any

from agent.text import one_line
from agent.triage.engine import BUILT_IN, Answer, Case
from agent.triage.local.model import LocalModel
from agent.triage.systems import system_named_in
from schemas.policy import Policy
from schemas.triage import UNKNOWN_SYSTEM, Decision, Report, Verdict


class BuiltinEngine:
    name = BUILT_IN

    def __init__(self, model: LocalModel, policy: Policy) -> None:
        self._model = model
        self._policy = policy

    def _ranked(self, case: Case, field: str) -> list[Any]:
        chances = self._model.chances(case.reading, field)
        return sorted(set(chances) - {"wont-fix"}, key=lambda choice: -chances[choice])

    async def extract(self, case: Case) -> Answer[Report]:
        report = Report(
            problem_type=self._ranked(case, "problem_type")[0],
            severity=self._ranked(case, "severity")[0],
            affected_system=system_named_in(case.text, self._policy) or UNKNOWN_SYSTEM,
            description=one_line(case.text, 300).ljust(10, "."),
        )
        return Answer(report)

    async def judge(self, case: Case) -> Answer[Verdict]:
        if self._ranked(case, "actionable")[0]:
            return Answer(Verdict(actionable=True, reason="It says where the problem is and what happens."))
        missing = self._ranked(case, "missing_info")[:2]
        return Answer(Verdict(actionable=False, reason="It says too little to act on.", missing_info=missing))

    async def decide(self, case: Case, report: Report) -> Answer[Decision]:
        decision = Decision(
            category="incident" if case.urgent else self._ranked(case, "category")[0],
            priority="P0" if case.urgent else self._ranked(case, "priority")[0],
            suggested_action="Reproduce it, then check the logs and recent changes.",
            estimated_effort=self._ranked(case, "estimated_effort")[0],
            should_escalate=case.urgent,
        )
        return Answer(decision)
