"""Alerts beyond the thread: the pager and the incident channel."""

from contextlib import suppress

import structlog

from agent.store.posts import report_prefix
from agent.trackers import TrackerRefusal, TrackerUnsure
from agent.trackers.pagerduty import Severity
from agent.work.alerts import pager_state
from agent.work.moment import Moment
from bot.slack.api import PRESSING
from bot.slack.blocks import Message
from bot.triage.desk import Desk
from bot.triage.notices import incident
from schemas.record import Record

log = structlog.get_logger()

_SEVERITIES: list[Severity] = ["critical", "error", "warning", "info"]
_WITHHELD = "A report in a private Slack channel needs the on-call person"


async def page(desk: Desk, report_id: int) -> None:
    if desk.pager is None:
        return
    async with desk.services.locks.hold(f"pager:{report_id}"):
        record = await desk.reports.get(report_id)
        if not record or (wanted := pager_state(record)) is None or wanted == record.paged:
            return
        refused = False
        try:
            match wanted:
                case "trigger", level:
                    private = (await desk.services.directory.channel(record.channel)).private
                    summary = _WITHHELD if private else record.title
                    await desk.pager.trigger(
                        _key(record), summary, _SEVERITIES[level], desk.permalink(record)
                    )
                case "acknowledge", _:
                    await desk.pager.acknowledge(_key(record))
                case "resolve", _:
                    await desk.pager.resolve(_key(record))
        except TrackerRefusal:
            log.exception("the pager refused an alert", report=report_id)
            refused = True

        def note(moment: Moment, stored: Record) -> None:
            if stored.page_refused != refused:
                moment.wake(stored)
            stored.paged, stored.page_refused = wanted, refused

        await desk.update(report_id, note)


async def end_page(desk: Desk, record: Record) -> None:
    """For a report that is about to be erased, which must not wait for a pager that is down."""
    if desk.pager and record.calls:
        async with desk.services.locks.hold(f"pager:{record.id}"):
            with suppress(TrackerRefusal, TrackerUnsure):
                await desk.pager.resolve(_key(record))
            await desk.update(record.id, lambda _, stored: stored.calls.clear())


async def announce(desk: Desk, record: Record) -> None:
    directory = desk.services.directory
    if not (name := desk.services.policy.escalation.incident_channel):
        return
    if not (channel := await directory.find_channel(name)):
        log.error("invite the bot to the incident channel", incident_channel=name)
        return
    if channel.id == record.channel:
        return
    source = await directory.channel(record.channel)

    async def draw() -> Message | None:
        newest = await desk.reports.get(record.id)
        if newest is None or not newest.calls:
            return None
        return incident(newest, desk.permalink(newest), quoted=not source.private and not channel.shared)

    await desk.services.poster.show(f"{report_prefix(record.id)}incident", channel.id, draw, rank=PRESSING)


def _key(record: Record) -> str:
    return f"gatepost:{record.key}"
