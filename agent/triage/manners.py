"""The two ways of putting a stage to a chat model: in full, or briefly for a slow one."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

from agent.reply import Message
from agent.triage import brief_prompts, prompts
from agent.triage.engine import Case
from agent.triage.forms import DECISION, LABELS, POINTERS, VERDICT, Extraction, Judgement
from agent.triage.local.quotes import pick_quotes
from schemas.policy import Policy
from schemas.triage import Language, Report

_BRIEF = 240  # Characters of a long report that a slow model reads.


class Question(NamedTuple):
    instructions: list[Message]
    content: str
    names: Mapping[str, str]
    """The fields that are asked for, and what the model calls each."""
    optional: tuple[str, ...] = ()


class Quoted(NamedTuple):
    description: str
    steps: str | None
    context: str | None


class FullManner:
    def __init__(self, policy: Policy) -> None:
        self._instructions = prompts.instructions(policy)

    def extract(self, case: Case) -> Question:
        excerpt = case.excerpt
        # Where the description will be the whole report, there is nothing to point at.
        is_whole = excerpt.is_one_line and excerpt.description(1) == case.text
        names = _named(LABELS if is_whole else LABELS + POINTERS, {})
        return Question(self._instructions.extract, excerpt.for_extract(), names)

    def judge(self, case: Case) -> Question:
        return Question(self._instructions.judge, case.excerpt.for_judge(), _named(VERDICT, {}))

    def decide(self, case: Case, report: Report) -> Question:
        content = case.excerpt.for_decide(report.description) + _found(report)
        return Question(self._instructions.decide, content, _named(DECISION, {}))

    def quoted(self, case: Case, form: Extraction) -> Quoted:
        def quote(pointer: list[int] | str | None) -> str | None:
            if isinstance(pointer, str):
                words = pointer.strip()
                return words if words and words in case.text else None
            return case.excerpt.quote(pointer or [])

        return Quoted(case.excerpt.description(form.summary), quote(form.steps), quote(form.context))

    def meant(self, form: Judgement) -> Judgement:
        return form


class BriefManner:
    def __init__(self, policy: Policy) -> None:
        self._instructions = {each: brief_prompts.instructions(policy, each) for each in get_args(Language)}

    def extract(self, case: Case) -> Question:
        names = _named(LABELS, brief_prompts.NAMES)
        return Question(self._instructions[case.language].extract, case.excerpt.brief(_BRIEF), names)

    def judge(self, case: Case) -> Question:
        """A yes needs no more words, and llama.cpp lets a schema leave them out."""
        names, more = _named(VERDICT, brief_prompts.NAMES), ("missing_info", "reason")
        return Question(self._instructions[case.language].judge, case.excerpt.brief(_BRIEF), names, more)

    def decide(self, case: Case, report: Report) -> Question:
        content = case.excerpt.brief(_BRIEF // 2) + _found(report)
        names = _named(DECISION, brief_prompts.NAMES)
        return Question(self._instructions[case.language].decide, content, names)

    def quoted(self, case: Case, _form: Extraction) -> Quoted:
        """The model has not read every line, so the built-in one picks."""
        own = pick_quotes(case.text)
        return Quoted(own.description, own.steps, own.context)

    def meant(self, form: Judgement) -> Judgement:
        """What follows its yes is an echo of the example of a no."""
        return Judgement(actionable=True) if form.actionable else form


def _named(fields: tuple[str, ...], other_names: Mapping[str, str]) -> dict[str, str]:
    return {field: other_names.get(field, field) for field in fields}


def _found(report: Report) -> str:
    return f"\n({report.problem_type}, {report.severity} severity, in {report.affected_system})"
