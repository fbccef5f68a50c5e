"""Sign in with Google or Microsoft: the button, the browser's return, and the code that finishes it."""

import re

import structlog
from aiohttp import web
from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail.oauth import CALLBACK_PATH, MINUTES, OAuthSignIns
from agent.mail.transport.errors import MailError
from bot.mail.errands import Errand
from bot.mail.oauth import cards, pages
from bot.mail.office import Office, actor
from bot.mail.signin import SignIn
from bot.slack.api import PRESSING, Json
from bot.slack.blocks import submitted

log = structlog.get_logger()

_WRONG_CODE = f"That code is mistyped, used, over {MINUTES} minutes old, or from someone else's link."


def install(app: AsyncApp, office: Office, sign_in: SignIn) -> None:
    services = office.services
    sign_ins = OAuthSignIns(services.settings, services.notes, office.accounts.transport)
    office.accounts.oauth_clients.update(sign_ins.clients)
    office.sign_in_buttons.extend(map(cards.sign_in_button, sign_ins.clients))

    @app.action(re.compile(f"^{cards.START}"))
    async def start(ack: AsyncAck, body: Json, action: Json) -> None:
        provider, view = action["value"], body.get("view") or {}
        if provider not in sign_ins.clients:  # An old button: the admin has since removed the provider.
            await sign_in.open_form(body)
        else:
            form = cards.code_form(provider, await sign_ins.link(actor(body), provider))
            if view.get("type") == "modal":
                await services.slack.call("views.update", rank=PRESSING, view_id=view["id"], view=form)
            else:
                await office.open_form(body, form)
        await ack()

    async def returned(request: web.Request) -> web.Response:
        try:
            consent = await sign_ins.returned(
                *(request.query.get(name, "") for name in ("state", "code", "error"))
            )
        except MailError as error:
            log.info("an OAuth sign-in failed", cause=type(error).__name__)
            return pages.failure_page(str(error))
        return pages.code_page(consent, (await services.directory.person(consent.user)).name)

    @app.view(cards.FORM)
    async def submit(ack: AsyncAck, body: Json, view: Json) -> None:
        if ticket := await sign_ins.redeem(actor(body), submitted(view)["code"] or ""):
            await office.errands.start("mail.oauth", actor(body), ticket)
            await ack()
        else:
            await ack(response_action="errors", errors={"code": _WRONG_CODE})

    async def attach(errand: Errand) -> None:
        async with services.locks.hold(f"mail sign-in:{errand.user}"):  # A logout must not pass halfway.
            if account := await sign_ins.waiting(errand.user, errand.key):
                await sign_in.complete(errand.user, account, errand.key)
                await sign_ins.close(errand.user, errand.key)

    office.errands.register("mail.oauth", attach)
    services.site.router.add_get(CALLBACK_PATH, returned, allow_head=False)
