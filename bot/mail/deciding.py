"""Send, Edit and Discard. A button names one draft, and only its owner's click counts."""

import time
from functools import partial
from typing import Literal

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail.approval import Click
from agent.mail.drafting import draft_id
from bot.mail.cards import compose
from bot.mail.cards.draft import DISCARD, EDIT, SEND
from bot.mail.errands import Errand, form_key, interaction_key
from bot.mail.office import Office, actor
from bot.mail.writing import draft_fields, mistakes
from bot.slack.api import Json
from schemas.approval import Approval

_NOT_WAITING = "That draft is no longer waiting, or is not yours. Nothing was done."


def install(app: AsyncApp, office: Office) -> None:
    services = office.services
    services.jobs.register("mail.decide", "clicks", partial(_decide, office))
    office.errands.register("mail.edit", partial(_edit, office))

    async def waiting(body: Json, wanted: str) -> Approval | None:
        approval = await office.drafts.get(wanted)
        return approval if approval and approval.waiting and approval.place.user == actor(body) else None

    @app.action(SEND)
    @app.action(DISCARD)
    async def decide(ack: AsyncAck, body: Json, action: Json) -> None:
        verb, user = "send" if action["action_id"] == SEND else "discard", actor(body)
        key = f"{action['value']}:{verb}:{user}:{interaction_key(body)}"
        clicked_ms = int(time.time() * 1000)
        await services.jobs.enqueue(
            "mail.decide", action["value"], verb, user, clicked_ms, key=key, priority=1
        )
        await ack()

    @app.action(EDIT)
    async def edit(ack: AsyncAck, body: Json, action: Json) -> None:
        if approval := await waiting(body, action["value"]):
            files = approval.proposal.files
            form = compose.mail_form(
                "Edit the draft", compose.EDIT_FORM, approval.id, _filled(approval), files
            )
            await office.open_form(body, form)
        elif url := body.get("response_url"):
            services.background.soon(services.slack.respond(url, _NOT_WAITING))
        await ack()

    @app.view(compose.EDIT_FORM)
    async def edited(ack: AsyncAck, body: Json, view: Json) -> None:
        approval = await waiting(body, view["private_metadata"])
        written = compose.written(view, _filled(approval)) if approval else {}
        if errors := mistakes(written) if approval else {"body": _NOT_WAITING}:
            await ack(response_action="errors", errors=errors)
            return
        data = {"draft": view["private_metadata"], "written": written, "removed": compose.removed(view)}
        await office.errands.start("mail.edit", actor(body), form_key(view), data)
        await ack()


def _filled(approval: Approval) -> dict[str, str]:
    draft = approval.proposal.draft
    people = {"to": draft.to, "cc": draft.cc, "bcc": draft.bcc}
    return {name: ", ".join(who) for name, who in people.items()} | {
        "subject": draft.subject,
        "body": draft.body,
    }


async def _decide(
    office: Office, wanted: str, verb: Literal["send", "discard"], user: str, at_ms: int
) -> None:
    await office.approvals.decide(wanted, Click(action=verb, user=user, at=at_ms / 1000))


async def _edit(office: Office, errand: Errand) -> None:
    new_id = draft_id(errand.user, errand.key)
    if await office.drafting.resume(new_id) or not (old := await office.drafts.get(errand.data["draft"])):
        return
    files = await office.drafts.files(old) if old.waiting else ()
    kept = [file for position, file in enumerate(files) if position not in errand.data["removed"]]
    await office.drafting.revise(
        new_id, old.place, old, attachments=kept, **draft_fields(errand.data["written"])
    )
