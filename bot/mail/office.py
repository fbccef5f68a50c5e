"""What the mail listeners and jobs share."""

import asyncio
import uuid
from contextlib import suppress

import structlog

from agent.mail.accounts import Accounts
from agent.mail.approval import Approvals
from agent.mail.chat import Conversations
from agent.mail.drafting import Drafting
from agent.mail.transport import MailTransport
from agent.store.accounts import AccountStore, ConversationIndex, DigestPlans
from agent.store.checkpoints import Saver
from agent.store.drafts import Drafts
from bot.mail.cards.account import OUTSIDER
from bot.mail.cards.draft import draft_card
from bot.mail.errands import Errands
from bot.services import Services
from bot.slack.api import PRESSING, Json, SlackRefusal
from bot.slack.blocks import Message, modal, plain, section
from schemas.approval import Approval

log = structlog.get_logger()

_LOOK_UP_SECONDS = 1.5
_UNSHOWABLE = "Slack refused to show a draft's card, so that draft cannot be sent. Try a shorter mail."


class Office:
    def __init__(self, services: Services, transport: MailTransport, saver: Saver) -> None:
        database, locks = services.database, services.locks
        self.services = services
        self.sign_in_buttons: list[Json] = []
        """Other ways to sign in, shown beside the Sign in button."""
        self.errands = Errands(services, self.sign_in_buttons)
        self.accounts = Accounts(AccountStore(database), transport, locks, self._revoked)
        self.drafts = Drafts(database)
        lifetime = services.settings.draft_hours * 3600
        self.approvals = Approvals(self.drafts, self.accounts, saver, locks, self._show_card, lifetime)
        self.drafting = Drafting(self.accounts, self.approvals, services.notes)
        self.conversations = Conversations(ConversationIndex(database), saver, locks)
        self.digest_plans = DigestPlans(database)

    async def open_form(self, body: Json, view: Json) -> str:
        """Returns the view's id. A slow look-up is skipped: the form's job checks for outsiders too."""
        with suppress(TimeoutError):
            person = await asyncio.wait_for(self.services.directory.person(actor(body)), _LOOK_UP_SECONDS)
            if person.external:
                view = modal("Mail", [section(plain(OUTSIDER))])
        slack = self.services.slack
        opened = await slack.call_once("views.open", rank=PRESSING, trigger_id=body["trigger_id"], view=view)
        return str((opened.get("view") or {}).get("id", ""))

    async def _revoked(self, user: str, reason: str) -> None:
        await self.errands.start("mail.revoked", user, uuid.uuid4().hex, {"reason": reason})

    async def _show_card(self, approval: Approval) -> str | None:
        poster, place, key = self.services.poster, approval.place, f"draft:{approval.id}"
        try:
            return await poster.show(
                key, place.channel, draft_card(approval), thread=place.thread, rank=PRESSING
            )
        except SlackRefusal:
            log.warning("a draft's card was refused", exc_info=True)
        if approval.waiting:
            with suppress(SlackRefusal):
                await poster.show(f"{key}:refused", place.channel, Message(_UNSHOWABLE), thread=place.thread)
        return None


def actor(body: Json) -> str:
    return str(body.get("user_id") or body["user"]["id"])
