"""A person's mailbox, and their morning digest. These are stored formats."""

import datetime as dt
from typing import Self

from pydantic import BaseModel, ConfigDict

from schemas.mail import Cursor, Login, MailRef, MailSummary, OAuthProvider, OAuthTokens, Secret, Server


class Private(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Grant(Private):
    """What renews an OAuth access token."""

    provider: OAuthProvider
    refresh_token: Secret
    expires_at: dt.datetime


class Account(Private):
    address: str
    imap: Server
    smtp: Server
    secret: Secret
    """An app password or, with a grant, an access token."""
    grant: Grant | None = None

    @classmethod
    def of(cls, login: Login) -> Self:
        return cls(address=login.address, imap=login.imap, smtp=login.smtp, secret=login.secret)

    def with_tokens(self, provider: OAuthProvider, tokens: OAuthTokens) -> Self:
        grant = Grant(provider=provider, refresh_token=tokens.refresh_token, expires_at=tokens.expires_at)
        return self.model_copy(update={"secret": tokens.access_token, "grant": grant})

    @property
    def login(self) -> Login:
        return Login(
            address=self.address,
            imap=self.imap,
            smtp=self.smtp,
            secret=self.secret,
            method="oauth" if self.grant else "password",
        )


class DigestPlan(Private):
    at: dt.time
    due_at: int
    last_day: dt.date | None = None
    """The person's own date when the last digest went out."""
    address: str
    cursor: Cursor


class DigestItem(Private):
    mail: MailSummary
    preview: str
    needs_reply: bool
    archived: MailRef | None = None


class Digest(Private):
    items: list[DigestItem]
    newsletters: int
    automatic: int
    unlisted: int
    cursor: Cursor
