"""Brings Slack and the pager level with a stored report. It can be run again at any point."""

import asyncio
from collections.abc import Awaitable

import structlog

from agent.store.posts import report_prefix
from agent.work.moment import Moment, system_policy
from bot.slack.api import NORMAL, PRESSING, SlackRefusal
from bot.slack.blocks import Message
from bot.triage import escalation, reactions
from bot.triage.card import Setting, card
from bot.triage.desk import Desk
from bot.triage.notices import notice
from schemas.policy import is_member_id
from schemas.record import Notice, Record

log = structlog.get_logger()

_NOWHERE_TO_POST = {
    "cannot_reply_to_message",
    "channel_not_found",
    "is_archived",
    "message_not_found",
    "not_in_channel",
    "restricted_action_thread_locked",
    "thread_not_found",
}


async def publish(desk: Desk, report_id: int, *, clicked: bool = False) -> None:
    record = await desk.reports.get(report_id)
    if record and record.result:
        # None waits for another, and one that fails does not stop the rest.
        steps = [_in_thread(desk, record, clicked)]
        if not record.trial_channel:
            steps.append(reactions.show_outcome(desk, record))
        if record.page:
            steps += [escalation.page(desk, record.id), escalation.announce(desk, record)]
            steps += [escalation.reach_outsider(desk, record)]
        for failure in await asyncio.gather(*map(_where_possible, steps), return_exceptions=True):
            if failure:
                raise failure
        record = await desk.reports.get(report_id)
    if record is None:  # Deleted, maybe while its card was on the way.
        await desk.services.poster.remove_under(report_prefix(report_id))


async def _in_thread(desk: Desk, record: Record, clicked: bool) -> None:
    channel = await desk.audience.card_channel(record)
    if not channel:
        return

    async def draw() -> Message | None:
        newest, related = await desk.reports.with_related(record.id)
        if newest is None or (newest.quiet and not newest.page):
            return None
        return card(newest, await _setting(desk, newest, related, channel))

    rank = PRESSING if clicked or record.calls else _rank(record)
    thread = None if record.trial_channel else record.thread
    key = f"{report_prefix(record.id)}card"
    card_ts = await desk.services.poster.show(key, channel, draw, thread=thread, rank=rank)
    for owed in record.notices:
        await _deliver(desk, record, owed, channel, thread or card_ts, rank)
    for watcher in desk.watchers:
        await watcher(record)


async def _setting(desk: Desk, record: Record, related: list[Record], channel: str) -> Setting:
    visible = await desk.audience.seen_from(record.channel)
    return Setting(
        shared=(await desk.services.directory.channel(channel)).shared,
        system=system_policy(record, desk.services.policy),
        related=[other for other in related if visible(other.channel)],
        permalink=desk.permalink,
        tracker=desk.tracker is not None,
        email=desk.email_update is not None,
    )


async def _deliver(
    desk: Desk, record: Record, owed: Notice, channel: str, thread: str | None, rank: float
) -> None:
    def cross_off(_moment: Moment, stored: Record) -> None:
        stored.notices = [other for other in stored.notices if other.number != owed.number]

    services, key = desk.services, f"{report_prefix(record.id)}notice:{owed.number}"
    message = notice(record, owed, desk.permalink(record))
    if owed.kind == "remind" and (await services.directory.channel(channel)).shared:
        # That a report is overdue is the team's own business.
        if message and owed.who and is_member_id(owed.who):
            await services.poster.show(key, await services.directory.dm(owed.who), message)
    elif message:
        await services.poster.show(key, channel, message, thread=thread, rank=rank)
    await desk.update(record.id, cross_off)


def _rank(record: Record) -> float:
    """In a backlog, by priority. The fiftieth report of an outage can wait behind a new problem."""
    if record.priority is None:
        return NORMAL
    return 1 + int(record.priority[1]) + (1.5 if record.duplicate_of else 0)


async def _where_possible(step: Awaitable[None]) -> None:
    try:
        await step
    except SlackRefusal as refusal:
        if refusal.code not in _NOWHERE_TO_POST:
            raise
        log.warning("a message has nowhere to go", exc_info=True)
