"""Sign-in with Google or Microsoft: authorization code with PKCE, and refreshing what it gave."""

import datetime as dt
import secrets
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx2
from authlib.common.encoding import json_loads, urlsafe_b64decode
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from pydantic import SecretStr

from agent.mail.transport.errors import BadServer, ConsentRevoked, LoginRejected, MailError, MailUnavailable
from schemas.mail import OAuthProvider, OAuthTokens
from schemas.mail_text import bare_address

_MAIL_SCOPES = {
    "google": ["https://mail.google.com/"],
    "microsoft": ["https://outlook.office.com/IMAP.AccessAsUser.All", "https://outlook.office.com/SMTP.Send"],
}
_OTHER_SCOPES = {"google": ["openid", "email"], "microsoft": ["openid", "email", "profile", "offline_access"]}
# Google gives a refresh token only when it shows the consent screen.
_PROMPTS = {
    "google": {"access_type": "offline", "prompt": "consent"},
    "microsoft": {"prompt": "select_account"},
}
_SIGN_IN_AGAIN = {"invalid_grant", "interaction_required", "consent_required", "login_required"}
_ADMIN_MUST_FIX = {"invalid_client", "unauthorized_client", "invalid_scope", "redirect_uri_mismatch"}
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class OAuthClient:
    provider: OAuthProvider
    client_id: str
    client_secret: SecretStr
    authorize_url: str
    token_url: str
    redirect_uri: str

    @property
    def name(self) -> str:
        return self.provider.title()

    def authorization(self, state: str) -> tuple[str, str]:
        """The page to send the person to, and the PKCE verifier to keep for `exchange`."""
        verifier = secrets.token_urlsafe(64)
        url = prepare_grant_uri(
            self.authorize_url,
            self.client_id,
            "code",
            self.redirect_uri,
            _OTHER_SCOPES[self.provider] + _MAIL_SCOPES[self.provider],
            state,
            code_challenge=create_s256_code_challenge(verifier),
            code_challenge_method="S256",
            **_PROMPTS[self.provider],
        )
        return url, verifier

    def declined(self, error: str) -> MailError:
        """Why the browser came back without a code. Anyone can write `error`, so it is not repeated."""
        if error in _ADMIN_MUST_FIX:
            return self._misconfigured(error)
        if error in ("access_denied", "consent_required", "admin_policy_enforced"):
            return LoginRejected(
                f"Access was not allowed. If {self.name} asked for an admin's approval, ask yours for it."
            )
        return MailUnavailable(f"{self.name} did not finish the sign-in.")

    def _misconfigured(self, error: str) -> BadServer:
        settings = f"GATEPOST_{self.provider.upper()}_CLIENT_ID and _SECRET"
        return BadServer(f"{self.name} refused Gatepost ({error}). An admin should check {settings}.")

    async def exchange(self, code: str, verifier: str) -> tuple[str, OAuthTokens]:
        """The address that signed in, and its tokens."""
        spent = LoginRejected(f"{self.name} refused this sign-in: it has expired or was used already.")
        async with self._session(spent) as session:
            answer = await session.fetch_token(
                self.token_url, grant_type="authorization_code", code=code, code_verifier=verifier
            )
            # People can untick a permission. Microsoft may name a scope without its prefix.
            granted = str(answer.get("scope") or "").lower()
            needed = [
                scope.lower().removeprefix("https://outlook.office.com/")
                for scope in _MAIL_SCOPES[self.provider]
            ]
            if granted and not all(scope in granted for scope in needed):
                raise LoginRejected("Access to mail was not granted. Sign in again, and allow it.")
            if not answer.get("refresh_token"):
                raise BadServer(f"{self.name} gave no refresh token, so the sign-in would not last.")
            return self._address(answer), _tokens(answer)

    async def refresh(self, tokens: OAuthTokens) -> OAuthTokens:
        """Store the result, and refresh one account at a time: the old refresh token may now be void."""
        revoked = ConsentRevoked(
            f"{self.name} no longer gives Gatepost access to this mailbox. Sign in again."
        )
        async with self._session(revoked) as session:
            return _tokens(
                await session.refresh_token(self.token_url, tokens.refresh_token.get_secret_value())
            )

    @asynccontextmanager
    async def _session(self, refused: MailError) -> AsyncIterator[Any]:
        unavailable = MailUnavailable(
            f"{self.name}'s sign-in service gave no usable answer. Try again later."
        )
        try:
            async with AsyncOAuth2Client(
                self.client_id,
                self.client_secret.get_secret_value(),
                token_endpoint_auth_method="client_secret_post",
                redirect_uri=self.redirect_uri,
                timeout=_TIMEOUT_SECONDS,
                verify=_tls_context(),
            ) as session:
                yield session
        except AuthlibBaseError as error:
            if error.error in _SIGN_IN_AGAIN:
                raise refused from None
            if error.error in _ADMIN_MUST_FIX:
                raise self._misconfigured(error.error) from None
            raise unavailable from None
        except (httpx2.HTTPError, KeyError, TypeError, ValueError, OverflowError):
            raise unavailable from None

    def _address(self, answer: dict[str, Any]) -> str:
        # The token came straight from the provider, so its signature need not be checked (OpenID Connect
        # Core, 3.1.3.7). What proves that the mailbox is this person's is the IMAP login that follows.
        try:
            claims = json_loads(urlsafe_b64decode(answer["id_token"].split(".")[1].encode()))
            return bare_address(claims.get("email") or claims["preferred_username"])
        except (AttributeError, LookupError, ValueError):
            raise BadServer(f"{self.name} did not say which address signed in.") from None


@cache
def _tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def _tokens(answer: dict[str, Any]) -> OAuthTokens:
    return OAuthTokens(
        access_token=answer["access_token"],
        refresh_token=answer["refresh_token"],
        expires_at=dt.datetime.now(dt.UTC) + dt.timedelta(seconds=int(answer.get("expires_in", 3600))),
    )
