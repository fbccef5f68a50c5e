"""Extract, judge and decide, as three calls to a chat model."""

import functools
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, Field, StrictBool, ValidationError, WithJsonSchema

from agent.dialect import strict
from agent.llm import ChatModel, Message
from agent.triage import prompts
from agent.triage.engine import Answer, Case, T
from agent.triage.lines import Lines
from agent.triage.systems import system_named_in
from agent.triage.wording import REASONS
from schemas.policy import Policy
from schemas.triage import Decision, ProblemType, Report, Severity, Text, Topic, Verdict

_Form = TypeVar("_Form", bound=BaseModel)
_FENCED = re.compile(r"```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE)

# Servers that take a schema are held to the tight form of each; the contracts check the rest.
_LineRange = Annotated[
    list[int] | None, WithJsonSchema({"type": "array", "items": {"type": "integer"}, "maxItems": 2})
]
_Missing = Annotated[Text, WithJsonSchema({"type": "string", "enum": list(get_args(Topic))})]


class Extraction(BaseModel):
    problem_type: ProblemType
    severity: Severity
    affected_system: Annotated[Text, Field(max_length=80)]
    summary: int = 1
    steps: _LineRange = None
    context: _LineRange = None


class Judgement(BaseModel):
    actionable: StrictBool
    missing_info: Annotated[list[_Missing], Field(json_schema_extra={"maxItems": 3})] = []
    reason: Annotated[str, Field(json_schema_extra={"maxLength": 200})] = ""


class ChatEngine:
    def __init__(self, model: ChatModel, policy: Policy) -> None:
        self._model, self._policy = model, policy
        self.name = model.name
        self._extract_prompt = prompts.extract_prompt(policy)
        self._decide_prompt = prompts.decide_prompt(policy)

    async def extract(self, case: Case) -> Answer[Report]:
        lines = Lines(case.text)

        def to_report(form: Extraction) -> Report:
            listed = system_named_in(form.affected_system, self._policy) or system_named_in(
                case.text, self._policy
            )
            return Report(
                problem_type=form.problem_type,
                severity=form.severity,
                affected_system=listed or form.affected_system,
                description=lines.description(form.summary),
                reproduction_steps=lines.quote(form.steps or []),
                context=lines.quote(form.context or []),
            )

        return await self._ask(case, self._extract_prompt, lines.numbered(), Extraction, to_report)

    async def judge(self, case: Case) -> Answer[Verdict]:
        def to_verdict(form: Judgement) -> Verdict:
            stock = REASONS["enough" if form.actionable else "not enough"][case.language]
            return Verdict(
                actionable=form.actionable,
                reason=form.reason.strip() or stock,
                missing_info=form.missing_info,
            )

        return await self._ask(case, prompts.JUDGE, case.text, Judgement, to_verdict)

    async def decide(self, case: Case, report: Report) -> Answer[Decision]:
        found = f"{report.problem_type}, {report.severity} severity, in {report.affected_system}"
        return await self._ask(
            case, self._decide_prompt, f"{case.text}\n({found})", Decision, lambda form: form
        )

    async def _ask(
        self,
        case: Case,
        instructions: str,
        content: str,
        form: type[_Form],
        to_contract: Callable[[_Form], T],
    ) -> Answer[T]:
        """An invalid answer gets one request to repair it."""
        messages: list[Message] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": prompts.precedents(case.lessons, set(form.model_fields)) + content},
        ]
        tokens = 0
        for _ in range(2):
            reply = await self._model.fill(
                messages, form.__name__, _schema(form), asker=case.asker, urgent=case.urgent
            )
            tokens += reply.tokens
            if reply.refused:
                return Answer(None, tokens=tokens, declined=True)
            fenced = _FENCED.search(reply.text) if not reply.text.startswith("{") else None
            try:
                return Answer(
                    to_contract(form.model_validate_json(fenced[1] if fenced else reply.text)), tokens=tokens
                )
            except ValidationError as invalid:
                violations = ["it was cut off"] if reply.cut_off else _violations(invalid)
            repair = prompts.REPAIR.format(violations="; ".join(violations))
            messages += [{"role": "assistant", "content": reply.text}, {"role": "user", "content": repair}]
        return Answer(None, violations, tokens)


@functools.cache
def _schema(form: type[BaseModel]) -> dict[str, Any]:
    return dict(strict(form.model_json_schema()))


def _violations(invalid: ValidationError) -> list[str]:
    """Names the rules that were broken, and repeats nothing of the answer."""
    return [
        f"{error['loc'][0]}: {error['msg']}" if error["loc"] else error["msg"]
        for error in invalid.errors()[:6]
    ]
