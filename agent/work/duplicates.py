"""Ties a report to the earlier ones that it resembles."""

from agent.triage.local import Match
from agent.triage.pipeline import Visible
from agent.work.moment import Moment, listed_system
from schemas.record import Record

_MOST_RELATED = 3
_ONE_OUTAGE_SECONDS = 3600
_CARDS_FOR_A_REPEATING_BOT = 3


def link_matches(moment: Moment, record: Record, matches: list[Match], visible: Visible) -> None:
    near = [
        match for match in matches if match.related or match.duplicate or match.same_outage or record.urgent
    ]
    found = [(match, earlier) for match in near if (earlier := moment.ledger.get(int(match.id)))]
    if not record.distinct and record.status == "open":
        twins = [earlier for match, earlier in found if _same_problem(moment, record, earlier, match)]
        originals = [moment.ledger.get(twin.duplicate_of) or twin for twin in twins]
        usable = [
            original
            for original in originals
            if original.status != "resolved"
            and visible(original.channel)
            and original.trial_channel == record.trial_channel
        ]
        still = next((original for original in usable if original.id == record.duplicate_of), None)
        set_original(moment, record, still or next(iter(usable), None))
    related = [record.duplicate_of, *(earlier.id for match, earlier in found if match.related)]
    record.related = list(dict.fromkeys(filter(None, related)))[:_MOST_RELATED]


def set_original(moment: Moment, record: Record, original: Record | None) -> None:
    former = moment.ledger.get(record.duplicate_of)
    if original is former:
        return
    if former:
        former.duplicates -= 1
        if former.group_call in record.calls:
            former.group_call = former.calls[0] if former.calls else None
        moment.wake(former)
    record.duplicate_of = original.id if original else None
    record.quiet = False
    if not original:
        return
    # Its own duplicates follow it, where they can see the same things.
    for follower in moment.ledger.duplicates_of(record.id) if record.duplicates else []:
        if follower.channel == record.channel:
            set_original(moment, follower, original)
            follower.related = [original.id, *follower.related][:_MOST_RELATED]
            moment.wake(follower)
    # With no card there is nothing for another bot to answer, so a loop between two bots ends here.
    repeating = record.from_bot and original.duplicates >= _CARDS_FOR_A_REPEATING_BOT
    record.quiet = repeating and original.reporter == record.reporter and not record.triaged
    original.duplicates += 1
    moment.wake(original)


def _same_problem(moment: Moment, record: Record, earlier: Record, match: Match) -> bool:
    systems = {listed_system(record, moment.policy), listed_system(earlier, moment.policy)}
    if len(systems - {None}) > 1:
        return False
    one_outage = (
        record.urgent and earlier.urgent and record.created_at - earlier.created_at < _ONE_OUTAGE_SECONDS
    )
    if one_outage:
        return match.duplicate or match.same_outage or None not in systems
    # Two people who both write "it's broken" may not mean the same thing.
    too_vague = record.result is not None and record.result.stage == "input" and not record.from_bot
    return match.duplicate and not too_vague
