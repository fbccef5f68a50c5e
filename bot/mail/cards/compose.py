"""The form in which a mail is written or edited. A text too long for one box takes several."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.mail.cards.text import pieces
from bot.slack.api import Json
from bot.slack.blocks import context, form_field, modal, option, plain, text_box
from schemas.mail import AttachmentInfo

WRITE_FORM, EDIT_FORM = "mail_write_form", "mail_edit_form"

_BOX_CHARS = 3000
_ROOM_TO_EDIT = 500
_LABELS = {"to": "To", "cc": "Cc", "bcc": "Bcc", "subject": "Subject", "body": "Message"}


def mail_form(
    title: str,
    callback_id: str,
    metadata: str,
    filled: Mapping[str, str],
    files: Sequence[AttachmentInfo] = (),
) -> Json:
    blocks = []
    for name, label in _LABELS.items():
        for number, (block_id, text) in enumerate(_boxes(name, filled.get(name, "")).items()):
            box = text_box(text.strip(), multiline=name == "body")
            hint = "Separate addresses with commas." if block_id == "to" else ""
            named = f"{label}, continued" if number else label
            blocks.append(form_field(block_id, named, box, optional=True, hint=hint))
    if files:
        choices = [option(file.filename, str(position)) for position, file in enumerate(files)]
        menu = {"type": "multi_static_select", "options": choices, "placeholder": plain("Keep them all")}
        blocks.append(form_field("remove", "Attachments to remove", menu, optional=True))
    blocks.append(context(plain("You will see the whole mail before anything is sent.")))
    return modal(title, blocks, callback_id=callback_id, submit="Preview", metadata=metadata)


def written(view: Json, filled: Mapping[str, str]) -> dict[str, str]:
    """Each field, with its boxes joined as they were split."""
    state, fields = _state(view), {}
    for name in _LABELS:
        parts = []
        for block_id, before in _boxes(name, filled.get(name, "")).items():
            typed = (state[block_id].get("value") or "").strip() if block_id in state else before.strip()
            lead, core, trail = before.partition(before.strip()) if before.strip() else ("", "", before)
            parts.append(before if typed == core else f"{lead}{typed}{trail}")
        fields[name] = "".join(parts)
    return fields


def removed(view: Json) -> list[int]:
    return [int(chosen["value"]) for chosen in _state(view).get("remove", {}).get("selected_options") or []]


def _state(view: Json) -> dict[str, dict[str, Any]]:
    return {block: state for block, inputs in view["state"]["values"].items() for state in inputs.values()}


def _boxes(name: str, text: str) -> dict[str, str]:
    parts = [text] if len(text) <= _BOX_CHARS else pieces(text, _BOX_CHARS - _ROOM_TO_EDIT)
    return {f"{name}_{number}" if number > 1 else name: part for number, part in enumerate(parts, 1)}
