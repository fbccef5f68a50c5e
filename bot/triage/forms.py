"""The forms for reporting, assigning and correcting."""

import json
from typing import Any, get_args

from agent.text import one_line
from bot.slack.api import Json
from bot.slack.blocks import context, form_field, modal, option, plain, section, text_box
from bot.slack.directory import Channel
from bot.triage.words import Words
from schemas.record import Record
from schemas.triage import Category, Effort, Priority, ProblemType, Severity

REPORT, ASSIGN, CORRECT = "triage_report", "triage_assign", "triage_correct"

_MOST_OPTIONS = 100
_say = Words("en")
_YES_OR_NO = {"true": "Yes", "false": "No"}
_CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "priority": ("Priority", {value: value for value in get_args(Priority)}),
    "category": ("Category", {value: _say(value) for value in get_args(Category)}),
    "problem_type": ("Type", {value: _say(value) for value in get_args(ProblemType)}),
    "severity": ("Severity", {value: value.title() for value in get_args(Severity)}),
    "estimated_effort": ("Effort", {value: value for value in get_args(Effort)}),
    "should_escalate": ("Escalate", _YES_OR_NO),
    "actionable": ("Enough to act on", _YES_OR_NO),
    "kind": ("Treat as", {"report": "A report", "urgent": "An urgent report", "chatter": "Not a report"}),
}


def note(text: str) -> Json:
    return modal("Gatepost", [section(plain(text))])


def report_form(text: str, here: Channel | None, elsewhere: list[Channel]) -> Json:
    """It files in this channel if the bot is in it, and otherwise offers a choice."""
    what = text_box(text[:3000], multiline=True, placeholder="Where is it, what happens, and since when?")
    blocks = [
        form_field("text", "What is wrong?", what),
        form_field("steps", "Steps to reproduce", text_box(multiline=True), optional=True),
    ]
    if here:
        blocks.append(context(plain(f"This will be posted in #{here.name}, in your name.")))
    else:
        names = {channel.id: f"#{channel.name}" for channel in elsewhere[:_MOST_OPTIONS]}
        only = elsewhere[0].id if len(elsewhere) == 1 else None
        blocks.append(form_field("channel", "Post it in", _select(names, only)))
    metadata = here.id if here else ""
    return modal("Report a problem", blocks, callback_id=REPORT, submit="Report", metadata=metadata)


def assign_form(record: Record, channel: str) -> Json:
    who = {"type": "users_select"} | ({"initial_user": record.assignee} if record.assignee else {})
    blocks = [context(plain(one_line(record.title, 200))), form_field("assignee", "Assign to", who)]
    about = json.dumps({"id": record.id, "channel": channel})
    return modal(f"Assign #{record.id}", blocks, callback_id=ASSIGN, submit="Assign", metadata=about)


def correct_form(record: Record, channel: str) -> Json:
    labels = record.labels.model_dump()
    shown = {field: _as_option(labels[field]) for field in _CHOICES}
    shown["affected_system"] = one_line(labels["affected_system"] or "", 80)
    blocks = [
        form_field(field, label, _select(choices, shown[field]), optional=True)
        for field, (label, choices) in _CHOICES.items()
    ]
    system = text_box(shown["affected_system"]) | {"max_length": 80}
    blocks.insert(3, form_field("affected_system", "System", system, optional=True))
    blocks.append(context(plain("What you change stays on this report, and teaches the triage of the next.")))
    about = json.dumps({"id": record.id, "channel": channel, "shown": shown})
    return modal(f"Correct #{record.id}", blocks, callback_id=CORRECT, submit="Save", metadata=about)


def corrections(values: dict[str, Any], shown: dict[str, str]) -> dict[str, Any]:
    """Only what the person changed: the rest may have changed under the open form."""
    given = {field: (values.get(field) or "").strip() for field in shown}
    return {field: value for field, value in given.items() if value and value != shown[field]}


def _as_option(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value or "")


def _select(choices: dict[str, str], chosen: str | None) -> Json:
    options = {value: option(label, value) for value, label in choices.items()}
    initial = {"initial_option": options[chosen]} if chosen else {}
    return {"type": "static_select", "options": list(options.values()), **initial}
