"""Connecting a mailbox by OAuth: a link out to the provider, and a code back to Slack.

A link can be forwarded, so consent alone attaches nothing. The browser that consented is shown a code,
and only the person who asked for the link can redeem it.
"""

import hashlib
import secrets
import time
from dataclasses import dataclass

from pydantic import JsonValue

from agent.errors import GatepostError
from agent.mail.transport import MailTransport
from agent.mail.transport.errors import MailError
from agent.mail.transport.oauth import OAuthClient
from agent.store.accounts import personal_note
from agent.store.notes import Notes
from schemas.account import Account
from schemas.mail import OAuthProvider
from schemas.settings import Settings

CALLBACK_PATH = "/oauth/callback"
MINUTES = 10
# The job that attaches a redeemed sign-in may have to wait for a restart.
_KEEP_SECONDS = 3600
# No two look alike. Eight of them are 38 bits, far more than a Slack form lets anyone try in ten minutes.
_CODE_CHARACTERS = "ACDEFGHJKLMNPQRTUVWXY34679"
_CODE_LENGTH = 8
_PROVIDERS: tuple[OAuthProvider, ...] = ("google", "microsoft")


def configured_clients(settings: Settings) -> dict[OAuthProvider, OAuthClient]:
    clients = {}
    for provider in _PROVIDERS:
        client_id, secret, authorize_url, token_url = (
            getattr(settings, f"{provider}_{name}")
            for name in ("client_id", "client_secret", "authorize_url", "token_url")
        )
        if not client_id and not secret:
            continue
        if not (client_id and secret and settings.public_url):
            prefix = f"GATEPOST_{provider.upper()}_CLIENT"
            raise GatepostError(
                f"Sign-in with {provider.title()} needs all of {prefix}_ID, {prefix}_SECRET "
                "and GATEPOST_PUBLIC_URL."
            )
        callback = settings.public_url.rstrip("/") + CALLBACK_PATH
        clients[provider] = OAuthClient(provider, client_id, secret, authorize_url, token_url, callback)
    return clients


@dataclass(frozen=True)
class Consent:
    user: str
    """Who asked for the link: not necessarily who followed it."""
    address: str
    code: str


class OAuthSignIns:
    def __init__(self, settings: Settings, notes: Notes, transport: MailTransport) -> None:
        self.clients = configured_clients(settings)
        self._settings, self._notes, self._transport = settings, notes, transport

    async def link(self, user: str, provider: OAuthProvider) -> str:
        state = secrets.token_urlsafe(32)
        url, verifier = self.clients[provider].authorization(state)
        await self._notes.put(_link_note(state), [user, provider, verifier], seconds=MINUTES * 60)
        return url

    async def returned(self, state: str, authorization_code: str, error: str) -> Consent:
        """Spend the link, and try the mailbox that the provider sent the browser back with."""
        asked = await self._notes.get(_link_note(state))
        if not asked or not await self._notes.drop(_link_note(state)) or asked[1] not in self.clients:
            raise MailError(f"This link was used already, or is over {MINUTES} minutes old.")
        user, provider, verifier = asked
        client = self.clients[provider]
        if not authorization_code:
            raise client.declined(error)
        address, tokens = await client.exchange(authorization_code, verifier)
        imap, smtp = (getattr(self._settings, f"{provider}_{name}") for name in ("imap", "smtp"))
        login = await self._transport.sign_in(
            address, tokens.access_token, imap=imap, smtp=smtp, method="oauth"
        )
        account = Account.of(login).with_tokens(provider, tokens)
        code = "".join(secrets.choice(_CODE_CHARACTERS) for _ in range(_CODE_LENGTH))
        waiting: JsonValue = {"account": account.model_dump(mode="json"), "until": time.time() + MINUTES * 60}
        await self._notes.put(_ticket_note(user, _ticket(code)), waiting, seconds=_KEEP_SECONDS)
        return Consent(user, address, f"{code[:4]}-{code[4:]}")

    async def redeem(self, user: str, code: str) -> str | None:
        """A ticket for `waiting`, if the code is fresh and came from this person's own link."""
        ticket = _ticket(code)
        waiting = await self._notes.get(_ticket_note(user, ticket))
        return ticket if waiting and time.time() < waiting["until"] else None

    async def waiting(self, user: str, ticket: str) -> Account | None:
        waiting = await self._notes.get(_ticket_note(user, ticket))
        return Account.model_validate(waiting["account"]) if waiting else None

    async def close(self, user: str, ticket: str) -> None:
        await self._notes.drop(_ticket_note(user, ticket))


# The keys of notes and the arguments of jobs are stored in clear, so they hold only digests.
def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


def _link_note(state: str) -> str:
    return f"oauth link:{_digest(state)}"


def _ticket(code: str) -> str:
    return _digest("".join(filter(str.isalnum, code.upper())))


def _ticket_note(user: str, ticket: str) -> str:
    return personal_note(user, f"oauth:{ticket}")
