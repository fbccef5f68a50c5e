"""What the graph asks of an engine. The chat model and the built-in model both answer to this."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from agent.triage.excerpt import Excerpt
from schemas.triage import Decision, Language, Lesson, Report, Verdict

if TYPE_CHECKING:
    from agent.triage.local import Reading

T = TypeVar("T")

BUILT_IN = "built-in"


@dataclass(frozen=True)
class Case:
    """One report on its way through the stages. Its text is masked and of bounded length."""

    text: str
    language: Language
    reading: "Reading"
    urgent: bool
    lessons: list[Lesson] = field(default_factory=list)
    """The nearest lessons that this report's audience may see. No other lesson's text may be used."""
    asker: str = ""

    @cached_property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.text)


@dataclass(frozen=True)
class Answer(Generic[T]):
    """A value that passed its contract, or else the violations."""

    value: T | None
    violations: list[str] = field(default_factory=list)
    tokens: int = 0
    unsure: list[str] = field(default_factory=list)
    declined: bool = False
    """The model would not answer at all."""


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    async def extract(self, case: Case) -> Answer[Report]: ...

    async def judge(self, case: Case) -> Answer[Verdict]: ...

    async def decide(self, case: Case, report: Report) -> Answer[Decision]: ...
