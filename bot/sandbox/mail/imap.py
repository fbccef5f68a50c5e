"""pymap, in memory, with the sandbox's users."""

import asyncio
import ssl
from argparse import Namespace
from pathlib import Path
from typing import Protocol

from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Identity, Login
from pymap.exceptions import InvalidAuth
from pymap.imap import IMAPServer
from pymap.user import UserMetadata
from pysasl import SASLAuth
from pysasl.creds.external import ExternalVerificationRequired
from pysasl.creds.server import ServerCredentials
from pysasl.identity import ClearIdentity

from bot.sandbox.mail.loop import ServerLoop
from bot.sandbox.mail.users import Users


class ImapServer(Protocol):
    """What the sandbox needs of an IMAP server, so that tests can bring another."""

    def start(self, loop: ServerLoop, users: Users, certificate: Path) -> tuple[int, int]:
        """Gives the ports for implicit TLS and for STARTTLS."""

    def password_changed(self, address: str) -> None: ...

    def connections(self, address: str) -> int: ...

    def disconnect(self, address: str) -> None: ...

    def change_uidvalidity(self, address: str) -> None: ...

    def stop(self) -> None: ...


def server_context(certificate: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


class _Config(Config):
    @property
    def tls_auth(self) -> SASLAuth:
        return SASLAuth.named([b"PLAIN", b"XOAUTH2"])

    @property
    def greeting(self) -> bytes:
        return b"Sandbox ready"


class _Login(Login):
    def __init__(self, config: Config, users: Users) -> None:
        super().__init__(config)
        self._users = users
        self.sessions: dict[asyncio.Task[object] | None, str] = {}

    async def authenticate(self, credentials: ServerCredentials) -> Identity:
        address = credentials.authcid or credentials.authzid
        if address not in self._users.passwords or not self._verify(address, credentials):
            raise InvalidAuth
        self.users_dict.setdefault(address, UserMetadata(self.config, address))
        self.sessions[asyncio.current_task()] = address
        return Identity(address, self, None, frozenset())

    def _verify(self, address: str, credentials: ServerCredentials) -> bool:
        passwords = (self._users.passwords[address], self._users.operator_password)
        try:
            return any(credentials.verify(ClearIdentity(address, password)) for password in passwords)
        except ExternalVerificationRequired as required:
            return self._users.accepts_token(address, required.token or "")


class Pymap:
    def start(self, loop: ServerLoop, users: Users, certificate: Path) -> tuple[int, int]:
        self._loop = loop
        context = server_context(certificate)
        self._config = _Config(
            Namespace(passlib_cfg=None, proxy_protocol=None),
            host=None,
            port=0,
            ssl_context=context,
            demo_data=False,
            demo_user="",
            demo_password="",
        )
        self._login = _Login(self._config, users)
        implicit = loop.listen(asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=context))
        return implicit, loop.listen(asyncio.start_server(self._serve, "127.0.0.1", 0))

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await IMAPServer(self._login, self._config)(reader, writer, SocketInfoLocal(writer))
        finally:
            self._login.sessions.pop(asyncio.current_task(), None)

    def connections(self, address: str) -> int:
        return list(self._login.sessions.values()).count(address)

    def password_changed(self, address: str) -> None:
        """Nothing to do: passwords are looked up at each login."""

    def disconnect(self, address: str) -> None:
        async def end_sessions() -> None:
            tasks = [task for task, owner in self._login.sessions.items() if task and owner == address]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        self._loop.run(end_sessions())

    def change_uidvalidity(self, address: str) -> None:
        inbox = self._loop.run(self._config.set_cache[address][0].get_mailbox("INBOX"))
        inbox._uid_validity += 1

    def stop(self) -> None:
        """Nothing to do: the servers end with their loop."""
