"""Extract, judge and decide, as three calls to a chat model."""

import re
from collections.abc import Callable
from typing import Any, Literal, get_args

from pydantic import ValidationError

from agent.llm import ChatModel, Message
from agent.triage import brief_prompts, forms, prompts
from agent.triage.engine import Answer, Case, T
from agent.triage.excerpt import Excerpt
from agent.triage.forms import DECISION, LABELS, POINTERS, VERDICT, Extraction, Form, Judgement
from agent.triage.local import LocalModel
from agent.triage.local.quotes import pick_quotes
from agent.triage.systems import system_named_in
from agent.triage.wording import REASONS
from schemas.policy import Policy
from schemas.triage import Decision, Language, Report, Verdict

_FENCED = re.compile(r"```(?:json)?\s*(\{.*\})\s*```", re.DOTALL | re.IGNORECASE)

# Where the built-in model is less sure than this, the chat model is left to its own view.
_SURE = 0.7
_BRIEF = 240  # Characters of a long report that a slow model reads.
_GUESSED = {"problem_type", "severity", "actionable", "category", "priority", "should_escalate"}


class ChatEngine:
    def __init__(self, model: ChatModel, local: LocalModel, policy: Policy) -> None:
        self._model, self._local, self._policy = model, local, policy
        self.name = model.name
        self._full = prompts.instructions(policy)
        self._brief = {each: brief_prompts.instructions(policy, each) for each in get_args(Language)}

    async def extract(self, case: Case) -> Answer[Report]:
        excerpt, is_slow = Excerpt(case.text), await self._model.is_slow()

        def quote(pointer: list[int] | str | None) -> str | None:
            if isinstance(pointer, str):
                words = pointer.strip()
                return words if words and words in case.text else None
            return excerpt.quote(pointer or [])

        def to_report(form: Extraction) -> Report:
            listed = system_named_in(form.affected_system, self._policy) or system_named_in(
                case.text, self._policy
            )
            own = pick_quotes(case.text) if is_slow else None  # The model has not read every line.
            return Report(
                problem_type=form.problem_type,
                severity=form.severity,
                affected_system=listed or form.affected_system,
                description=own.description if own else excerpt.description(form.summary),
                reproduction_steps=own.steps if own else quote(form.steps),
                context=own.context if own else quote(form.context),
            )

        # Where the description will be the whole report, there is nothing to point at.
        is_whole = excerpt.is_one_line and excerpt.description(1) == case.text
        asked = LABELS if is_whole or is_slow else LABELS + POINTERS
        content = excerpt.brief(_BRIEF) if is_slow else excerpt.for_extract()
        return await self._ask(case, "extract", is_slow, content, Extraction, asked, to_report)

    async def judge(self, case: Case) -> Answer[Verdict]:
        excerpt, is_slow = Excerpt(case.text), await self._model.is_slow()

        def to_verdict(form: Judgement) -> Verdict:
            if is_slow and form.actionable:  # What follows its yes is an echo of the example of a no.
                form = Judgement(actionable=True)
            stock = REASONS["enough" if form.actionable else "not enough"][case.language]
            return Verdict(
                actionable=form.actionable,
                reason=form.reason.strip() or stock,
                missing_info=form.missing_info,
            )

        content = excerpt.brief(_BRIEF) if is_slow else excerpt.for_judge()
        return await self._ask(case, "judge", is_slow, content, Judgement, VERDICT, to_verdict)

    async def decide(self, case: Case, report: Report) -> Answer[Decision]:
        found = f"{report.problem_type}, {report.severity} severity, in {report.affected_system}"
        excerpt, is_slow = Excerpt(case.text), await self._model.is_slow()
        read = excerpt.brief(_BRIEF // 2) if is_slow else excerpt.for_decide(report.description)
        content = f"{read}\n({found})"
        return await self._ask(case, "decide", is_slow, content, Decision, DECISION, lambda form: form)

    def _guess(self, case: Case, names: dict[str, str]) -> str:
        """Alone, a small model judges little better than chance and calls ordinary bugs critical."""
        likely = {
            name: _likely(self._local.chances(case.reading, field))
            for field, name in names.items()
            if field in _GUESSED
        }
        return prompts.guess({name: label for name, label in likely.items() if label is not None})

    async def _ask(
        self,
        case: Case,
        stage: Literal["extract", "judge", "decide"],
        is_slow: bool,
        content: str,
        form: type[Form],
        asked: tuple[str, ...],
        to_contract: Callable[[Form], T],
    ) -> Answer[T]:
        """An invalid answer gets one request to repair it."""
        instructions = self._brief[case.language] if is_slow else self._full
        names = {field: instructions.names.get(field, field) for field in asked}
        schema, guess = forms.schema(form, names), self._guess(case, names)
        if is_slow and stage == "judge":
            schema["required"] = ["actionable"]  # A yes needs no more words, and llama.cpp allows it.
        messages: list[Message] = [
            *getattr(instructions, stage),
            {"role": "user", "content": prompts.precedents(case.lessons, names) + content + guess},
        ]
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


def _violations(invalid: ValidationError, names: dict[Any, str]) -> list[str]:
    """Names the rules that were broken, and repeats nothing of the answer."""
    return [
        f"{names.get(where[0], where[0])}: {error['msg']}" if (where := error["loc"]) else error["msg"]
        for error in invalid.errors()[:6]
    ]
