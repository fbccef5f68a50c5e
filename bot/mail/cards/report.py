"""The form that shows what "Report this" would post."""

from collections.abc import Sequence

from bot.slack.api import Json
from bot.slack.blocks import form_field, modal, option, plain, section, text_box
from bot.slack.directory import Channel

REPORT_FORM = "mail_report_form"
LONGEST = 3000
_TITLE = "Report this mail"


def waiting(text: str) -> Json:
    return modal(_TITLE, [section(plain(text))])


def report_form(text: str, channels: Sequence[Channel], pointer: str) -> Json:
    choices = [option(f"#{each.name}{' (shared outside)' * each.shared}", each.id) for each in channels[:100]]
    menu: Json = {"type": "static_select", "options": choices}
    if inside := [choice for choice, each in zip(choices, channels, strict=False) if not each.shared]:
        menu |= {"initial_option": inside[0]}
    hint = "This text is posted in your name, and nothing else from the mail. Take out whatever is private."
    blocks = [
        form_field("channel", "Channel", menu),
        form_field("text", "What will be posted", text_box(text, multiline=True), hint=hint),
    ]
    return modal(_TITLE, blocks, callback_id=REPORT_FORM, submit="Report", metadata=pointer)
