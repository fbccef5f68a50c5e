"""A card's buttons. What is used daily is in view, and the rest is in the menu."""

from bot.slack.api import Json
from bot.slack.blocks import actions, button, option
from bot.triage.words import Words
from schemas.record import Record

PREFIX = "triage:"


def action_id(verb: str) -> str:
    return PREFIX + verb


def next_step(record: Record) -> Json:
    """The one button that moves an unresolved report on."""
    label, verb = ("Take", "take") if record.can_be_taken else ("Resolve", "resolve")
    return button(label, action_id(verb), str(record.id), "primary")


def controls(record: Record, *, tracker: bool, email: bool) -> Json:
    say, value = Words(record.language), str(record.id)
    menu = {"Assign": "assign", "Why": "why"}
    if record.status == "resolved":
        buttons = [button(say("Reopen"), action_id("reopen"), value)]
        menu = {"Correct": "correct", "Why": "why"}
    else:
        buttons = [next_step(record)]
        if record.can_be_taken:
            buttons.append(button("Resolve", action_id("resolve"), value))
        buttons.append(button(say("Correct"), action_id("correct"), value))
        if tracker and not record.ticket:
            buttons.append(button(say("File ticket"), action_id("ticket"), value))
    if email:
        menu["Email an update"] = "email"
    options = [option(say(label), f"{verb}:{value}") for label, verb in menu.items()]
    return actions(*buttons, {"type": "overflow", "action_id": action_id("menu"), "options": options})
