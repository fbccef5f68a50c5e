"""What the page is told: only what the chosen person could see in Slack, and the SMTP server's mail."""

from collections.abc import Sequence

from bot.sandbox.mail import Received
from bot.sandbox.slack import LocalSlack, Message, Person, View
from bot.sandbox.slack.surface import controls
from bot.sandbox.slack.wire import Json

MAX_SOURCE = 20_000


def seen_by(person: Person, slack: LocalSlack, received: Sequence[Received]) -> Json:
    def timeline(posted: list[Message], channel_id: str, parent: Message | None) -> list[Json]:
        private = [m for m in person.ephemerals if m.channel.id == channel_id and m.parent is parent]
        return [
            message.wire()
            | {"channel": channel_id, "ephemeral": message.ephemeral, "from_bot": message.from_bot}
            | {"replies": [] if parent else timeline(message.replies, channel_id, message)}
            for message in sorted(posted + private, key=lambda each: each.ts)
        ]

    return {
        "person": person.id,
        "channels": [
            channel.wire() | {"messages": timeline(channel.messages, channel.id, None)}
            for channel in slack.channels.values()
            if person.id in channel.members
        ],
        "modal": person.modal and _view(person.modal),
        "home": person.home and _view(person.home),
        "received": [_mail(mail) for mail in received],
    }


def _view(view: View) -> Json:
    values: dict[str, Json] = {}
    for block, element in controls(view.blocks):
        values.setdefault(block["block_id"], {})[element["action_id"]] = view.value_of(block, element)
    return view.body | {"id": view.id, "hash": view.hash, "errors": view.errors, "values": values}


def _mail(mail: Received) -> Json:
    message = mail.message
    body = message.get_body(("plain",))
    return {
        "sender": mail.sender,
        "recipients": list(mail.recipients),
        "subject": str(message["Subject"] or ""),
        "in_reply_to": str(message["In-Reply-To"] or ""),
        "body": body.get_content() if body else "",
        "attachments": [part.get_filename() for part in message.iter_attachments()],
        "source": mail.raw[:MAX_SOURCE].decode(errors="replace"),
    }
