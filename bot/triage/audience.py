"""Who may see a report, and where its card goes."""

import asyncio

import structlog

from agent.triage.pipeline import Visible
from bot.slack.directory import Directory, Person
from schemas.policy import ChannelPolicy, Policy
from schemas.record import Record

log = structlog.get_logger()


class Audience:
    def __init__(self, directory: Directory, policy: Policy) -> None:
        self._directory, self._policy = directory, policy

    async def rules(self, channel_id: str) -> ChannelPolicy:
        name = (await self._directory.channel(channel_id)).name if self._policy.channels else ""
        return self._policy.channel(channel_id, name)

    async def seen_from(self, channel_id: str) -> Visible:
        """What may be used for a card in this channel. People from outside see their own channel alone."""
        here, own = await asyncio.gather(self._directory.channel(channel_id), self._directory.own_channels())
        if here.shared:
            return lambda scope: scope == channel_id
        public = {channel.id for channel in own if not channel.private}
        return {"", channel_id, *public}.__contains__

    async def channels_of(self, person: Person) -> set[str]:
        """The channels whose reports this person may list. A trial is only for those who get its cards."""
        visible = await self._directory.visible_to(person)
        for channel in await self._directory.own_channels():
            if trial := self._policy.channel(channel.id, channel.name).trial:
                cards_in = await self._directory.find_channel(trial)
                if not cards_in or cards_in.id not in visible:
                    visible.discard(channel.id)
        return visible

    async def card_channel(self, record: Record) -> str | None:
        if not record.trial_channel:
            return record.channel
        trial = await self._directory.find_channel(record.trial_channel)
        if trial and trial.is_secluded:
            return trial.id
        log.error(
            "a card was not shown: trial_channel must be a private, internal channel that the bot is in",
            trial_channel=record.trial_channel,
        )
        return None
