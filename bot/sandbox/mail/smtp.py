"""aiosmtpd, keeping what it accepts, with the faults that real servers have."""

import asyncio
import base64
import email
import email.policy
import logging
import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import EmailMessage

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

from bot.sandbox.mail.loop import ServerLoop
from bot.sandbox.mail.users import Users

# aiosmtpd logs each command, and at debug level each line of a mail.
logging.getLogger("mail.log").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Received:
    sender: str
    recipients: list[str]
    raw: bytes

    @property
    def message(self) -> EmailMessage:
        return email.message_from_bytes(self.raw, policy=email.policy.default)


@dataclass
class Faults:
    refuse: set[str] = field(default_factory=set)
    # Each of these, such as "451 4.3.0 Try later", is answered in place of success.
    login_reply: str | None = None
    sender_reply: str | None = None
    data_reply: str | None = None
    drop_before_body: bool = False
    # The mail is taken, but the client never hears so.
    drop_after_body: bool = False
    drop_at_quit: bool = False
    # Runs on a thread once the mail is taken, before the client is told. It may block.
    on_accept: Callable[[Received], object] | None = None
    saves_to_sent: bool = False
    saves_after_seconds: float = 0


class SmtpServer:
    def __init__(self, users: Users, faults: Faults, on_mail: Callable[[str, Received], None]) -> None:
        self._users = users
        self._faults = faults
        self._on_mail = on_mail

    def start(self, loop: ServerLoop, context: ssl.SSLContext) -> tuple[int, int]:
        """Gives the ports for implicit TLS and for STARTTLS."""

        def session(starttls: bool) -> SMTP:
            return SMTP(
                self,
                hostname="localhost",
                tls_context=context if starttls else None,
                require_starttls=starttls,
                auth_require_tls=starttls,
                authenticator=self._authenticate,
                enable_SMTPUTF8=True,
                data_size_limit=40 * 2**20,
                loop=loop.loop,
            )

        implicit = loop.listen(loop.loop.create_server(lambda: session(False), "127.0.0.1", 0, ssl=context))
        return implicit, loop.listen(loop.loop.create_server(lambda: session(True), "127.0.0.1", 0))

    def _verdict(self, address: str, accepted: bool) -> AuthResult:
        reply = self._faults.login_reply
        return AuthResult(success=accepted and not reply, handled=False, message=reply, auth_data=address)

    def _authenticate(
        self, _server: SMTP, _session: Session, _envelope: Envelope, _how: str, data: LoginPassword
    ) -> AuthResult:
        address = data.login.decode()
        return self._verdict(address, self._users.accepts_password(address, data.password.decode()))

    async def auth_XOAUTH2(self, server: SMTP, args: list[str]) -> AuthResult:
        sent = re.fullmatch(r"user=(.*)\x01auth=Bearer (.*)\x01\x01", base64.b64decode(args[-1]).decode())
        if sent and self._users.accepts_token(sent[1], sent[2]):
            return self._verdict(sent[1], True)
        await server.challenge_auth('{"status":"401"}')
        return self._verdict("", False)

    async def handle_MAIL(
        self, _server: SMTP, session: Session, envelope: Envelope, address: str, _options: list[str]
    ) -> str:
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        if self._faults.sender_reply:
            return self._faults.sender_reply
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(
        self, server: SMTP, _session: Session, envelope: Envelope, address: str, _options: list[str]
    ) -> str:
        if self._faults.drop_before_body:
            _hang_up(server)
        if address in self._faults.refuse:
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        if self._faults.data_reply:
            return self._faults.data_reply
        received = Received(
            envelope.mail_from or "", list(envelope.rcpt_tos), envelope.original_content or b""
        )
        await asyncio.to_thread(self._on_mail, str(session.auth_data), received)
        if self._faults.drop_after_body:
            _hang_up(server)
        return "250 OK"

    async def handle_QUIT(self, server: SMTP, _session: Session, _envelope: Envelope) -> str:
        if self._faults.drop_at_quit:
            _hang_up(server)
        return "221 Bye"


def _hang_up(server: SMTP) -> None:
    if isinstance(server.transport, asyncio.WriteTransport):
        server.transport.abort()
