"""Ties a report to the earlier ones that it resembles."""

from agent.triage.local import Match
from agent.triage.pipeline import Visible
from agent.work.moment import Moment, listed_system
from agent.work.review import review
from schemas.record import Record

_MOST_RELATED = 3
_ONE_OUTAGE_SECONDS = 3600
_CARDS_FOR_A_REPEATING_BOT = 3
# Each change to a group costs time for every member, so an alert that never stops gets a new card weekly.
_ONE_RUN_OF_ALERTS_SECONDS = 7 * 86400


def link_matches(moment: Moment, record: Record, matches: list[Match], visible: Visible) -> None:
    near = [match for match in matches if match.related or match.duplicate or match.same_outage]
    found = [(match, earlier) for match in near if (earlier := moment.ledger.get(int(match.id)))]
    if not record.distinct and record.status == "open":
        twins = [earlier for match, earlier in found if _same_problem(moment, record, earlier, match)]
        originals = [
            original
            for original in (_newest_run(moment, record, moment.original_of(twin)) for twin in twins)
            if original is not record
            and visible(original.channel)
            and original.trial_channel == record.trial_channel
        ]
        usable = [original for original in originals if not _has_ended(original, record)]
        if record.from_bot and originals and not usable:
            originals[0].continued_in = record.id
        still = next((original for original in usable if original.id == record.duplicate_of), None)
        set_original(moment, record, still or next(iter(usable), None))
    _relate(record, [earlier.id for match, earlier in found if match.related])


def set_original(moment: Moment, record: Record, original: Record | None) -> None:
    former = moment.ledger.get(record.duplicate_of)
    if original is former:
        return
    record.duplicate_of, record.original_channel = (
        (original.id, original.channel) if original else (None, None)
    )
    record.quiet = False
    _relate(record, record.related)
    if record.calls:
        (original or record).callers.append(record.id)
    if former:
        former.duplicates -= 1
        # If its alert spoke for the group, another member must now raise one.
        lost_alert = bool(record.calls) and not original
        for member in (former, *(moment.ledger.duplicates_of(former) if lost_alert else [])):
            review(moment, member, alert=lost_alert and member.result is not None)
            moment.wake(member)
    if not original:
        return
    # Its own duplicates follow it, where they can see the same things.
    for follower in moment.ledger.duplicates_of(record):
        set_original(moment, follower, original if follower.channel == record.channel else None)
        moment.wake(follower)
    # With no card there is nothing for another bot to answer, so a loop between two bots ends here.
    repeating = record.from_bot and original.duplicates >= _CARDS_FOR_A_REPEATING_BOT
    record.quiet = repeating and original.reporter == record.reporter and not record.triaged
    original.duplicates += 1
    original.added_to_at = moment.now
    moment.wake(original)


def disband(moment: Moment, record: Record) -> None:
    """It stands for its duplicates no longer. In each channel the first open one takes its place."""
    set_original(moment, record, None)
    heirs: dict[str, Record] = {}
    duplicates = moment.ledger.duplicates_of(record)
    record.duplicates, record.calls = 0, []
    for duplicate in duplicates:
        heir = duplicate if duplicate.status == "resolved" else heirs.setdefault(duplicate.channel, duplicate)
        duplicate.duplicate_of = duplicate.original_channel = None
        duplicate.quiet, duplicate.callers = False, [duplicate.id]
        set_original(moment, duplicate, None if heir is duplicate else heir)
    for duplicate in duplicates:
        review(moment, duplicate, alert=duplicate.result is not None)
        moment.wake(duplicate)


def _has_ended(original: Record, record: Record) -> bool:
    is_long_ago = record.created_at - original.created_at > _ONE_RUN_OF_ALERTS_SECONDS
    return original.status == "resolved" or (record.from_bot and is_long_ago)


def _newest_run(moment: Moment, record: Record, original: Record) -> Record:
    """Each wording of an app's alert is nearest to its own old copies, so matching alone would split it."""
    while record.from_bot and _has_ended(original, record):
        successor = moment.ledger.get(original.continued_in)
        if successor is None or (following := moment.original_of(successor)).id <= original.id:
            break
        original = following
    return original


def _relate(record: Record, others: list[int]) -> None:
    record.related = list(dict.fromkeys(filter(None, [record.duplicate_of, *others])))[:_MOST_RELATED]


def _same_problem(moment: Moment, record: Record, earlier: Record, match: Match) -> bool:
    systems = {listed_system(record, moment.policy), listed_system(earlier, moment.policy)}
    breaches = {each.labels.problem_type == "security" for each in (record, earlier) if each.result}
    if len(systems - {None}) > 1 or len(breaches) > 1:
        return False
    if record.urgent and earlier.urgent and float(record.ts) - float(earlier.ts) < _ONE_OUTAGE_SECONDS:
        return match.duplicate or match.same_outage
    # Two people who both write "it's broken" may not mean the same thing.
    too_vague = record.result is not None and record.result.stage == "input" and not record.from_bot
    return match.duplicate and not too_vague
