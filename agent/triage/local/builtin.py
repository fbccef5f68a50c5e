"""Extract, judge and decide without a chat model. It picks words and writes none."""

from functools import lru_cache
from typing import Any

from agent.triage.engine import BUILT_IN, Answer, Case
from agent.triage.local.catalogue import ACTIONS, ENOUGH, lacking
from agent.triage.local.model import LocalModel
from agent.triage.local.opinion import Opinion
from agent.triage.local.priorities import Priorities
from agent.triage.local.quotes import Quotes, pick_quotes
from agent.triage.systems import system_named_in
from schemas.policy import Policy
from schemas.triage import UNKNOWN_SYSTEM, Category, Decision, Priority, Report, Severity, Verdict

_SEVERITY: dict[Priority, Severity] = {"P0": "critical", "P1": "high", "P2": "medium", "P3": "low"}
_PRIORITY = {severity: priority for priority, severity in _SEVERITY.items()}
_NOT_FAULTS = ("question", "feature")
_SURE = {"problem_type": 0.55, "actionable": 0.62, "priority": 0.45}
_PERHAPS_URGENT = 0.2
_LIKELY_MISSING = 0.15
_ENOUGH = 0.5


class BuiltinEngine:
    name = BUILT_IN

    def __init__(self, model: LocalModel, policy: Policy) -> None:
        self._model = model
        self._policy = policy
        self._priorities = Priorities(model, policy)
        self._quotes = lru_cache(64)(pick_quotes)

    async def extract(self, case: Case) -> Answer[Report]:
        opinion, quotes = self._model.opinion(case.reading), self._quotes(case.text)
        problem_type = _problem_type(case, opinion)
        severity = _SEVERITY[self._priority(case, opinion)[0]]
        if "severity" in opinion.learnt and severity != "critical":
            severity = opinion.ranked("severity", but=["critical"])[0]
        report = Report(
            problem_type=problem_type,
            severity=severity,
            affected_system=self._system(case) or UNKNOWN_SYSTEM,
            description=quotes.description,
            reproduction_steps=quotes.steps,
            context=quotes.context,
        )
        return Answer(report, unsure=_doubted(opinion, "problem_type", problem_type))

    async def judge(self, case: Case) -> Answer[Verdict]:
        opinion, quotes = self._model.opinion(case.reading), self._quotes(case.text)
        problem_type = _problem_type(case, opinion)
        if opinion.chances["actionable"][True] >= _ENOUGH:
            found = problem_type if problem_type in _NOT_FAULTS else _evidence(quotes)
            verdict = Verdict(actionable=True, reason=ENOUGH.get(found, ENOUGH["problem"])[case.language])
        else:
            missing = self._missing(case, opinion, quotes)
            verdict = Verdict(actionable=False, reason=lacking(missing, case.language), missing_info=missing)
        return Answer(verdict, unsure=_doubted(opinion, "actionable", verdict.actionable))

    async def decide(self, case: Case, report: Report) -> Answer[Decision]:
        opinion = self._model.opinion(case.reading)
        priority, sure = self._priority(case, opinion)
        unsure = [] if sure else ["priority"]
        if priority == "P0":
            action = {"security": "breach", "performance": "overload"}.get(report.problem_type, "outage")
        elif opinion.ranked("category")[0] == "wont-fix" and "category" in opinion.learnt:
            action = "declined before"
            unsure.append("category")
        else:
            action = (
                _evidence(self._quotes(case.text)) if report.problem_type == "bug" else report.problem_type
            )
        quick = report.problem_type == "question" and "estimated_effort" not in opinion.learnt
        escalates = "should_escalate" in opinion.learnt and opinion.ranked("should_escalate")[0]
        decision = Decision(
            category=_category(opinion, report, priority),
            priority=priority,
            suggested_action=ACTIONS[action][case.language],
            estimated_effort="< 1h" if quick else opinion.ranked("estimated_effort")[0],
            should_escalate=opinion.taught.get("should_escalate", priority == "P0" or escalates),
        )
        return Answer(decision, unsure=unsure)

    def _system(self, case: Case) -> str | None:
        return (
            self._model.taught_system(case.reading, case.lessons)
            or system_named_in(case.text, self._policy)
            or self._model.tagger.system_in(case.text)
        )

    def _priority(self, case: Case, opinion: Opinion) -> tuple[Priority, bool]:
        """With whether it is sure. A correction outranks the policy, and the policy a guess."""
        if case.urgent:
            return "P0", True
        calm = opinion.chances["kind"]["urgent"] < _PERHAPS_URGENT
        asks = _problem_type(case, opinion) in _NOT_FAULTS
        severity = opinion.taught.get("severity", "")
        taught: Priority | None = opinion.taught.get("priority") or _PRIORITY.get(severity)
        # Only the screen raises an alarm on a lesson's word: it knows how close the lesson must be.
        if taught and taught != "P0":
            return taught, True
        meant = self._priorities.meant_for(case.reading)
        if meant and not (meant == "P0" and asks):
            return meant, calm or meant == "P0"
        field = "severity" if opinion.learnt & {"priority", "severity"} == {"severity"} else "priority"
        if field in opinion.learnt:
            best = opinion.ranked(field, but=["P0", "critical"])[0]
        else:
            best = opinion.ranked(field, but=["P0", "P1"] if asks else ["P0"])[0] if calm or asks else "P1"
        return _PRIORITY.get(best, best), calm and opinion.chances[field][best] >= _SURE["priority"]

    def _missing(self, case: Case, opinion: Opinion, quotes: Quotes) -> list[str]:
        """It does not ask for what the report has."""
        has = {"steps": quotes.steps, "error": quotes.has_log, "time": quotes.has_time}
        needless = {topic for topic, found in has.items() if found}
        if system_named_in(case.text, self._policy):
            needless.add("system")
        asks = _problem_type(case, opinion) in _NOT_FAULTS
        needless |= {*has, "symptom", "impact"} if asks else {"goal"}
        first, *others = opinion.ranked("missing_info", but=needless)
        return [
            first,
            *(topic for topic in others[:2] if opinion.chances["missing_info"][topic] >= _LIKELY_MISSING),
        ]


def _problem_type(case: Case, opinion: Opinion) -> Any:
    must_be_a_fault = case.urgent and "problem_type" not in opinion.taught
    return opinion.ranked("problem_type", but=_NOT_FAULTS if must_be_a_fault else ())[0]


def _category(opinion: Opinion, report: Report, priority: Priority) -> Category:
    if priority == "P0":
        return "incident"
    if "category" in opinion.learnt:
        excluded = ["wont-fix"]
    elif report.problem_type in _NOT_FAULTS:
        return "documentation" if report.problem_type == "question" else "task"
    else:
        excluded = ["wont-fix", "incident", "documentation"]
    category: Category = opinion.ranked("category", but=excluded)[0]
    return category


def _evidence(quotes: Quotes) -> str:
    return "steps" if quotes.steps else "log" if quotes.has_log else "time" if quotes.has_time else "bug"


def _doubted(opinion: Opinion, field: str, choice: object) -> list[str]:
    sure = field in opinion.taught or (opinion.legible and opinion.chances[field][choice] >= _SURE[field])
    return [] if sure else [field]
