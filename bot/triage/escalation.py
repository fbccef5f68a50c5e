"""Alerts beyond the thread: the pager, the incident channel and a direct message."""

from contextlib import suppress

import structlog

from agent.store.posts import report_prefix
from agent.trackers import TrackerRefusal
from agent.trackers.pagerduty import Severity
from agent.work.moment import Moment
from bot.slack.api import PRESSING
from bot.slack.blocks import Message
from bot.triage.desk import Desk
from bot.triage.notices import direct_call, incident
from schemas.policy import is_member_id
from schemas.record import Record, Route

log = structlog.get_logger()

_SEVERITIES: list[Severity] = ["critical", "error", "warning", "info"]
_WITHHELD = "A report in a private Slack channel needs the on-call person"


async def page(desk: Desk, report_id: int) -> None:
    if desk.pager is None:
        return
    async with desk.services.locks.hold(f"pager:{report_id}"):
        record = await desk.reports.get(report_id)
        if not record or (wanted := record.page) is None or wanted == record.paged:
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
        await _note_route(desk, record, "pager", failed=refused)
        await desk.update(report_id, lambda _, stored: setattr(stored, "paged", wanted))


async def end_page(desk: Desk, record: Record) -> None:
    """For a report that is about to be erased, which must not wait for a pager that is down."""
    if desk.pager and record.page:
        async with desk.services.locks.hold(f"pager:{record.id}"):
            await desk.services.jobs.enqueue("triage.unpage", _key(record))
            await desk.update(record.id, lambda _, stored: setattr(stored, "page", None))


async def resolve_page(desk: Desk, key: str) -> None:
    with suppress(TrackerRefusal):
        if desk.pager:
            await desk.pager.resolve(key)


async def announce(desk: Desk, record: Record) -> None:
    directory = desk.services.directory
    if not (name := desk.services.policy.escalation.incident_channel):
        return
    channel = await directory.find_channel(name)
    await _note_route(desk, record, "channel", failed=channel is None)
    if channel is None:
        log.error("invite the bot to the incident channel", incident_channel=name)
        return
    if channel.id == record.channel:
        return
    source = await directory.channel(record.channel)

    async def draw() -> Message | None:
        newest = await desk.reports.get(record.id)
        if newest is None:
            return None
        return incident(newest, desk.permalink(newest), quoted=not source.private and not channel.shared)

    # Each alert is a new message, since an edit notifies no one.
    key = f"{report_prefix(record.id)}incident:{record.when_last('alerted')}"
    await desk.services.poster.show(key, channel.id, draw, rank=PRESSING)


async def reach_outsider(desk: Desk, record: Record) -> None:
    """Slack need not notify someone of a mention in a channel that they are not in."""
    directory = desk.services.directory
    if not record.calls or record.status == "resolved":
        return
    call = record.calls[-1]
    if call.who and is_member_id(call.who) and not await directory.is_member(call.who, record.channel):
        key = f"{report_prefix(record.id)}call:{call.at}"
        message = direct_call(record, desk.permalink(record))
        await desk.services.poster.show(key, await directory.dm(call.who), message, rank=PRESSING)


async def _note_route(desk: Desk, record: Record, route: Route, *, failed: bool) -> None:
    def note(moment: Moment, stored: Record) -> None:
        stored.failed_routes = [other for other in stored.failed_routes if other != route] + [route] * failed
        moment.wake(stored)

    if failed != (route in record.failed_routes):
        await desk.update(record.id, note)


def _key(record: Record) -> str:
    return f"gatepost:{record.key}"
