"""One logged-in IMAP connection. Everything here blocks, and runs on the pool's threads."""

import imaplib
import logging
import re
import socket
import time
from contextlib import suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import LoginError
from imapclient.response_parser import parse_fetch_response

from agent.mail.transport import providers
from agent.mail.transport.errors import (
    BadServer,
    LoginRejected,
    MailError,
    MailNotFound,
    MailTooLarge,
    MailUnavailable,
)
from agent.mail.transport.network import Network, no_tls
from schemas.mail import Login, MailRef

# At debug level IMAPClient logs what it sends.
logging.getLogger("imapclient").setLevel(logging.WARNING)

MAX_BYTES_PER_TASK = 100 * 2**20
_TEMPORARY = re.compile(
    r"\[(UNAVAILABLE|LIMIT|INUSE|SERVERBUG|THROTTLED|OVERQUOTA)\]|too many|try again|temporar|not connected",
    re.IGNORECASE,
)


class _Wire(imaplib.IMAP4):
    """imaplib on a socket that is already open, reading no more than a budget."""

    def __init__(self, host: str, sock: socket.socket) -> None:
        self._connected = sock
        self.budget = MAX_BYTES_PER_TASK
        super().__init__(host)

    def _create_socket(self, timeout: float | None = None) -> socket.socket:
        return self._connected

    def _spend(self, size: int) -> None:
        self.budget -= size
        if self.budget < 0:
            raise MailTooLarge(f"The mail server's answer is over {MAX_BYTES_PER_TASK // 2**20} MB.")

    def read(self, size: int) -> bytes:
        self._spend(size)
        return super().read(size)

    def readline(self) -> bytes:
        line = super().readline()
        self._spend(len(line))
        return line


class _Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, wire: _Wire) -> None:
        self._wire = wire
        super().__init__(wire.host, ssl=False)
        self.normalise_times = False
        wire.debug = 0

    def _create_IMAP4(self) -> _Wire:
        return self._wire

    def _set_read_timeout(self) -> None:
        """The socket came with its time-out."""


class Connection:
    def __init__(self, login: Login) -> None:
        self.login = login
        self.opened = time.monotonic()
        self.folder = ""
        self.uidvalidity = 0
        self.count = 0
        self._handle: socket.socket | None = None
        self._closed = False

    @property
    def is_open(self) -> bool:
        return self._handle is not None

    def open(self, network: Network) -> None:
        server = self.login.imap
        sock = network.connect(server, "imap")
        # TLS takes the socket over; a duplicate lets another thread cut the connection at any stage.
        self._handle = sock.dup()
        if self._closed:
            self.close()
        if server.tls == "implicit":
            sock = network.tls.wrap_socket(sock, server_hostname=server.host)
        self._wire = _Wire(server.host, sock)
        self.client: Any = _Client(self._wire)
        if server.tls == "starttls":
            if self._wire.state != "NONAUTH" or not self.client.has_capability("STARTTLS"):
                raise no_tls(server, "imap")
            self.client.starttls(network.tls)
        self._log_in()
        # 163 and 126 open no folder for a client that has not named itself.
        if self.client.has_capability("ID"):
            with suppress(imaplib.IMAP4.error):
                self.client.id_({"name": "Gatepost"})

    def _log_in(self) -> None:
        user, secret = providers.imap_user(self.login), self.login.secret.get_secret_value()
        try:
            if self.login.method == "oauth":
                # A second challenge carries the error, and wants an empty answer.
                answers = iter([f"user={user}\x01auth=Bearer {secret}\x01\x01"])
                self.client.sasl_login("XOAUTH2", lambda _challenge: next(answers, ""))
            elif secret.isascii() and secret.isprintable() and re.fullmatch(r"[\w.@+'-]+", user, re.ASCII):
                self.client.login(user, secret)
            else:
                self.client.plain_login(user, secret)
        except LoginError as error:
            if isinstance(error.__context__, imaplib.IMAP4.abort):
                raise ConnectionError from None
            raise self._refusal(str(error)) from None

    def _refusal(self, answer: str) -> MailError:
        # The server's words are left out, as some repeat what they were sent.
        name = f"The IMAP server {self.login.imap}"
        if "[AUTHENTICATIONFAILED]" not in answer and _TEMPORARY.search(answer):
            return MailUnavailable(f"{name} cannot log anyone in just now. Try again later.")
        if self.client.has_capability("LOGINDISABLED") and self.login.method == "password":
            return BadServer(f"{name} takes no passwords.")
        return rejected(self.login, name)

    def begin(self) -> None:
        self._wire.budget = MAX_BYTES_PER_TASK
        self._wire.untagged_responses.clear()

    def select(self, folder: str, *, writable: bool = False) -> None:
        try:
            status = self.client.select_folder(folder, readonly=not writable)
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            if _TEMPORARY.search(str(error)):
                raise
            raise MailNotFound(f"The folder “{folder}” cannot be opened.") from None
        self.folder, self.uidvalidity, self.count = folder, status[b"UIDVALIDITY"], status[b"EXISTS"]

    def select_for(self, ref: MailRef, *, writable: bool = False) -> None:
        self.select(ref.folder, writable=writable)
        if self.uidvalidity != ref.uidvalidity:
            raise gone()

    def ref(self, uid: int) -> MailRef:
        return MailRef(folder=self.folder, uidvalidity=self.uidvalidity, uid=uid)

    def uid_at(self, position: int) -> int:
        answers = parse_fetch_response(self._wire.fetch(str(position), "(UID)")[1], uid_is_key=False)
        return int(answers.get(position, {}).get(b"UID", 1))

    def placed(self, code: str, folder: str) -> MailRef | None:
        """Where the last APPEND, COPY or MOVE put its mail, if the server said (RFC 4315)."""
        answer = self._wire.response(code)[1][-1]
        numbers = answer.split() if isinstance(answer, bytes) else []
        if len(numbers) < 2 or not numbers[-1].isdigit():
            return None
        return MailRef(folder=folder, uidvalidity=int(numbers[0]), uid=int(numbers[-1]))

    def close(self) -> None:
        """Never blocks, and wakes a thread that is waiting for this server."""
        self._closed = True
        if handle := self._handle:
            with handle, suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)


def rejected(login: Login, server_name: str) -> LoginRejected:
    if login.method == "oauth":
        return LoginRejected(f"{server_name} rejected the sign-in for {login.address}.")
    return LoginRejected(f"{server_name} rejected the login: the address or password is wrong.")


def gone() -> MailNotFound:
    return MailNotFound("That mail is no longer there. It may have been moved or deleted.")
