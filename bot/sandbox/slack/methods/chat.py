"""Methods that write messages and reactions."""

import re

from bot.sandbox.slack import blockkit, emoji
from bot.sandbox.slack.methods.arguments import (
    find_channel,
    find_message,
    find_person,
    flag,
    method,
    structured,
)
from bot.sandbox.slack.objects import Channel, Message
from bot.sandbox.slack.wire import BOT_ID, BOT_USER_ID, Json, SlackError
from bot.sandbox.slack.workspace import Interaction, Workspace

MAX_POSTED_TEXT = 40_000
MAX_UPDATED_TEXT = 4000


def content(arguments: Json) -> Json:
    """The checked fields of a message that the app sends, by any route."""
    blocks = blockkit.message_blocks(structured(arguments, "blocks") or [])
    attachments = structured(arguments, "attachments") or []
    for attachment in attachments:
        blockkit.message_blocks(attachment.get("blocks", []))
    text = str(arguments.get("text") or "")[:MAX_POSTED_TEXT]
    if not (text or blocks or attachments):
        raise SlackError("no_text")
    fields = {"text": text, "blocks": blocks, "attachments": attachments}
    if metadata := structured(arguments, "metadata"):
        named = re.fullmatch(r"[\w-]{1,255}", str(metadata.get("event_type", "")))
        if not named or not isinstance(metadata.get("event_payload"), dict):
            raise SlackError("invalid_metadata_format")
        fields["metadata"] = metadata
    return fields | {"link_names": flag(arguments.get("link_names")) or arguments.get("parse") == "full"}


def bot_message(slack: Workspace, channel: Channel, arguments: Json) -> Message:
    # Slack posts a reply to a message that is gone at the top level, without complaint.
    thread = channel.by_ts.get(arguments.get("thread_ts") or "")
    return slack.draft(
        channel,
        thread,
        user=BOT_USER_ID,
        bot_id=BOT_ID,
        subtype="thread_broadcast" if thread and flag(arguments.get("reply_broadcast")) else None,
        unfurling=any(flag(arguments.get(name, True)) for name in ("unfurl_links", "unfurl_media")),
        **content(arguments),
    )


def _destination(slack: Workspace, arguments: Json) -> Channel:
    name = str(arguments.get("channel"))
    if name in slack.people:
        return slack.people[name].dm
    if name not in slack.channels:
        name = next((c.id for c in slack.channels.values() if c.name == name.removeprefix("#")), name)
    channel = find_channel(slack, name, member="chat:write.public" not in slack.scopes)
    if channel.archived:
        raise SlackError("is_archived")
    return channel


def _own_message(slack: Workspace, arguments: Json, refusal: str) -> Message:
    message = find_message(slack, arguments)
    if not message.from_bot:
        raise SlackError("message_not_found" if message.deleted else refusal)
    return message


@method("chat.postMessage", "chat:write")
def _post_message(slack: Workspace, arguments: Json) -> Json:
    message = bot_message(slack, _destination(slack, arguments), arguments)
    slack.post(message)
    return {"channel": message.channel.id, "ts": message.ts, "message": message.wire()}


@method("chat.postEphemeral", "chat:write")
def _post_ephemeral(slack: Workspace, arguments: Json) -> Json:
    channel, person = _destination(slack, arguments), find_person(slack, arguments.get("user"))
    if person.id not in channel.members:
        raise SlackError("user_not_in_channel")
    message = bot_message(slack, channel, arguments)
    slack.whisper(person, message)
    return {"message_ts": message.ts}


@method("chat.update", "chat:write")
def _update(slack: Workspace, arguments: Json) -> Json:
    message = _own_message(slack, arguments, "cant_update_message")
    if len(arguments.get("text") or "") > MAX_UPDATED_TEXT:
        raise SlackError("msg_too_long")
    slack.change(message, by=BOT_USER_ID, **content({"attachments": message.attachments} | arguments))
    return {"channel": message.channel.id, "ts": message.ts, "text": message.text, "message": message.wire()}


@method("chat.delete", "chat:write")
def _delete(slack: Workspace, arguments: Json) -> Json:
    message = _own_message(slack, arguments, "cant_delete_message")
    slack.delete(message)
    return {"channel": message.channel.id, "ts": message.ts}


@method("chat.getPermalink")
def _permalink(slack: Workspace, arguments: Json) -> Json:
    message = find_message(slack, arguments, "message_ts")
    link = f"https://sandbox.slack.example/archives/{message.channel.id}/p{message.ts.replace('.', '')}"
    if message.parent:
        link += f"?thread_ts={message.parent.ts}&cid={message.channel.id}"
    return {"channel": message.channel.id, "permalink": link}


def _react(slack: Workspace, arguments: Json, *, add: bool) -> Json:
    if arguments.get("name") not in emoji.by_name():
        raise SlackError("invalid_name", str(arguments.get("name")))
    message = find_message(slack, arguments, "timestamp")
    if message.deleted:
        raise SlackError("message_not_found")
    slack.react(message, BOT_USER_ID, arguments["name"], add=add)
    return {}


method("reactions.add", "reactions:write")(lambda slack, arguments: _react(slack, arguments, add=True))
method("reactions.remove", "reactions:write")(lambda slack, arguments: _react(slack, arguments, add=False))


@method("reactions.get", "reactions:read")
def _reactions(slack: Workspace, arguments: Json) -> Json:
    return {"type": "message", "message": find_message(slack, arguments, "timestamp").wire()}


def respond(slack: Workspace, interaction: Interaction, arguments: Json) -> None:
    """Apply what the app sent to a response URL, or with a slash command's ack."""
    person, source, channel = interaction.person, interaction.message, interaction.channel
    if channel is None:
        raise SlackError("expired_url")
    if source and flag(arguments.get("delete_original")):
        if source in person.ephemerals:
            person.ephemerals.remove(source)
        elif not (source.ephemeral or source.deleted):
            slack.delete(source)
    # After a click, a response replaces the clicked message unless it says otherwise.
    elif source and flag(arguments.get("replace_original", True)):
        slack.change(source, by=BOT_USER_ID, **content(arguments))
    elif arguments.get("response_type") == "in_channel":
        slack.post(bot_message(slack, channel, arguments))
    else:
        slack.whisper(person, bot_message(slack, channel, arguments))
