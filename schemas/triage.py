"""What the triage stages hand each other. A value that exists has passed its contract."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StrictBool, StringConstraints

ProblemType = Literal["bug", "performance", "security", "question", "feature"]
Severity = Literal["critical", "high", "medium", "low"]
Category = Literal["incident", "task", "investigation", "documentation", "wont-fix"]
Priority = Literal["P0", "P1", "P2", "P3"]
Effort = Literal["< 1h", "1-4h", "4-8h", "> 1 day"]
Topic = Literal["system", "symptom", "steps", "error", "time", "impact", "goal"]
Kind = Literal["chatter", "report", "urgent"]
Language = Literal["en", "zh"]
Outcome = Literal["classified", "needs_info", "rejected", "ignored", "failed"]
Stage = Literal["input", "extract", "judge", "decide", "output"]

SHORTEST_DESCRIPTION = 10
UNKNOWN_SYSTEM = "unknown"

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Contract(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Report(Contract):
    problem_type: ProblemType
    severity: Severity
    affected_system: Text
    description: Annotated[Text, StringConstraints(min_length=SHORTEST_DESCRIPTION)]
    reproduction_steps: str | None = None
    context: str | None = None


class Verdict(Contract):
    actionable: StrictBool
    reason: Text
    missing_info: list[Text] = []
    """Topics, as a rule. A model that ignores the schema's choices may name others in its own words."""


class Decision(Contract):
    category: Category
    priority: Priority
    suggested_action: Annotated[Text, StringConstraints(max_length=200)]
    estimated_effort: Effort
    should_escalate: StrictBool


class Labels(Contract):
    """What a person, or an example, says about a report. Any part may be left out."""

    kind: Kind | None = None
    problem_type: ProblemType | None = None
    severity: Severity | None = None
    affected_system: Text | None = None
    actionable: bool | None = None
    missing_info: list[Text] | None = None
    category: Category | None = None
    priority: Priority | None = None
    estimated_effort: Effort | None = None
    should_escalate: bool | None = None


class Lesson(Contract):
    """A text and its right labels: a correction made on a card, or a row of imported history."""

    id: str
    text: str
    labels: Labels
    scope: str = ""
    """The channel that the text came from. Imported history has none."""
    correction: bool = False


class Similar(Contract):
    id: str
    score: float
    duplicate: bool


class Step(Contract):
    stage: Stage
    ms: float
    tokens: int = 0


class TriageResult(Contract):
    id: str
    outcome: Outcome
    stage: Stage
    reason: str
    urgent: bool
    engine: str
    report: Report | None = None
    verdict: Verdict | None = None
    decision: Decision | None = None
    similar: list[Similar] = []
    trace: list[Step] = []
    provisional: bool = False
    """The built-in model stood in for a chat model that did not answer."""
    model_error: str | None = None
    """Why the chat model did not answer, with the remedy."""
    unsure: list[str] = []
    """Fields that the engine could only guess, and that a person should look at."""
    language: Language = "en"
    shortened: bool = False
    masked: list[str] = []
    """The kinds of secret that were taken out of the text."""
