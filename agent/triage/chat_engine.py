"""Extract, judge and decide, as three calls to a chat model."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from agent.llm import ChatModel, Message
from agent.triage import forms, prompts
from agent.triage.engine import Answer, Case, T
from agent.triage.forms import Extraction, Form, Judgement
from agent.triage.local import LocalModel
from agent.triage.manners import BriefManner, FullManner, Question
from agent.triage.systems import system_named_in
from agent.triage.wording import REASONS
from schemas.policy import Policy
from schemas.triage import Decision, Report, Verdict

_FENCED = re.compile(r"```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE)

# Where the built-in model is less sure than this, the chat model is left to its own view.
_SURE = 0.7
_GUESSED = {"problem_type", "severity", "actionable", "category", "priority", "should_escalate"}


class ChatEngine:
    def __init__(self, model: ChatModel, local: LocalModel, policy: Policy) -> None:
        self._model, self._local, self._policy = model, local, policy
        self.name = model.name
        self._full, self._brief = FullManner(policy), BriefManner(policy)

    async def extract(self, case: Case) -> Answer[Report]:
        manner = await self._manner()

        def to_report(form: Extraction) -> Report:
            listed = system_named_in(form.affected_system, self._policy) or system_named_in(
                case.text, self._policy
            )
            quoted = manner.quoted(case, form)
            return Report(
                problem_type=form.problem_type,
                severity=form.severity,
                affected_system=listed or form.affected_system,
                description=quoted.description,
                reproduction_steps=quoted.steps,
                context=quoted.context,
            )

        return await self._ask(case, manner.extract(case), Extraction, to_report)

    async def judge(self, case: Case) -> Answer[Verdict]:
        manner = await self._manner()

        def to_verdict(filled: Judgement) -> Verdict:
            form = manner.meant(filled)
            stock = REASONS["enough" if form.actionable else "not enough"][case.language]
            return Verdict(
                actionable=form.actionable,
                reason=form.reason.strip() or stock,
                missing_info=form.missing_info,
            )

        return await self._ask(case, manner.judge(case), Judgement, to_verdict)

    async def decide(self, case: Case, report: Report) -> Answer[Decision]:
        manner = await self._manner()
        return await self._ask(case, manner.decide(case, report), Decision, lambda form: form)

    async def _manner(self) -> FullManner | BriefManner:
        return self._brief if await self._model.is_slow() else self._full

    def _guess(self, case: Case, names: Mapping[str, str]) -> str:
        """Alone, a small model judges little better than chance and calls ordinary bugs critical."""
        likely = {
            name: _likely(self._local.chances(case.reading, field))
            for field, name in names.items()
            if field in _GUESSED
        }
        return prompts.guess({name: label for name, label in likely.items() if label is not None})

    async def _ask(
        self, case: Case, question: Question, form: type[Form], to_contract: Callable[[Form], T]
    ) -> Answer[T]:
        """An invalid answer gets one request to repair it."""
        names = question.names
        schema = forms.schema(form, names, question.optional)
        content = prompts.precedents(case.lessons, names) + question.content + self._guess(case, names)
        messages: list[Message] = [*question.instructions, {"role": "user", "content": content}]
        tokens = 0
        for _ in range(2):
            reply = await self._model.fill(
                messages, form.__name__, schema, asker=case.asker, urgent=case.urgent
            )
            tokens += reply.tokens
            if reply.refused:
                return Answer(None, tokens=tokens, declined=True)
            fenced = _FENCED.search(reply.text) if not reply.text.startswith("{") else None
            try:
                filled = forms.read(form, names, fenced[1] if fenced else reply.text)
                return Answer(to_contract(filled), tokens=tokens)
            except ValidationError as invalid:
                violations = ["it was cut off"] if reply.cut_off else _violations(invalid, names)
            repair = prompts.REPAIR.format(violations="; ".join(violations))
            messages += [{"role": "assistant", "content": reply.text}, {"role": "user", "content": repair}]
        return Answer(None, violations, tokens)


def _likely(chances: dict[Any, float]) -> object:
    """The label that the built-in model is sure of, or the two that it is sure of together, or None."""
    first, second, *others = sorted(chances, key=lambda label: -chances[label])
    if chances[first] >= _SURE:
        return first
    return f"{first} or {second}" if others and chances[first] + chances[second] >= _SURE else None


def _violations(invalid: ValidationError, names: Mapping[Any, str]) -> list[str]:
    """Names the rules that were broken, and repeats nothing of the answer."""
    return [
        f"{names.get(where[0], where[0])}: {error['msg']}" if (where := error["loc"]) else error["msg"]
        for error in invalid.errors()[:6]
    ]
