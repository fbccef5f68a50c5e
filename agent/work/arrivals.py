"""How messages become, join, change and leave a report."""

from agent.text import width
from agent.triage.gate import clean, is_long_enough
from agent.triage.local import LocalModel
from agent.work.duplicates import disband
from agent.work.moment import Moment, keep_lesson
from schemas.record import Part, Record
from schemas.triage import Kind

_FOLLOW_UP_SECONDS = 120
_MOST_PARTS = 30
_MORE_THAN_A_TYPO = 10
# Should the process die between storing a text and enqueueing its job, a timer makes up for it.
_SAFETY_NET_SECONDS = 20


def start(moment: Moment, record: Record, fingerprint: bytes) -> Record:
    moment.wake(record, after=_SAFETY_NET_SECONDS)
    moment.ledger.add(record, fingerprint)
    moment.ledger.link(record, record.ts)
    return record


def follows(local: LocalModel, record: Record, part: Part, kind: Kind) -> bool:
    """Whether a message by the same person is more about this report, rather than a new matter."""
    gap = min(abs(float(part.ts) - float(earlier.ts)) for earlier in record.parts)
    in_time = float(part.ts) > float(record.ts) and gap <= _FOLLOW_UP_SECONDS
    if record.from_bot or record.status == "resolved" or not in_time or len(record.parts) >= _MOST_PARTS:
        return False
    if kind == "urgent" and not record.found_urgent and is_long_enough(record.text):
        return False  # An outage is not tucked under the card of an ordinary report.
    if not part.text or (not record.text and kind != "chatter"):  # A picture or a log, and its words.
        return True
    return local.continues(local.read(clean(record.text).text), local.read(part.text))


def awaits_answers(record: Record) -> bool:
    """Once the card asks nothing, and there is a verdict or an owner, the thread belongs to people."""
    undecided = not record.result or record.result.outcome != "classified"
    unowned = record.status == "open" and not record.corrections.actionable
    return record.status != "resolved" and (bool(record.questions) or (undecided and unowned))


def stands_alone(local: LocalModel, part: Part) -> bool:
    """Whether it is a whole report, and not a remark on one or a request to look at one."""
    reading = local.read(part.text)
    kind = local.screen(reading) if part.text else "chatter"
    return kind == "urgent" or (kind == "report" and local.chances(reading, "actionable")[True] > 0.5)


def adds_something(local: LocalModel, record: Record, part: Part, author: str) -> bool:
    """Whether a reply in the thread may be an answer. The reporter's, however terse, is taken as one."""
    if len(record.parts) >= _MOST_PARTS or not (part.text or part.files):
        return False
    if part.files or local.screen(reading := local.read(part.text)) != "chatter":
        return True
    is_reporter = author == record.reporter
    return is_reporter and (is_long_enough(part.text) or local.continues(local.read(""), reading))


def add_part(moment: Moment, record: Record, part: Part, author: str) -> Record:
    record.parts = sorted([*record.parts, part], key=lambda each: float(each.ts))
    moment.ledger.link(record, part.ts)
    _revise(moment, record, answering=part.in_thread and author == record.reporter)
    return record


def says_the_same(part: Part, other: Part) -> bool:
    return (part.text, part.files) == (other.text, other.files)


def edit_part(moment: Moment, record: Record, part: Part) -> None:
    """An edit that was delivered late is out of date."""
    for index, stored in enumerate(record.parts):
        if stored.ts == part.ts and not says_the_same(stored, part) and part.edited_at >= stored.edited_at:
            record.parts[index] = part.model_copy(update={"in_thread": stored.in_thread})
            _revise(moment, record, answering=width(part.text) - width(stored.text) >= _MORE_THAN_A_TYPO)


def remove_part(moment: Moment, local: LocalModel, record: Record, ts: str) -> None:
    """Without its first message a report is erased. What its other messages say may be a report still."""
    record.parts = [part for part in record.parts if part.ts != ts]
    if ts != record.ts:
        _revise(moment, record, answering=False)
        moment.wake(record)
        return
    erase(moment, record)
    if rest := [part for part in record.parts if not part.in_thread]:
        place = record.model_dump(include={"channel", "reporter", "created_at", "trial_channel"})
        heir = Record(**place, ts=rest[0].ts, thread=rest[0].ts, parts=rest)
        reading = local.read(clean(heir.text).text)
        kind = local.screen(reading)
        heir.found_urgent = kind == "urgent"
        if heir.found_urgent or (is_long_enough(heir.text) and kind != "chatter"):
            moment.ledger.add(heir, reading.fingerprint)
            for part in rest:
                moment.ledger.relink(heir, part.ts)
            moment.wake(heir)


def erase(moment: Moment, record: Record) -> None:
    """The cards that quote it are drawn again."""
    disband(moment, record)
    for other in moment.ledger.linking_to(record.id):
        other.related = [related for related in other.related if related != record.id]
        moment.wake(other)
    moment.ledger.erase(record)


def move_channel(moment: Moment, old: str, new: str) -> None:
    for record in moment.ledger.move_channel(old, new):
        keep_lesson(moment, record)


def expire(moment: Moment, record: Record) -> None:
    """Erase an old report quietly: no card changes, and no one is called for its duplicates."""
    if original := moment.ledger.get(record.duplicate_of):
        original.duplicates -= 1
    for duplicate in moment.ledger.duplicates_of(record):
        duplicate.duplicate_of = duplicate.original_channel = None
    moment.ledger.erase(record)
    moment.ledger.forget_posts(record)


def _revise(moment: Moment, record: Record, *, answering: bool) -> None:
    record.revision += 1
    record.added_to_at = moment.now
    keep_lesson(moment, record)
    moment.wake(record, after=_SAFETY_NET_SECONDS)
    if answering:
        record.answered = list(dict.fromkeys([*record.answered, *record.questions]))
