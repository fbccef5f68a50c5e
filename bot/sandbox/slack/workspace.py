"""The workspace's state, and the events that each change sends to the app."""

from __future__ import annotations

import asyncio
import bisect
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bot.sandbox.slack.delivery import Delivery
from bot.sandbox.slack.markup import BROADCASTS, typed
from bot.sandbox.slack.objects import Channel, File, Message, View
from bot.sandbox.slack.wire import APP_ID, BOT_USER_ID, TEAM_ID, Json, SlackError, new_id

if TYPE_CHECKING:
    from bot.sandbox.slack.person import Person

Sending = list[asyncio.Task[Any]]


@dataclass
class Interaction:
    """A click, command or form: what its `trigger_id` and `response_url` stand for."""

    person: Person
    channel: Channel | None = None
    message: Message | None = None
    view: View | None = None
    id: str = field(default_factory=lambda: new_id("I"))
    at: float = field(default_factory=time.monotonic)
    triggered: bool = False
    responses: int = 0


class Workspace:
    def __init__(self, delivery: Delivery, scopes: Collection[str], events: Collection[str]) -> None:
        self.delivery = delivery
        self.scopes = scopes
        self.events = events
        self.features: Json = {}  # from the manifest
        self.url = ""
        self.people: dict[str, Person] = {}
        self.channels: dict[str, Channel] = {}
        self.files: dict[str, File] = {}
        self.interactions: dict[str, Interaction] = {}
        self.handles = {f"@{name}": f"<!{name}>" for name in BROADCASTS} | {"@gatepost": f"<@{BOT_USER_ID}>"}
        self.version = 0
        self._changed = asyncio.Event()
        self._last_microsecond = 0

    def touch(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed.clear()

    async def changed(self, timeout: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._changed.wait()

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 1_000_000))

    def require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise SlackError("missing_scope", scope)

    def command_text(self, command: str, text: str) -> str:
        declared = {each["command"]: each for each in self.features.get("slash_commands", [])}
        if command not in declared:
            raise LookupError(f"{command} is not a valid command.")
        if not declared[command].get("should_escape"):
            return text
        # In a command, unlike a message, a mention carries the name too.
        sent = typed(text, self.handles)
        for person in self.people.values():
            sent = sent.replace(person.mention, f"<@{person.id}|{person.handle}>")
        return sent

    def emit(self, event: Json, subscription: str | None = None, about: Message | None = None) -> Sending:
        if (subscription or event["type"]) not in self.events:
            return []
        payload = {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "event_id": new_id("Ev"),
            "event_time": int(time.time()),
            "event": {"event_ts": event.get("ts") or self.next_ts(), **event},
            "authorizations": [
                {"team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True, "is_enterprise_install": False}
            ],
            "is_ext_shared_channel": bool(about and about.channel.shared),
        }
        if about:
            about.events.append(payload)
        return [task] if (task := self.delivery.event(payload)) else []

    def _announce(self, message: Message, event: Json, *, mentions: bool = False) -> Sending:
        self.touch()
        channel = message.channel
        if BOT_USER_ID not in channel.members:
            return []
        event = {"type": "message", **event, "channel": channel.id, "channel_type": channel.kind}
        sending = self.emit(event, f"message.{channel.scope_family}", message)
        if mentions and not channel.dm_with and f"<@{BOT_USER_ID}>" in message.text:
            mention = message.wire() | {"type": "app_mention", "channel": channel.id}
            mention.pop("subtype", None)
            sending += self.emit(mention, about=message)
        return sending

    def draft(self, channel: Channel, thread: Message | None = None, **fields: Any) -> Message:
        ts = fields.pop("ts", None) or self.next_ts()
        return Message(channel, ts, self.handles, parent=thread and (thread.parent or thread), **fields)

    def post(self, message: Message) -> Sending:
        channel = message.channel
        channel.by_ts[message.ts] = message
        if message.parent:
            message.parent.replies.append(message)
        if not message.parent or message.subtype == "thread_broadcast":
            bisect.insort(channel.messages, message, key=lambda each: each.ts)
        if message.from_bot:
            message.notified = message.pings
        return self._announce(message, message.wire(), mentions=message.subtype != "channel_join")

    def whisper(self, person: Person, message: Message) -> None:
        message.ephemeral = True
        person.ephemerals.append(message)
        self.touch()

    def change(self, message: Message, *, by: str | None = None, **fields: Any) -> Sending:
        """Change a message. Without `by` it is Slack's own doing, and is not marked as edited."""
        previous, ts = message.wire(), self.next_ts()
        vars(message).update(fields, updates=message.updates + 1, updated_at=time.monotonic())
        if message.ephemeral:
            self.touch()
            return []
        if by:
            message.edited = {"user": by, "ts": ts}
        event = {"subtype": "message_changed", "hidden": True, "ts": ts, "previous_message": previous}
        return self._announce(message, event | {"message": message.wire()}, mentions=bool(by))

    def delete(self, message: Message) -> Sending:
        message.deleted = True
        for file in message.files:
            del self.files[file.id]
        if message.replies:
            gone: Json = {"blocks": [], "attachments": [], "files": [], "reacted": {}, "bot_id": None}
            text = "This message was deleted."
            return self.change(message, subtype="tombstone", user="USLACKBOT", text=text, **gone)
        channel, parent = message.channel, message.parent
        del channel.by_ts[message.ts]
        if parent:
            parent.replies.remove(message)
        if not parent or message.subtype == "thread_broadcast":
            channel.messages.remove(message)
        event = {"subtype": "message_deleted", "hidden": True, "ts": self.next_ts(), "deleted_ts": message.ts}
        sending = self._announce(message, event | {"previous_message": message.wire()})
        if parent and parent.deleted and not parent.replies:
            sending += self.delete(parent)
        return sending

    def react(self, message: Message, user: str, name: str, *, add: bool) -> Sending:
        users = message.reacted.get(name, [])
        if add == (user in users):
            raise SlackError("already_reacted" if add else "no_reaction")
        message.reacted[name] = [*users, user] if add else [each for each in users if each != user]
        if not message.reacted[name]:
            del message.reacted[name]
        self.touch()
        item = {"type": "message", "channel": message.channel.id, "ts": message.ts}
        kind = "reaction_added" if add else "reaction_removed"
        return self.emit(
            {"type": kind, "user": user, "reaction": name, "item": item, "item_user": message.user}
        )

    def join(self, channel: Channel, user: str, inviter: str | None = None) -> Sending:
        channel.members.append(user)
        notice = self.draft(
            channel, user=user, subtype="channel_join", text=f"<@{user}> has joined the channel"
        )
        event = self._membership("member_joined_channel", channel, user) | (
            {"inviter": inviter} if inviter else {}
        )
        return (self.emit(event) if BOT_USER_ID in channel.members else []) + self.post(notice)

    def leave(self, channel: Channel, user: str) -> Sending:
        watched = BOT_USER_ID in channel.members
        channel.members.remove(user)
        self.touch()
        sending = self.emit(self._membership("member_left_channel", channel, user)) if watched else []
        if user == BOT_USER_ID:
            sending += self.emit({"type": f"{channel.kind}_left", "channel": channel.id})
        return sending

    def _membership(self, kind: str, channel: Channel, user: str) -> Json:
        team = self.people[user].team_id if user in self.people else TEAM_ID
        letter = "G" if channel.private else "C"
        return {"type": kind, "user": user, "channel": channel.id, "channel_type": letter, "team": team}


async def acked(sending: Sending, wait: bool = True) -> None:
    if wait and sending:
        await asyncio.wait(sending)
