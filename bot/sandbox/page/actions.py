"""What the page asks a person to do."""

import base64

from bot.sandbox.slack import Channel, Message, Person, View
from bot.sandbox.slack.surface import controls
from bot.sandbox.slack.wire import Json


async def perform(person: Person, request: Json) -> Json:
    match request:
        case {"do": "say", "text": str(text)}:
            return await _say(person, request, text)
        case {"do": "edit", "text": str(text)}:
            await person.edit(_own_message(person, request), text)
        case {"do": "delete"}:
            await person.delete(_own_message(person, request))
        case {"do": "react", "name": str(name)}:
            await person.react(_message(person, request), name)
        case {"do": "shortcut", "callback_id": str(callback_id)}:
            await person.shortcut(_message(person, request), callback_id)
        case {"do": "use", "block_id": block_id, "action_id": action_id}:
            surface = _view(person, request) if "view" in request else _message(person, request)
            for block, element in controls(surface.blocks):
                if (block["block_id"], element["action_id"]) == (block_id, action_id):
                    await person.use(surface, block, element, request.get("value"))
                    return {}
            raise LookupError("That has changed since you saw it.")
        case {"do": "submit", "values": dict(values)}:
            _view(person, request)
            await person.submit(values)
        case {"do": "close"}:
            await person.close_modal()
        case {"do": "open", "tab": "home" | "messages" as tab}:
            await person.open_home(tab)
        case _:
            raise LookupError("The page asked for something unknown.")
    return {}


async def _say(person: Person, request: Json, text: str) -> Json:
    channel = _channel(person, request)
    thread = _message(person, request) if request.get("ts") else None
    if text.startswith("/") and "/" not in text.split()[0][1:]:
        if thread:
            raise LookupError("Slack does not run an app's commands in threads.")
        await person.command(channel, text)
        return {}
    files = {name: base64.b64decode(data) for name, data in request.get("files", {}).items()}
    return {"ts": (await person.post(channel, text, thread=thread, files=files)).ts}


def _channel(person: Person, request: Json) -> Channel:
    channel = person.slack.channels.get(request.get("channel", ""))
    if channel is None or person.id not in channel.members:
        raise LookupError("You are not in that channel.")
    return channel


def _message(person: Person, request: Json) -> Message:
    ts = request.get("ts", "")
    found = _channel(person, request).by_ts.get(ts) or next(
        (m for m in person.ephemerals if m.ts == ts), None
    )
    if found is None:
        raise LookupError("That message is gone.")
    return found


def _own_message(person: Person, request: Json) -> Message:
    message = _message(person, request)
    if message.user != person.id:
        raise LookupError("That message is not yours.")
    return message


def _view(person: Person, request: Json) -> View:
    for view in (person.modal, person.home):
        if view and view.id == request.get("view"):
            return view
    raise LookupError("That view has closed.")
