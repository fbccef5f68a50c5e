"""The values of inputs: how they start, what the client refuses, and how they reach the app."""

from typing import Any

from bot.sandbox.slack.surface import options
from bot.sandbox.slack.wire import Json

MAX_TYPED = 3000

# Element type → the field that carries its value. Its first value is in the matching `initial_…` field.
FIELDS = {
    "plain_text_input": "value",
    "email_text_input": "value",
    "url_text_input": "value",
    "number_input": "value",
    "static_select": "selected_option",
    "radio_buttons": "selected_option",
    "multi_static_select": "selected_options",
    "checkboxes": "selected_options",
    "users_select": "selected_user",
    "multi_users_select": "selected_users",
    "conversations_select": "selected_conversation",
    "channels_select": "selected_channel",
    "datepicker": "selected_date",
    "timepicker": "selected_time",
}


def initial_field(kind: str) -> str:
    return "initial_" + FIELDS[kind].removeprefix("selected_")


def initial(element: Json) -> Any:
    if element["type"] not in FIELDS:
        return None
    value = element.get(initial_field(element["type"]))
    if isinstance(value, list):
        return [item["value"] if isinstance(item, dict) else item for item in value]
    return value["value"] if isinstance(value, dict) else value


def option(element: Json, wanted: str) -> Json:
    """The option with this value or, failing that, this label."""
    offered = options(element)
    found = [o for o in offered if o["value"] == wanted] or [
        o for o in offered if o["text"]["text"] == wanted
    ]
    if not found:
        raise LookupError(f"No option {wanted!r} among {[o['text']['text'] for o in offered]}")
    return found[0]


def state(element: Json, value: Any) -> Json:
    """`value` may be text, an option's value or label, a person or a channel, or a list of those."""
    name = FIELDS.get(element["type"], "selected_option")

    def one(item: Any) -> Any:
        return option(element, item) if "option" in name else getattr(item, "id", item)

    if name.endswith("s"):
        return {"type": element["type"], name: [one(item) for item in value or []]}
    return {"type": element["type"], name: one(value) if value else None}


def complaint(block: Json, value: Any) -> str | None:
    """What Slack's client says instead of submitting."""
    element = block["element"]
    if not (value.strip() if isinstance(value, str) else value):
        return None if block.get("optional") else "Please complete this required field."
    if FIELDS[element["type"]] != "value":
        return None
    if len(value) > (most := element.get("max_length", MAX_TYPED)):
        return f"Please enter no more than {most} characters."
    if len(value) < (least := element.get("min_length", 0)):
        return f"Please enter at least {least} characters."
    if element["type"] == "email_text_input" and "@" not in value.strip("@"):
        return "Please enter a valid email address."
    return None
