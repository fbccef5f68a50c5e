"""The one way to a person's mailbox: it checks sign-in, renews tokens, and notices a revoked secret."""

import datetime as dt
from collections.abc import Awaitable, Callable
from typing import TypeVar

from agent.mail.transport import Mailbox, MailTransport
from agent.mail.transport.errors import BadServer, LoginRejected, MailError
from agent.mail.transport.oauth import OAuthClient
from agent.store.accounts import AccountStore
from agent.store.locks import Locks
from schemas.account import Account
from schemas.mail import OAuthProvider, OAuthTokens

T = TypeVar("T")
_RENEW_AHEAD = dt.timedelta(minutes=2)


class SignedOut(MailError):
    def __init__(
        self, message: str = "You are not signed in to a mailbox.", *, revoked: bool = False
    ) -> None:
        super().__init__(message)
        self.revoked = revoked


class Accounts:
    def __init__(
        self,
        store: AccountStore,
        transport: MailTransport,
        locks: Locks,
        on_revoked: Callable[[str, str], Awaitable[None]],
    ) -> None:
        """`on_revoked` is given the person and the reason."""
        self.store, self.transport = store, transport
        self.oauth_clients: dict[OAuthProvider, OAuthClient] = {}
        self._locks, self._on_revoked = locks, on_revoked

    async def require(self, user: str) -> Account:
        if account := await self.store.get(user):
            return account
        raise SignedOut

    async def use(self, user: str, task: Callable[[Mailbox], Awaitable[T]]) -> T:
        """Run the task in this person's mailbox. If a token is refused, it runs again with a new one."""
        account = await self.require(user)
        try:
            if account.grant and account.grant.expires_at < dt.datetime.now(dt.UTC) + _RENEW_AHEAD:
                account = await self._renewed(user, account)
            elif account.grant:
                try:
                    return await task(self.transport.mailbox(account.login))
                except LoginRejected:
                    account = await self._renewed(user, account)
            return await task(self.transport.mailbox(account.login))
        except LoginRejected as rejection:
            reason = f"You have been signed out. {rejection}"
            if await self.store.swap(user, account, None):
                await self.transport.forget(account.login)
                await self._on_revoked(user, reason)
            raise SignedOut(reason, revoked=True) from None

    async def _renewed(self, user: str, stale: Account) -> Account:
        # A refresh token may work only once, so replicas take turns, and the later finds the work done.
        async with self._locks.hold(f"mail tokens:{user}"):
            account = await self.require(user)
            if account != stale or not (grant := account.grant):
                return account
            if not (client := self.oauth_clients.get(grant.provider)):
                raise BadServer(f"Sign-in with {grant.provider.title()} is no longer set up. Ask an admin.")
            old = OAuthTokens(
                access_token=account.secret, refresh_token=grant.refresh_token, expires_at=grant.expires_at
            )
            renewed = account.with_tokens(grant.provider, await client.refresh(old))
            return renewed if await self.store.swap(user, account, renewed) else await self.require(user)
