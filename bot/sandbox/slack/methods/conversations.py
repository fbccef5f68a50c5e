"""Methods that read channels and their history."""

from bot.sandbox.slack.methods.arguments import find_channel, find_person, flag, method, page
from bot.sandbox.slack.objects import Channel, Message
from bot.sandbox.slack.wire import BOT_USER_ID, Json, SlackError
from bot.sandbox.slack.workspace import Workspace


def _readable(slack: Workspace, arguments: Json, access: str) -> Channel:
    channel = find_channel(slack, arguments.get("channel"), member=access == "history")
    slack.require(f"{channel.scope_family}:{access}")
    return channel


def _between(messages: list[Message], arguments: Json) -> list[Message]:
    try:
        oldest, latest = float(arguments.get("oldest") or 0), float(arguments.get("latest") or "inf")
    except ValueError:
        raise SlackError("invalid_ts_oldest") from None
    ends = (oldest, latest) if flag(arguments.get("inclusive")) else ()
    return [
        message for message in messages if oldest < float(message.ts) < latest or float(message.ts) in ends
    ]


def _message_page(messages: list[Message], arguments: Json) -> Json:
    shown, paging = page(messages, arguments, lambda message: message.ts)
    metadata = flag(arguments.get("include_all_metadata"))
    return {"messages": [message.wire(metadata=metadata) for message in shown], **paging}


@method("conversations.history")
def _history(slack: Workspace, arguments: Json) -> Json:
    return _message_page(
        _between(_readable(slack, arguments, "history").messages, arguments)[::-1], arguments
    )


@method("conversations.replies")
def _replies(slack: Workspace, arguments: Json) -> Json:
    root = _readable(slack, arguments, "history").by_ts.get(arguments.get("ts", ""))
    if root is None:
        raise SlackError("thread_not_found")
    return _message_page([root, *_between(root.replies, arguments)], arguments)


@method("conversations.info")
def _channel_info(slack: Workspace, arguments: Json) -> Json:
    return {"channel": _readable(slack, arguments, "read").wire()}


@method("conversations.members")
def _members(slack: Workspace, arguments: Json) -> Json:
    members, paging = page(_readable(slack, arguments, "read").members, arguments, str)
    return {"members": members, **paging}


@method("conversations.open", "im:write")
def _open_dm(slack: Workspace, arguments: Json) -> Json:
    users = arguments.get("users")
    return {"channel": find_person(slack, users[0] if isinstance(users, list) else users).dm.wire()}


def _channel_page(slack: Workspace, arguments: Json, member: str | None) -> Json:
    names = {"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}
    families = [
        names.get(kind.strip(), kind) for kind in (arguments.get("types") or "public_channel").split(",")
    ]
    for family in families:
        slack.require(f"{family}:read")
    channels = [
        channel
        for channel in slack.channels.values()
        if channel.scope_family in families
        and (not channel.private or BOT_USER_ID in channel.members)
        and (member is None or member in channel.members)
        and not (channel.archived and flag(arguments.get("exclude_archived")))
    ]
    shown, paging = page(channels, arguments, lambda channel: channel.id)
    return {"channels": [channel.wire() for channel in shown], **paging}


method("conversations.list")(lambda slack, arguments: _channel_page(slack, arguments, None))
method("users.conversations")(
    lambda slack, arguments: _channel_page(slack, arguments, arguments.get("user") or BOT_USER_ID)
)
