"""Finds in channel history what Slack did not deliver. Every position is one of Slack's own timestamps."""

import asyncio
import time

import structlog

from bot.slack.api import IDLE, Json, SlackRefusal
from bot.triage import intake
from bot.triage.desk import Desk
from bot.triage.parts import is_from_bot
from bot.triage.reactions import JOINED, RESOLVED

log = structlog.get_logger()

EVERY_SECONDS = 600
_LOOK_BACK_SECONDS = 3 * 86400  # For edits, deletions and replies under older messages.
_STARTED = "history:started"


def _key(channel: str) -> str:
    return f"history:{channel}"


async def start_at(desk: Desk, channel: str, ts: str | None) -> None:
    """What was said up to then is left alone."""
    ts = ts or f"{time.time():.6f}"
    await desk.services.notes.put(_key(channel), {"read": ts}, seconds=None)


async def move(desk: Desk, old: str, new: str) -> None:
    if place := await desk.services.notes.get(_key(old)):
        await desk.services.notes.put(_key(new), place, seconds=None)


class CatchUp:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._slack, self._notes = desk, desk.services.slack, desk.services.notes
        self._directory = desk.services.directory
        self._one_at_a_time = asyncio.Lock()

    async def mark_new_channels(self) -> None:
        """Before the first event, so that a crash just after it has a place to catch up from."""
        ran_before = bool(await self._notes.get(_STARTED))
        channels = await self._directory.own_channels()
        await asyncio.gather(*(self._mark(channel.id, ran_before) for channel in channels))
        await self._notes.put(_STARTED, True, seconds=None)

    async def run(self) -> None:
        async with self._one_at_a_time:
            for channel in [each for each in await self._directory.own_channels() if each.joined]:
                try:
                    await self._mark(channel.id, ran_before=True)
                    await self._read(channel.id)
                except SlackRefusal:
                    log.warning("a channel's history cannot be read", channel=channel.id, exc_info=True)

    async def _mark(self, channel: str, ran_before: bool) -> None:
        if await self._notes.get(_key(channel)):
            return
        try:
            recent = (await self._slack.call("conversations.history", channel=channel, limit=200))["messages"]
        except SlackRefusal:
            return
        # An invitation that came while the bot was down shows as its own join.
        joins = [
            m for m in recent if m.get("user") == self._directory.bot_user and "join" in m.get("subtype", "")
        ]
        start = joins[0]["ts"] if joins and ran_before else _newest(recent, "0")
        await start_at(self._desk, channel, start)

    async def _read(self, channel: str) -> None:
        """Days of history pass through here, so only what was missed is held."""
        if not (place := await self._notes.get(_key(channel))):
            return
        read, newest = float(place["read"]), place["read"]
        oldest = f"{max(read - _LOOK_BACK_SECONDS, 0):.6f}"
        due, threads = [], []
        async for message in self._slack.pages(
            "conversations.history", "messages", channel=channel, oldest=oldest, rank=IDLE
        ):
            newest = _newest([message], newest)
            if await self._needs_a_look(channel, message, read):
                due.append(message)
            only_ours = message.get("reply_users") == [self._directory.bot_user]
            if float(message.get("latest_reply") or 0) > read and not only_ours:
                threads.append(message["ts"])
        for message in sorted(due, key=lambda message: float(message["ts"])):
            await self._take(channel, message, read)
        for thread in sorted(threads, key=float):
            for reply in (await self._slack.thread(channel, thread, rank=IDLE))[1:]:
                await self._take(channel, reply, read)
        if await self._notes.get(_key(channel)) == place:  # Else the bot has been invited anew meanwhile.
            await self._notes.put(_key(channel), {"read": newest}, seconds=None)

    async def _needs_a_look(self, channel: str, message: Json, read: float) -> bool:
        has_changed = message.get("subtype") == "tombstone" or bool(message.get("edited"))
        return has_changed or await self._is_missed(channel, message, read)

    async def _take(self, channel: str, message: Json, read: float) -> None:
        if message.get("subtype") == "tombstone":
            await self._desk.services.jobs.enqueue("triage.delete", channel, message["ts"])
            return
        if await self._is_missed(channel, message, read):
            await intake.receive(self._desk, channel, message)
        if message.get("edited") and not self._desk.services.poster.is_own(message):
            await intake.receive_edit(self._desk, channel, message, 0, None)

    async def _is_missed(self, channel: str, message: Json, read: float) -> bool:
        if float(message["ts"]) <= read or self._is_done_with(message):
            return False
        return not await self._desk.reports.knows(channel, message["ts"])

    def _is_done_with(self, message: Json) -> bool:
        """Slack remembers what the store may not: a report that expired, or was resolved after a backup."""
        me = self._directory.bot_user
        ours = {each["name"] for each in message.get("reactions", []) if me in each.get("users", [])}
        is_answered = bool(ours) or me in message.get("reply_users", [])
        is_old = float(message["ts"]) < time.time() - self._desk.services.settings.retention_days * 86400
        return RESOLVED in ours or (JOINED in ours and is_from_bot(message)) or (is_answered and is_old)


def _newest(messages: list[Json], floor: str) -> str:
    return max([floor, *(message.get("latest_reply") or message["ts"] for message in messages)], key=float)
