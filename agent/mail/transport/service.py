"""The one object through which a process reaches mail servers."""

from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Literal

from pydantic import SecretStr

from agent.mail.transport import providers
from agent.mail.transport.errors import BadServer, HandshakeFailed, LoginRejected
from agent.mail.transport.mailbox import Mailbox
from agent.mail.transport.network import Network, Protocol, Resolver, parse_server, system_resolver
from agent.mail.transport.pool import Pool
from agent.mail.transport.sent_copies import SentCopies
from agent.mail.transport.smtp import Sender
from schemas.mail import Draft, Login, SendOutcome, Server
from schemas.mail_text import bare_address


class MailTransport:
    def __init__(
        self,
        allowed_hosts: Iterable[str] = (),
        ca_file: Path | None = None,
        *,
        timeout: float = 30,
        idle_seconds: float = 60,
        resolve: Resolver = system_resolver,
    ) -> None:
        network = Network(allowed_hosts, ca_file, timeout, resolve)
        self._pool = Pool(network, idle_seconds)
        self._sender = Sender(network)
        self._sent_copies = SentCopies(self._pool)

    async def sign_in(
        self,
        address: str,
        secret: SecretStr,
        *,
        imap: str = "",
        smtp: str = "",
        method: Literal["password", "oauth"] = "password",
    ) -> Login:
        """Log in to both servers, finding how each speaks TLS. A blank server is the provider's."""
        login = _proposed(address, secret, imap.strip(), smtp.strip(), method)
        # A kept connection proves nothing about a password now.
        self._pool.forget(login.address)
        login = await _with_working_tls(login, "imap", lambda tried: self.mailbox(tried).folders())
        try:
            return await _with_working_tls(login, "smtp", self._sender.check)
        finally:
            self._pool.forget(login.address)

    def mailbox(self, login: Login) -> Mailbox:
        return Mailbox(login, self._pool, self._sent_copies)

    async def send(self, login: Login, draft: Draft) -> SendOutcome:
        """One attempt, never repeated. A fault of the server or the network is an outcome, not an error."""
        return await self._sender.send(login, draft)

    async def forget(self, login: Login) -> None:
        await self._sent_copies.stop(login.address)
        self._pool.forget(login.address)

    async def aclose(self) -> None:
        await self._sent_copies.stop()
        self._pool.close()
        self._sender.close()


async def _with_working_tls(
    login: Login, protocol: Protocol, attempt: Callable[[Login], Awaitable[object]]
) -> Login:
    server: Server = getattr(login, protocol)
    try:
        await attempt(login)
    except HandshakeFailed:
        if server.tls == "starttls":
            raise
        login = login.model_copy(update={protocol: server.model_copy(update={"tls": "starttls"})})
    else:
        return login
    await attempt(login)
    return login


def _proposed(
    address: str, secret: SecretStr, imap: str, smtp: str, method: Literal["password", "oauth"]
) -> Login:
    try:
        address = bare_address(address)
    except ValueError:
        raise BadServer("That is not an email address, like you@example.com.") from None
    password = secret.get_secret_value().strip()
    if not password or any(char < " " for char in password):
        raise LoginRejected("The password is empty, or has a line break or a tab in it.")

    given = {
        "imap": parse_server(imap, "imap") if imap else None,
        "smtp": parse_server(smtp, "smtp") if smtp else None,
    }
    # A server of the person's own is never paired with a provider's that they did not name.
    named = next(filter(None, given.values()), None)
    provider = providers.for_host(named.host) if named else providers.for_address(address)
    if provider and provider.oauth_only and method == "password":
        raise BadServer(f"{provider.name} takes no passwords. Use Sign in with Microsoft.")
    # Microsoft has one sign-in and one IMAP server, but personal accounts send through another.
    by_address = providers.for_address(address)
    if by_address and by_address.oauth == "microsoft" and given["smtp"] == providers.MICROSOFT_365.smtp:
        given["smtp"] = by_address.smtp
    return Login(
        address=address,
        imap=given["imap"] or _default(provider, "imap"),
        smtp=given["smtp"] or _default(provider, "smtp"),
        secret=SecretStr(password),
        method=method,
    )


def _default(provider: providers.Provider | None, protocol: Protocol) -> Server:
    if not provider:
        raise BadServer(f"Gatepost does not know this provider. Enter its {protocol.upper()} server.")
    return provider.imap if protocol == "imap" else provider.smtp
