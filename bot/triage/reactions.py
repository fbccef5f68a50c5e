"""The one reaction on a report: eyes at once, and then its outcome."""

import asyncio
import uuid
from contextlib import suppress

from agent.work.moment import Moment
from bot.slack.api import IDLE, SlackRefusal, SlackUnsure
from bot.triage.desk import Desk
from schemas.record import Record

RESOLVED = "white_check_mark"
_ALARM = "rotating_light"
_SEEN = "eyes"
JOINED = "heavy_plus_sign"  # On a message that was added to an earlier report.
_LONGEST_BACKLOG = 100


def outcome_reaction(record: Record) -> str:
    if record.quiet and not record.page:  # For good: an app's repeats may be thousands.
        return JOINED
    if record.status == "resolved":
        return RESOLVED
    if record.urgent or record.calls:
        return _ALARM
    if record.questions:
        return "question"
    return "label" if record.labels.priority else "warning"


def foresee(record: Record) -> None:
    record.reactions = list(dict.fromkeys([*record.reactions, outcome_reaction(record)]))


async def show_seen(desk: Desk, record: Record) -> None:
    """In a storm Slack's few reactions a minute are kept for outcomes."""
    storm = desk.services.pace.in_a_rush or desk.services.slack.is_limited("reactions.add")
    if record.trial_channel or storm:
        return
    async with desk.services.locks.hold(f"reaction:{record.id}"):
        with suppress(SlackUnsure):
            if len(posts := [part for part in record.parts if not part.in_thread]) > 1:
                await _react(desk, "reactions.add", record, JOINED, posts[-1].ts)
            if record.revision == 1 and not record.result:
                await _react(desk, "reactions.add", record, _SEEN)


async def show_outcome(desk: Desk, known: Record) -> None:
    """Slack may take hours over a storm's reactions. They wait as stored jobs, out of the cards' way."""
    if not known.found_urgent:
        await desk.services.pace.after_the_rush(IDLE)
    await bring_level(desk, known.id, may_wait=False)


async def bring_level(desk: Desk, report_id: int, *, may_wait: bool = True) -> None:
    async with desk.services.locks.hold(f"reaction:{report_id}"):
        record = await desk.reports.get(report_id)
        if record and outcome_reaction(record) not in record.reactions:
            record = await desk.update(report_id, lambda _, stored: foresee(stored))
        if not record or record.reactions == [wanted := outcome_reaction(record)]:
            return
        backlog = max(map(desk.services.slack.backlog, ("reactions.add", "reactions.remove")))
        if backlog >= _LONGEST_BACKLOG and not may_wait and wanted != _ALARM:
            await desk.services.jobs.enqueue("triage.react", report_id, key=uuid.uuid4().hex)
            return
        stale = [name for name in record.reactions if name != wanted]
        await asyncio.gather(
            _react(desk, "reactions.add", record, wanted),
            *(_react(desk, "reactions.remove", record, name) for name in stale),
        )

        def cross_off(_moment: Moment, stored: Record) -> None:
            stored.reactions = [name for name in stored.reactions if name not in stale]

        await desk.update(report_id, cross_off)


async def withdraw(desk: Desk, record: Record) -> None:
    async with desk.services.locks.hold(f"reaction:{record.id}"):
        await _react(desk, "reactions.remove", record, _SEEN)


async def _react(desk: Desk, method: str, record: Record, name: str, ts: str = "") -> None:
    rank = 0 if record.found_urgent else IDLE
    with suppress(SlackRefusal):  # It is so already, or the message has gone.
        await desk.services.slack.call(
            method, rank=rank, channel=record.channel, timestamp=ts or record.ts, name=name
        )
