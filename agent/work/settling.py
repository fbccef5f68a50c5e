"""Writes a triage result on its report."""

from agent.triage.local import Match
from agent.triage.pipeline import Visible
from agent.triage.wording import missing_topics
from agent.work.duplicates import link_matches
from agent.work.moment import Moment
from agent.work.review import review
from agent.work.timers import plan_retry
from schemas.record import Record
from schemas.triage import Similar, TriageResult


def settle(
    moment: Moment,
    record: Record,
    revision: int,
    result: TriageResult,
    matches: list[Match],
    visible: Visible,
) -> bool:
    """False if the result of a later revision got there first."""
    record.tokens += sum(step.tokens for step in result.trace)
    if revision <= record.triaged:
        return False
    earlier = record.result
    if revision == record.revision:
        record.timers.pop("wake", None)  # The job that settles it also draws its card.
    similar = [Similar(id=match.id, score=match.score, duplicate=match.duplicate) for match in matches]
    record.result = result.model_copy(update={"similar": similar})
    record.found_urgent |= result.urgent
    if not earlier or _summary(earlier) != _summary(result):
        moment.note(record, "triaged", detail=_summary(result))
    link_matches(moment, record, matches, visible)
    plan_questions(moment, record)
    record.timers.pop("retry", None)
    if (result.model_error or record.awaits_files) and not record.attended:
        plan_retry(moment, record)
    # A stand-in for a model that is only slow leaves room for that model's answer.
    if result.model_error or not result.provisional:
        record.triaged = revision
    review(moment, record, alert=True, card_is_new=earlier is None)
    return True


def plan_questions(moment: Moment, record: Record) -> None:
    """Whatever the reporter has answered once is not asked again."""
    topics = missing_topics(record.result) if record.result and not record.corrections.actionable else []
    if record.corrections.actionable is False:
        topics = topics or ["symptom"]
    record.questions = [topic for topic in topics if topic not in record.answered]
    record.asked_at = (record.asked_at or moment.now) if record.questions else None


def _summary(result: TriageResult) -> str:
    return f"{result.decision.priority if result.decision else result.outcome}, {result.engine}"
