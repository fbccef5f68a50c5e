"""Who and what is in the workspace, remembered for a short while."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import structlog

from bot.slack.api import Json, SlackApi, SlackRefusal

log = structlog.get_logger()

T = TypeVar("T")
_CHANNEL_TYPES = "public_channel,private_channel"


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    time_zone: str
    external: bool
    guest: bool
    is_bot: bool


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    private: bool
    shared: bool
    """With another organisation."""
    joined: bool

    def is_called(self, name_or_id: str) -> bool:
        return name_or_id == self.id or name_or_id.lower() == self.name

    @property
    def is_secluded(self) -> bool:
        return self.private and not self.shared


class _Recent(Generic[T]):
    def __init__(self, seconds: float, fetch: Callable[[str], Awaitable[T]]) -> None:
        self._seconds, self._fetch = seconds, fetch
        self._known: dict[str, tuple[float, asyncio.Future[T]]] = {}

    async def get(self, key: str) -> T:
        """Callers that ask together share one request."""
        until, answer = self._known.get(key, (0, None))
        if answer is None or until < time.monotonic() or (answer.done() and answer.exception()):
            answer = asyncio.ensure_future(self._fetch(key))
            self._known[key] = (time.monotonic() + self._seconds, answer)
        return await asyncio.shield(answer)

    def forget(self, key: str) -> None:
        self._known.pop(key, None)


class Directory:
    def __init__(self, api: SlackApi, identity: Json) -> None:
        """`identity` is the answer to `auth.test`."""
        self._api = api
        self.bot_user: str = identity["user_id"]
        self.bot_id: str = identity.get("bot_id", "")
        self._team, self._enterprise = identity["team_id"], identity.get("enterprise_id")
        self._url = identity.get("url", "https://slack.com/").rstrip("/")
        self._people = _Recent(600, self._fetch_person)
        self._channels = _Recent(30, self._fetch_channel)
        self._memberships = _Recent(30, self._fetch_channels)
        self._dms = _Recent(86400, self._open_dm)

    async def person(self, user: str) -> Person:
        return await self._people.get(user)

    async def channel(self, channel_id: str) -> Channel:
        return await self._channels.get(channel_id)

    async def dm(self, user: str) -> str:
        return await self._dms.get(user)

    async def own_channels(self) -> list[Channel]:
        """The channels that the bot is in."""
        return await self._memberships.get("")

    async def is_member(self, user: str, channel_id: str) -> bool:
        """As of a moment ago, so not for deciding what someone may see."""
        return any(channel.id == channel_id for channel in await self._memberships.get(user))

    def channel_changed(self, channel_id: str) -> None:
        self._channels.forget(channel_id)
        self._memberships.forget("")

    async def find_channel(self, name_or_id: str) -> Channel | None:
        return next((c for c in await self.own_channels() if c.is_called(name_or_id)), None)

    async def visible_to(self, person: Person) -> set[str]:
        """The ids of the channels whose reports this person may see. Membership is never cached."""
        if person.external:
            return set()
        member_of = {channel.id for channel in await self._fetch_channels(person.id)}
        return member_of | {c.id for c in await self.own_channels() if not c.private and not person.guest}

    def permalink(self, channel: str, ts: str, thread: str | None = None) -> str:
        url = f"{self._url}/archives/{channel}/p{ts.replace('.', '')}"
        return f"{url}?thread_ts={thread}&cid={channel}" if thread and thread != ts else url

    async def _fetch_person(self, user: str) -> Person:
        try:
            found = (await self._api.call("users.info", user=user))["user"]
        except SlackRefusal as refusal:
            if refusal.code not in ("user_not_found", "user_not_visible"):
                raise
            found = {"is_stranger": True}
        enterprise = (found.get("enterprise_user") or {}).get("enterprise_id")
        ours = found.get("team_id") == self._team or bool(enterprise and enterprise == self._enterprise)
        return Person(
            id=user,
            name=found.get("real_name")
            or found.get("profile", {}).get("real_name")
            or found.get("name")
            or user,
            time_zone=found.get("tz") or "UTC",
            external=bool(found.get("is_stranger")) or not ours,
            guest=bool(found.get("is_restricted") or found.get("is_ultra_restricted")),
            is_bot=bool(found.get("is_bot")),
        )

    async def _fetch_channel(self, channel_id: str) -> Channel:
        if not channel_id.startswith("D"):
            with suppress(SlackRefusal):
                return _channel((await self._api.call("conversations.info", channel=channel_id))["channel"])
        return Channel(channel_id, "", private=True, shared=True, joined=False)

    async def _fetch_channels(self, user: str) -> list[Channel]:
        pages = self._api.pages("users.conversations", "channels", user=user or None, types=_CHANNEL_TYPES)
        try:
            return [_channel(found) async for found in pages]
        except SlackRefusal:  # Triage can go on without: no channel is then shown another's reports.
            log.exception("channels cannot be listed")
            return []

    async def _open_dm(self, user: str) -> str:
        return str((await self._api.call("conversations.open", users=user))["channel"]["id"])


def _channel(found: Json) -> Channel:
    direct = bool(found.get("is_im") or found.get("is_mpim"))
    return Channel(
        id=found["id"],
        name=found.get("name", ""),
        private=direct or found.get("is_private", True),
        shared=bool(found.get("is_ext_shared") or found.get("is_pending_ext_shared")),
        joined=found.get("is_member", True) and not direct and not found.get("is_archived"),
    )
