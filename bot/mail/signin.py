"""Signing in with an app password, being signed out, and logging out."""

import math
import time
from functools import partial

from pydantic import SecretStr
from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail.prompts import CHECK_INBOX
from agent.mail.transport import providers
from agent.mail.transport.errors import LoginRejected, MailError
from agent.store.accounts import personal_note
from bot.mail.cards import account as cards
from bot.mail.errands import Errand, interaction_key, notice
from bot.mail.office import Office, actor
from bot.slack.api import Json
from bot.slack.blocks import Message, escape, link, submitted
from schemas.account import Account
from schemas.mail_text import bare_address

_FREE_FAILURES = 5
_FIRST_WAIT_SECONDS = 30
_LONGEST_WAIT_SECONDS = 900
_REMEMBER_FAILURES_SECONDS = 3600
_LOGGED_OUT = "Signed out. Your sign-in, drafts, conversations, signature and digest are erased."


class SignIn:
    def __init__(self, app: AsyncApp, office: Office) -> None:
        self._office, self._services = office, office.services
        office.errands.register("mail.sign_in", self._try)
        office.errands.register("mail.revoked", self._revoked)
        office.services.jobs.register("mail.logout", "clicks", self._log_out)

        @app.action(cards.SIGN_IN)
        async def clicked(ack: AsyncAck, body: Json) -> None:
            await self.open_form(body)
            await ack()

        @app.view(cards.SIGN_IN_FORM)
        async def submit(ack: AsyncAck, body: Json) -> None:
            values = submitted(body["view"])
            given = {
                name: (values.get(name) or "").strip() for name in ("address", "password", "imap", "smtp")
            }
            try:
                bare_address(given["address"])
            except ValueError:
                errors = {"address": "That is not an email address, like you@example.com."}
                await ack(response_action="errors", errors=errors)
                return
            await office.errands.start("mail.sign_in", actor(body), interaction_key(body), given)
            await ack()

    async def open_form(self, body: Json) -> None:
        last = await self._services.notes.get(personal_note(actor(body), "form"))
        await self._office.open_form(body, cards.sign_in_form(last or {}, self._office.sign_in_buttons))

    async def complete(self, user: str, account: Account, key: str) -> None:
        """Store a sign-in that works, say so, and carry on. It is safe to repeat with the same key."""
        office = self._office
        earlier = await office.accounts.store.get(user)
        await office.accounts.store.put(user, account)
        if earlier:
            await office.accounts.transport.forget(earlier.login)
        await self._tell(user, key, f"✅ Signed in as *{escape(account.address)}*.")
        first_look: tuple[str, Json] = ("mail.list", {})
        if self._services.model:
            first_look = ("mail.turn", {"text": CHECK_INBOX})
        await office.errands.carry_on(user, key, first_look)

    async def _try(self, errand: Errand) -> None:
        notes, given = self._services.notes, errand.data
        refuse = partial(self._office.errands.say, errand, sign_in=True)
        failures_key = f"mail failures:{errand.user}"  # Not a personal note: logging out must not reset it.
        async with self._services.locks.hold(f"mail sign-in:{errand.user}"):
            failures, not_before = await notes.get(failures_key) or (0, 0)
            if (wait := math.ceil(not_before - time.time())) > 0:
                return await refuse(notice(f"Too many failed attempts. Wait {wait} seconds, and try again."))
            form = {name: given[name] for name in ("address", "imap", "smtp")}
            await notes.put(personal_note(errand.user, "form"), form, seconds=None)
            try:
                login = await self._office.accounts.transport.sign_in(
                    given["address"], SecretStr(given["password"]), imap=given["imap"], smtp=given["smtp"]
                )
            except MailError as error:
                later = time.time() + _wait_after(failures + 1)
                await notes.put(failures_key, [failures + 1, later], seconds=_REMEMBER_FAILURES_SECONDS)
                return await refuse(_failure(error, given["address"], given["password"]))
            await notes.drop(failures_key)
            return await self.complete(errand.user, Account.of(login), errand.key)

    async def _revoked(self, errand: Errand) -> None:
        await self._office.errands.say(errand, notice(errand.data["reason"]), sign_in=True)
        await self._office.approvals.settle_all(errand.user)

    async def _log_out(self, user: str, key: str) -> None:
        office = self._office
        async with self._services.locks.hold(f"mail sign-in:{user}"):
            account = await office.accounts.store.get(user)
            await office.accounts.store.erase(user)
            if account:
                await office.accounts.transport.forget(account.login)
            await office.approvals.settle_all(user)
            await office.drafts.erase(user)
            await office.conversations.erase_all_of(user)
            await self._tell(user, key, _LOGGED_OUT)

    async def _tell(self, user: str, key: str, text: str) -> None:
        dm = await self._services.directory.dm(user)
        await self._services.poster.show(f"mail.account:{user}:{key}", dm, Message(text))


def _wait_after(failures: int) -> float:
    if failures < _FREE_FAILURES:
        return 0
    return float(min(_FIRST_WAIT_SECONDS * 2 ** min(failures - _FREE_FAILURES, 10), _LONGEST_WAIT_SECONDS))


def _failure(error: MailError, address: str, password: str) -> Message:
    # A server's name is in the message, and may be the password, pasted into the wrong field.
    text = (
        f"❌ Sign-in failed. {escape(str(error).replace(password, '…') if len(password) > 7 else str(error))}"
    )
    provider = providers.for_address(address)
    if isinstance(error, LoginRejected) and provider and provider.password_url:
        text += f" {provider.name} issues an {provider.password_name} {link(provider.password_url, 'here')}."
    return Message(text)
