"""Writing a mail in a form, and having the model draft a reply. Both end in an approval card."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import ValidationError
from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail.drafting import complaints, draft_id, split_recipients
from agent.mail.pointer import Pointer
from agent.mail.replying import reply_body
from agent.mail.transport.compose import new
from agent.model_errors import ModelError
from bot.mail.cards import compose, inbox
from bot.mail.errands import PROGRESS, Errand, form_key, notice
from bot.mail.office import Office, actor
from bot.slack.api import Json
from bot.slack.blocks import Message, actions

_TITLES = {
    inbox.COMPOSE: "New mail",
    inbox.REPLY: "Reply",
    inbox.REPLY_ALL: "Reply to all",
    inbox.FORWARD: "Forward",
}
_PEOPLE = ("to", "cc", "bcc")
_ANYONE = "anyone@example.com"


def install(app: AsyncApp, office: Office) -> None:
    office.errands.register("mail.write", partial(_write, office))
    office.errands.register("mail.draft_reply", partial(_draft_reply, office))

    async def open_writing(ack: AsyncAck, body: Json, action: Json) -> None:
        kind = action["action_id"]
        await open_form(office, body, kind, {} if kind == inbox.COMPOSE else json.loads(action["value"]))
        await ack()

    for kind in _TITLES:
        app.action(kind)(open_writing)

    @app.view(compose.WRITE_FORM)
    async def submit(ack: AsyncAck, body: Json, view: Json) -> None:
        about = json.loads(view["private_metadata"])
        written = compose.written(view, about)
        is_reply = about["kind"] in (inbox.REPLY, inbox.REPLY_ALL)
        has_default = is_reply and about.get("to") != "" and not written["to"]
        if errors := mistakes(written | {"to": _ANYONE} if has_default else written):
            await ack(response_action="errors", errors=errors)
            return
        await office.errands.start("mail.write", actor(body), form_key(view), about | {"written": written})
        await ack()


async def open_form(office: Office, body: Json, kind: str, about: Json) -> None:
    """`about` points to the mail that is answered or forwarded, and fills the form."""
    metadata = json.dumps(about | {"kind": kind}, ensure_ascii=False)
    await office.open_form(body, compose.mail_form(_TITLES[kind], compose.WRITE_FORM, metadata, about))


def draft_fields(written: Mapping[str, str]) -> dict[str, Any]:
    return {name: split_recipients(text) if name in _PEOPLE else text for name, text in written.items()}


def mistakes(written: Mapping[str, str]) -> dict[str, str]:
    """By the form's block ids."""
    try:
        new(_ANYONE, **draft_fields(written))
    except ValidationError as error:
        return complaints(error)
    return {}


async def _write(office: Office, errand: Errand) -> None:
    new_id, data = draft_id(errand.user, errand.key), errand.data
    if await office.drafting.resume(new_id):
        return
    fields = draft_fields(data["written"])
    body, kind = fields.pop("body"), data["kind"]
    mail = None
    if kind != inbox.COMPOSE:
        mail = await office.accounts.use(errand.user, Pointer.model_validate(data).read)
    # An empty box means the default, unless the person emptied it.
    chosen = {name: value for name, value in fields.items() if value or (name == "cc" and data.get(name))}
    await office.drafting.write(
        new_id,
        errand.author,
        body,
        answering=mail,
        reply_all=kind == inbox.REPLY_ALL,
        forwarding=mail if kind == inbox.FORWARD else None,
        **chosen,
    )


async def _draft_reply(office: Office, errand: Errand) -> None:
    new_id, model, errands = draft_id(errand.user, errand.key), office.services.model, office.errands
    if not await office.drafting.resume(new_id):
        account = await office.accounts.require(errand.user)
        mail = await office.accounts.use(errand.user, Pointer.model_validate(errand.data).read)
        await errands.say(errand, Message("✍️ Drafting a reply…"), PROGRESS)
        signs = bool(await office.drafting.signature(errand.user))
        try:
            if not model:
                raise ModelError("No chat model is set up.")
            body = await reply_body(model, errand.user, errand.owner, account, mail, has_signature=signs)
        except ModelError as error:
            failure = notice(f"I could not draft that reply. {error}")
            by_hand = actions(inbox.reply_button(account.address, mail))
            return await errands.say(errand, Message(failure.text, [*failure.blocks, by_hand]), PROGRESS)
        await office.drafting.write(new_id, errand.author, body, answering=mail)
    return await errands.unsay(errand, PROGRESS)
