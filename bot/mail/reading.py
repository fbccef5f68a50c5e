"""Listing, searching and reading, which need no model."""

import json
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail.pointer import Pointer
from agent.mail.query import parse_query
from bot.mail.cards import inbox
from bot.mail.cards.account import INBOX
from bot.mail.errands import Errand, interaction_key
from bot.mail.office import Office, actor
from bot.slack.api import Json
from bot.slack.blocks import escape

_ERRANDS = {inbox.READ: "mail.read", inbox.READ_ALL: "mail.read", inbox.DRAFT_REPLY: "mail.draft_reply"}


def install(app: AsyncApp, office: Office) -> None:
    office.errands.register("mail.list", partial(_list, office))
    office.errands.register("mail.read", partial(_read, office))

    async def about_a_mail(ack: AsyncAck, body: Json, action: Json) -> None:
        data = json.loads(action["value"]) | {"whole": action["action_id"] == inbox.READ_ALL}
        await office.errands.start(_ERRANDS[action["action_id"]], actor(body), interaction_key(body), data)
        await ack()

    for action_id in _ERRANDS:
        app.action(action_id)(about_a_mail)

    @app.action(INBOX)
    async def from_home(ack: AsyncAck, body: Json) -> None:
        await office.errands.start("mail.list", actor(body), interaction_key(body))
        await ack()


async def _list(office: Office, errand: Errand) -> None:
    me = (await office.accounts.require(errand.user)).address
    if words := errand.data.get("search"):
        query = parse_query(words, inbox.LISTED)
        mails = await office.accounts.use(errand.user, lambda box: box.search(query))
        title = f"*Search:* {escape(words)}"
    else:
        mails = await office.accounts.use(errand.user, lambda box: box.newest(inbox.LISTED))
        title = f"*Inbox* of {escape(me)}"
    if len(mails) in (0, inbox.LISTED):
        title += f" · the newest {len(mails)}" if mails else " · no mail found"
    await office.errands.say(errand, inbox.listing(title, me, mails, errand.owner.zone))


async def _read(office: Office, errand: Errand) -> None:
    me = (await office.accounts.require(errand.user)).address
    mail = await office.accounts.use(errand.user, Pointer.model_validate(errand.data).read)
    card = inbox.mail_card(me, mail, whole=errand.data["whole"], can_draft=bool(office.services.model))
    await office.errands.say(errand, card)
