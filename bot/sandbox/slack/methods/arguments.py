"""The register of methods, and the reading of their arguments."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from bot.sandbox.slack.objects import Channel, Message
from bot.sandbox.slack.wire import BOT_USER_ID, Json, SlackError
from bot.sandbox.slack.workspace import Workspace

if TYPE_CHECKING:
    from bot.sandbox.slack.person import Person

Item = TypeVar("Item")
Method = Callable[[Workspace, Json], Json]
METHODS: dict[str, tuple[Method, str | None]] = {}

MAX_PAGE = 200


def method(name: str, scope: str | None = None) -> Callable[[Method], Method]:
    def register(function: Method) -> Method:
        METHODS[name] = (function, scope)
        return function

    return register


def flag(value: object) -> bool:
    return value in (True, "1", "true", "True")


def structured(arguments: Json, name: str) -> Any:
    """An argument that a form or query carries as JSON text."""
    value = arguments.get(name)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise SlackError("invalid_arguments", f"{name} is not JSON") from None


def find_person(slack: Workspace, user: object) -> Person:
    if user not in slack.people:
        raise SlackError("user_not_found", str(user))
    return slack.people[str(user)]


def find_channel(slack: Workspace, name: object, *, member: bool = True) -> Channel:
    channel = slack.channels.get(str(name))
    if channel is None or (channel.private and BOT_USER_ID not in channel.members):
        raise SlackError("channel_not_found", str(name))
    if member and BOT_USER_ID not in channel.members:
        raise SlackError("not_in_channel", channel.name)
    return channel


def find_message(slack: Workspace, arguments: Json, ts: str = "ts") -> Message:
    message = find_channel(slack, arguments.get("channel")).by_ts.get(arguments.get(ts, ""))
    if message is None:
        raise SlackError("message_not_found")
    return message


def page(items: list[Item], arguments: Json, key: Callable[[Item], str]) -> tuple[list[Item], Json]:
    """A cursor names the next item, so that paging holds still while messages arrive."""
    start = 0
    if cursor := arguments.get("cursor"):
        cursors = [_cursor(key(item)) for item in items]
        if cursor not in cursors:
            raise SlackError("invalid_cursor")
        start = cursors.index(cursor)
    end = start + min(int(arguments.get("limit") or 100), MAX_PAGE)
    following = _cursor(key(items[end])) if end < len(items) else ""
    return items[start:end], {"has_more": bool(following), "response_metadata": {"next_cursor": following}}


def _cursor(key: str) -> str:
    return base64.b64encode(f"next:{key}".encode()).decode()
