"""A card's buttons and the forms behind them. These listeners open a view or enqueue a job, and ack."""

import json
import re

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.slack.api import Json
from bot.slack.blocks import submitted
from bot.triage import forms
from bot.triage.controls import PREFIX
from bot.triage.desk import Desk
from bot.triage.why import why_view
from bot.triage.working import LABELS_NOTE, refusal

_NOTE_SECONDS = 7 * 86400


def install(app: AsyncApp, desk: Desk) -> None:
    services = desk.services

    @app.action(re.compile(f"^{PREFIX}"))
    async def clicked(ack: AsyncAck, body: Json, action: Json) -> None:
        verb, value = action["action_id"].removeprefix(PREFIX), action.get("value", "")
        if verb == "menu":
            verb, _, value = action["selected_option"]["value"].partition(":")
        user, channel = body["user"]["id"], (body.get("channel") or {}).get("id", "")
        if verb in ("assign", "correct", "why"):
            await open_view(verb, int(value), user, channel, body["trigger_id"])
        else:
            click = f"{user}:{action.get('action_ts') or body['trigger_id']}"
            await enqueue(verb, int(value), user, channel, click)
        await ack()

    @app.view(forms.ASSIGN)
    async def assigned(ack: AsyncAck, body: Json, view: Json) -> None:
        about, assignee = json.loads(view["private_metadata"]), submitted(view)["assignee"]
        person = await services.directory.person(assignee)
        if person.is_bot or not await desk.visible_record(about["id"], person):
            errors = {"assignee": "Choose a member of this workspace who can see the report's channel."}
            await ack(response_action="errors", errors=errors)
            return
        await enqueue("assign", about["id"], body["user"]["id"], about["channel"], view["id"], assignee)
        await ack()

    @app.view(forms.CORRECT)
    async def corrected(ack: AsyncAck, body: Json, view: Json) -> None:
        about = json.loads(view["private_metadata"])
        if changed := forms.corrections(submitted(view), about["shown"]):
            await services.notes.put(LABELS_NOTE + view["id"], changed, seconds=_NOTE_SECONDS)
            await enqueue("correct", about["id"], body["user"]["id"], about["channel"], view["id"])
        await ack()

    async def enqueue(
        verb: str, report_id: int, user: str, channel: str, click: str, assignee: str = ""
    ) -> None:
        await services.jobs.enqueue("triage.act", report_id, verb, user, channel, click, assignee)

    async def open_view(verb: str, report_id: int, user: str, channel: str, trigger: str) -> None:
        person = await services.directory.person(user)
        if not (record := await desk.visible_record(report_id, person, channel)):
            view = forms.note(refusal(person))
        elif verb == "why":
            view = why_view(record)
        else:
            view = (forms.assign_form if verb == "assign" else forms.correct_form)(record, channel)
        await services.slack.call("views.open", trigger_id=trigger, view=view)
