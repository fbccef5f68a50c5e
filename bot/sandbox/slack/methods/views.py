"""Methods for modals and App Home."""

import time

from bot.sandbox.slack import blockkit
from bot.sandbox.slack.methods.arguments import find_person, method, structured
from bot.sandbox.slack.objects import View
from bot.sandbox.slack.wire import Json, SlackError
from bot.sandbox.slack.workspace import Interaction, Workspace


def _trigger(slack: Workspace, arguments: Json) -> Interaction:
    interaction = slack.interactions.get(arguments.get("trigger_id", ""))
    if interaction is None:
        raise SlackError("invalid_trigger_id")
    if interaction.triggered:
        raise SlackError("exchanged_trigger_id")
    if time.monotonic() - interaction.at > slack.delivery.deadline:
        raise SlackError("expired_trigger_id")
    interaction.triggered = True
    return interaction


@method("views.open")
def _open_view(slack: Workspace, arguments: Json) -> Json:
    body = blockkit.view(structured(arguments, "view"), "modal")
    interaction = _trigger(slack, arguments)
    if interaction.view in interaction.person.modals:
        raise SlackError("invalid_trigger_id", "a modal is open: use views.push or views.update")
    interaction.person.modals.clear()
    return {"view": interaction.person.push_modal(body).wire()}


@method("views.push")
def _push_view(slack: Workspace, arguments: Json) -> Json:
    body = blockkit.view(structured(arguments, "view"), "modal")
    person = _trigger(slack, arguments).person
    if not person.modals:
        raise SlackError("not_found", "no modal is open")
    return {"view": person.push_modal(body).wire()}


def _replace(view: View, arguments: Json) -> Json:
    body = blockkit.view(structured(arguments, "view"), view.body["type"])
    if (arguments.get("hash") or view.hash) != view.hash:
        raise SlackError("hash_conflict")
    view.show(body)
    return {"view": view.wire()}


@method("views.update")
def _update_view(slack: Workspace, arguments: Json) -> Json:
    wanted = arguments.get("view_id") or arguments.get("external_id") or ""
    for person in slack.people.values():
        for view in filter(None, [*person.modals, person.home]):
            if wanted in (view.id, view.body.get("external_id")):
                return _replace(view, arguments)
    raise SlackError("not_found")


@method("views.publish")
def _publish_view(slack: Workspace, arguments: Json) -> Json:
    person = find_person(slack, arguments.get("user_id"))
    if person.home:
        return _replace(person.home, arguments)
    person.home = View(blockkit.view(structured(arguments, "view"), "home"), slack.handles)
    return {"view": person.home.wire()}
