"""A report as the team works it: what was said and found, and who did what. This is a stored format."""

import time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from schemas.trackers import Filed
from schemas.triage import Labels, Language, Priority, TriageResult

Status = Literal["open", "taken", "resolved"]
Timer = Literal["wake", "retry", "call", "remind", "nudge"]
NoticeKind = Literal["call", "call again", "remind", "nudge", "assigned", "reopened", "original resolved"]
Route = Literal["pager", "channel"]
PagerState = Literal["trigger", "acknowledge", "resolve"]


class Stored(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)


class Part(Stored):
    """One message. Its text is masked, and of bounded length."""

    ts: str
    text: str
    edited_at: float = 0
    in_thread: bool = False
    masked: list[str] = []
    shortened: bool = False
    files: list[dict[str, Any]] = []
    """Attached text files."""
    file_text: str | None = None
    """None until they have been fetched."""
    unread_files: bool = False
    """It has a picture, or another file that could not be read."""

    @property
    def awaits_files(self) -> bool:
        return bool(self.files) and self.file_text is None


class Call(Stored):
    """An alert that reached someone."""

    at: float
    level: int
    who: str | None
    routes: list[Route] = []
    """Where it went besides the thread."""


class Notice(Stored):
    """A message that the report's thread is owed."""

    number: int
    kind: NoticeKind
    who: str | None


class Event(Stored):
    at: float
    what: str
    who: str | None = None
    detail: str = ""
    click: str = ""
    """Identifies the click, so that a job that runs again does not repeat it."""


class Record(Stored):
    id: int = 0
    channel: str
    ts: str
    thread: str
    reporter: str
    created_at: float = Field(default_factory=time.time)
    added_to_at: float = 0
    """When its text last changed, or it gained a duplicate."""
    parts: list[Part]
    from_bot: bool = False
    requested: bool = False
    origin: str | None = None
    """Set by whoever filed it on someone's behalf."""
    trial_channel: str | None = None

    revision: int = 1
    triaged: int = 0
    """The revision that the result is for."""
    result: TriageResult | None = None
    found_urgent: bool = False
    corrections: Labels = Labels()
    answered: list[str] = []
    questions: list[str] = []
    """What the card asks now."""
    asked_at: float | None = None
    retries: int = 0
    retry_revision: int = 0
    tokens: int = 0

    related: list[int] = []
    duplicate_of: int | None = None
    original_channel: str | None = None
    duplicates: int = 0
    continued_in: int | None = None
    """The report that an app's repeats go to, now that this one is resolved or a week old."""
    raised_to: Priority | None = None
    """The highest priority among its open duplicates."""
    distinct: bool = False
    """A person has said that it is no duplicate."""
    quiet: bool = False
    """One more repeat from a bot. It is counted, and gets no card."""

    status: Status = "open"
    assignee: str | None = None
    taken_at: float | None = None
    resolved_at: float | None = None
    times_resolved: int = 0
    overdue_at: float | None = None
    history: list[Event] = []
    ticket: Filed | None = None
    ticket_tried_at: float | None = None

    calls: list[Call] = []
    callers: list[int] = []
    """Which of this report and its duplicates have raised an alert."""
    unheard: bool = False
    """It should have alerted someone, and there was no one to alert."""
    page: tuple[PagerState, int] | None = None
    """What the pager should be told, and at which level."""
    paged: tuple[PagerState, int] | None = None
    """What it was last told."""
    failed_routes: list[Route] = []
    reactions: list[str] = ["eyes"]
    """Those that may be on its message. Each is noted before it is added, so that a crash strands none."""
    timers: dict[Timer, float] = {}
    notices: list[Notice] = []
    notices_made: int = 0
    reminded: list[str] = []

    @property
    def key(self) -> str:
        """Names it for good, among the reports of every installation."""
        return f"{self.id}:{self.ts}"

    @property
    def text(self) -> str:
        said = [part.text for part in self.parts] + [part.file_text for part in self.parts]
        return "\n".join(filter(None, said))

    @property
    def title(self) -> str:
        report = self.result and self.result.report
        return " ".join((report.description if report else self.text[:300]).split())

    @property
    def labels(self) -> Labels:
        """What triage found, with people's corrections on top."""
        found: dict[str, Any] = {}
        if self.result:
            for contract in (self.result.report, self.result.verdict, self.result.decision):
                found |= vars(contract) if contract else {}
        found["kind"] = "urgent" if self.found_urgent else "report"
        if self.corrections.priority and not self.corrections.kind:
            found["kind"] = "urgent" if self.corrections.priority == "P0" else "report"
        return Labels.model_validate(found | self.corrections.model_dump(exclude_none=True))

    @property
    def urgent(self) -> bool:
        return self.labels.kind == "urgent"

    @property
    def priority(self) -> Priority | None:
        """An urgent report that has no decision yet counts as P0."""
        labels = self.labels
        return labels.priority or ("P0" if labels.kind == "urgent" else None)

    @property
    def queue_priority(self) -> Priority | None:
        """In the queue it stands for its duplicates too."""
        return min(filter(None, (self.priority, self.raised_to)), default=None)

    @property
    def awaits_files(self) -> bool:
        return any(part.awaits_files for part in self.parts)

    @property
    def attended(self) -> bool:
        """A person has acted on it."""
        return any(event.who for event in self.history)

    @property
    def awaits_oncall(self) -> bool:
        """It has an alert that no one has answered."""
        return bool(self.calls and self.page and self.page[0] == "trigger")

    @property
    def can_be_taken(self) -> bool:
        """Taking is also how an alert is answered, so a new one offers that again."""
        return not self.assignee or self.awaits_oncall

    def when_last(self, what: str) -> float | None:
        return next((event.at for event in reversed(self.history) if event.what == what), None)

    def last_to(self, what: str) -> str | None:
        return next((event.who for event in reversed(self.history) if event.what == what), None)

    @property
    def language(self) -> Language:
        return self.result.language if self.result else "en"
