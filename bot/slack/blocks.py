"""Block Kit pieces that keep to Slack's limits.

Text from a person, a mail or a model goes in `plain`, or through `escape` into `mrkdwn`.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from agent.text import clip
from bot.slack.api import Json
from schemas.policy import MEMBER_OR_GROUP_ID

SECTION_LIMIT = 3000
DIVIDER: Json = {"type": "divider"}


@dataclass(frozen=True)
class Message:
    text: str
    """Mrkdwn, already escaped. It is the notification, and the whole message where there are no blocks."""
    blocks: list[Json] = field(default_factory=list)


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def mention(who: str) -> str:
    """Pings a member or a group by id. Anything else is shown as a name."""
    if not re.match(MEMBER_OR_GROUP_ID, who):
        return escape(who)
    return f"<!subteam^{who}>" if who.startswith("S") else f"<@{who}>"


def link(url: str, label: str) -> str:
    """For addresses that Gatepost or its admin chose."""
    return f"<{escape(url).replace('|', '%7C')}|{escape(label)}>"


def when(timestamp: float) -> str:
    """A time, in each reader's own zone."""
    fallback = f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"
    return f"<!date^{int(timestamp)}^{{date_short_pretty}} {{time}}|{fallback}>"


def plain(text: str, limit: int = SECTION_LIMIT) -> Json:
    return {"type": "plain_text", "text": clip(text, limit) or " ", "emoji": False}


def mrkdwn(text: str, limit: int = SECTION_LIMIT) -> Json:
    # Without `verbatim`, Slack makes pings and links of bare words.
    return {"type": "mrkdwn", "text": clip(text, limit) or " ", "verbatim": True}


def header(text: str) -> Json:
    return {"type": "header", "text": plain(text, 150)}


def section(text: Json, accessory: Json | None = None) -> Json:
    return {"type": "section", "text": text} | ({"accessory": accessory} if accessory else {})


def context(*texts: Json) -> Json:
    return {"type": "context", "elements": list(texts[:10])}


def actions(*elements: Json) -> Json:
    return {"type": "actions", "elements": list(elements)}


def button(label: str, action_id: str, value: str, style: Literal["primary", "danger"] | None = None) -> Json:
    element = {"type": "button", "text": plain(label, 75), "action_id": action_id, "value": value}
    return element | ({"style": style} if style else {})


def option(label: str, value: str) -> Json:
    return {"text": plain(label, 75), "value": value}


def text_box(initial: str | None = None, *, multiline: bool = False, placeholder: str = "") -> Json:
    element: Json = {"type": "plain_text_input", "multiline": multiline}
    if initial:
        element["initial_value"] = initial
    return element | ({"placeholder": plain(placeholder, 150)} if placeholder else {})


def form_field(block_id: str, label: str, element: Json, *, optional: bool = False, hint: str = "") -> Json:
    block = {
        "type": "input",
        "block_id": block_id,
        "label": plain(label, 2000),
        "element": element | {"action_id": block_id},
        "optional": optional,
    }
    return block | ({"hint": plain(hint, 2000)} if hint else {})


def modal(
    title: str, blocks: list[Json], *, callback_id: str = "", submit: str = "", metadata: str = ""
) -> Json:
    view = {"type": "modal", "title": plain(title, 24), "blocks": blocks[:100], "private_metadata": metadata}
    return view | ({"callback_id": callback_id, "submit": plain(submit, 24)} if submit else {})


def submitted(view: Json) -> dict[str, Any]:
    """A form's values by block id: what was typed or chosen, or None."""
    values = {}
    for block_id, inputs in view["state"]["values"].items():
        (state,) = inputs.values()
        chosen = state.get("selected_option") or state
        values[block_id] = (
            chosen.get("value") or state.get("selected_user") or state.get("selected_conversation")
        )
    return values
