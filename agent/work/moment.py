"""What the rules need to know besides the record, and the small steps that they share."""

from dataclasses import dataclass

from agent.store.ledger import Ledger
from agent.triage.gate import clean
from agent.triage.systems import system_named_in
from schemas.policy import Policy, SystemPolicy
from schemas.record import Event, Notice, NoticeKind, Record

ONCALL_NOTE = "oncall"
_LONGEST_HISTORY = 200


@dataclass(frozen=True)
class Moment:
    ledger: Ledger
    policy: Policy
    has_pager: bool
    now: float

    @property
    def oncall(self) -> str | None:
        """Whoever was named in Slack, or else in the policy."""
        return self.ledger.note(ONCALL_NOTE) or self.policy.escalation.oncall

    def note(
        self, record: Record, what: str, who: str | None = None, detail: str = "", click: str = ""
    ) -> None:
        event = Event(at=self.now, what=what, who=who, detail=detail, click=click)
        record.history = [*record.history, event][-_LONGEST_HISTORY:]

    def original_of(self, record: Record) -> Record:
        return self.ledger.get(record.duplicate_of) or record

    def wake(self, record: Record, after: float = 0) -> None:
        """Have its card brought up to date. Being stored with the change, this survives a crash."""
        due = self.now + after
        record.timers["wake"] = min(due, record.timers.get("wake", due))


def notify(record: Record, kind: NoticeKind, who: str | None) -> None:
    record.notices_made += 1
    record.notices.append(Notice(number=record.notices_made, kind=kind, who=who))


def keep_lesson(moment: Moment, record: Record) -> None:
    """Its corrections, with its text as it is now: words that were deleted must not live on in a lesson."""
    if record.corrections.model_dump(exclude_none=True):
        moment.ledger.teach(record, clean(record.text).text)


def listed_system(record: Record, policy: Policy) -> str | None:
    """The team's name for the report's system. A text too short to be extracted may still name one."""
    if not policy.systems:
        return None
    return system_named_in(record.labels.affected_system or record.text, policy)


def system_policy(record: Record, policy: Policy) -> SystemPolicy:
    return policy.systems.get(listed_system(record, policy) or "", SystemPolicy())
