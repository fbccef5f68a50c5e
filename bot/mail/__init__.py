"""The mail job in Slack: listeners store and enqueue, errands do the work, and cards are pure functions."""

import time
from functools import partial

from slack_bolt.async_app import AsyncApp

from agent.errors import GatepostError
from agent.mail.chat import Chat
from agent.mail.transport import MailTransport
from agent.store.checkpoints import open_checkpoints
from bot.mail import commands, deciding, digests, oauth, reading, writing
from bot.mail.cards import account
from bot.mail.office import Office
from bot.mail.reports import Reports
from bot.mail.signin import SignIn
from bot.mail.talking import Talking
from bot.services import Services
from bot.slack.api import Json
from bot.slack.directory import Person
from bot.triage import Desk

_SETTLE_EVERY_SECONDS = 10
_DRAFTS_AT_HOME = 10


async def install(app: AsyncApp, services: Services, desk: Desk) -> Office:
    settings = services.settings
    try:
        transport = MailTransport(settings.mail_hosts.split(","), settings.mail_ca_file)
    except OSError as error:
        raise GatepostError("GATEPOST_MAIL_CA_FILE must name a readable file of PEM certificates.") from error
    services.resources.push_async_callback(transport.aclose)
    checkpoints = open_checkpoints(services.database, services.locks, settings.data_dir)
    saver = await services.resources.enter_async_context(checkpoints)
    office = Office(services, transport, saver)

    sign_in = SignIn(app, office)
    oauth.install(app, office, sign_in)
    commands.install(app, office, sign_in)
    Talking(app, office, Chat(services.model, saver) if services.model else None)
    for part in (reading, writing, deciding, digests):
        part.install(app, office)
    Reports(app, office, desk)

    services.home_sections.append(partial(_home, office))
    every = services.background.every
    every(min(_SETTLE_EVERY_SECONDS, settings.draft_hours * 3600 / 2), office.approvals.settle_all)
    every(3600, partial(_forget_old, office))
    return office


async def _home(office: Office, person: Person) -> list[Json]:
    if not (signed_in := await office.accounts.store.get(person.id)):
        return account.home_signed_out(office.sign_in_buttons)
    permalink = office.services.directory.permalink
    waiting = [
        (each, permalink(each.place.channel, each.card, each.place.thread))
        for each in await office.drafts.waiting(person.id, _DRAFTS_AT_HOME)
        if each.card
    ]
    return account.home(signed_in.address, await office.digest_plans.get(person.id), waiting)


async def _forget_old(office: Office) -> None:
    seconds = office.services.settings.conversation_days * 86400
    await office.conversations.erase_idle(seconds)
    await office.drafts.forget_before(time.time() - seconds)
