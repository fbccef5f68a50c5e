"""The two servers together, and the means to fill and inspect their mailboxes."""

import datetime as dt
import secrets
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any, Self

import trustme
from imapclient import IMAPClient
from pydantic import SecretStr

from bot.sandbox.mail.demo_inbox import demo_mails
from bot.sandbox.mail.imap import ImapServer, Pymap, server_context
from bot.sandbox.mail.loop import ServerLoop
from bot.sandbox.mail.smtp import Faults, Received, SmtpServer
from bot.sandbox.mail.users import Users
from schemas.mail import Login, Server

HOST = "127.0.0.1"


class MailSandbox:
    """Use it in a `with` block. Its methods block, briefly; the servers run on a thread of their own."""

    def __init__(self, directory: Path, imap_server: ImapServer | None = None) -> None:
        self.ca_file = directory / "mail-ca.pem"
        self.hosts = [HOST, "localhost"]
        self.users = Users()
        self.faults = Faults()
        self.received: list[Received] = []
        self.imap_server = imap_server or Pymap()
        self._timers: list[threading.Timer] = []

    def __enter__(self) -> Self:
        authority, certificate = trustme.CA(), self.ca_file.with_name("mail-server.pem")
        self.ca_file.parent.mkdir(parents=True, exist_ok=True)
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(*self.hosts).private_key_and_cert_chain_pem.write_to_path(certificate)
        self._client_context = ssl.create_default_context(cafile=self.ca_file)
        self._loop = ServerLoop()
        imap = self.imap_server.start(self._loop, self.users, certificate)
        smtp = SmtpServer(self.users, self.faults, self._accept).start(
            self._loop, server_context(certificate)
        )
        self._ports = imap[0], smtp[0]
        self.imap, self.imap_starttls, self.smtp, self.smtp_starttls = (
            f"{HOST}:{port}" for port in imap + smtp
        )
        return self

    def __exit__(self, *_: object) -> None:
        for timer in self._timers:
            timer.cancel()
            timer.join()
        self.imap_server.stop()
        self._loop.stop()

    def env(self) -> dict[str, str]:
        return {"GATEPOST_MAIL_HOSTS": ",".join(self.hosts), "GATEPOST_MAIL_CA_FILE": str(self.ca_file)}

    def add_user(self, address: str, password: str, folders: tuple[str, ...] = ("Sent", "Archive")) -> Login:
        """For an address that exists, this sets a new password."""
        self.users.passwords[address] = password
        self.imap_server.password_changed(address)
        with self.client(address) as client:
            for folder in folders:
                if not client.folder_exists(folder):
                    client.create_folder(folder)
        return self.login(address)

    def login(self, address: str) -> Login:
        imap, smtp = (Server(host=HOST, port=port) for port in self._ports)
        return Login(address=address, imap=imap, smtp=smtp, secret=SecretStr(self.users.passwords[address]))

    def revoke(self, address: str) -> None:
        """The password stops working, and open connections end."""
        self.add_user(address, secrets.token_hex(), folders=())
        self.imap_server.disconnect(address)

    @contextmanager
    def client(self, address: str) -> Iterator[Any]:
        """An IMAPClient in this mailbox, as the person's own mail program would be."""
        with IMAPClient(HOST, self._ports[0], ssl_context=self._client_context, timeout=60) as client:
            client.socket().setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
            client.normalise_times = False
            client.login(address, self.users.operator_password)
            yield client

    def deliver(
        self,
        address: str,
        *raws: bytes,
        folder: str = "INBOX",
        seen: bool = False,
        arrived: dt.datetime | None = None,
    ) -> None:
        with self.client(address) as client:
            if not client.folder_exists(folder):
                client.create_folder(folder)
            for raw in raws:
                client.append(folder, raw, [b"\\Seen"] if seen else [], arrived or dt.datetime.now(dt.UTC))

    def messages(self, address: str, folder: str = "INBOX", *, only_unread: bool = False) -> list[bytes]:
        with self.client(address) as client:
            client.select_folder(folder, readonly=True)
            found = client.fetch(client.search("UNSEEN" if only_unread else "ALL"), ["BODY.PEEK[]"])
            return [answer[b"BODY[]"] for _, answer in sorted(found.items())]

    def renumber(self, address: str, *, keep_times: bool = True, keep_order: bool = True) -> None:
        """Rebuild the inbox as a migration would: a new UIDVALIDITY, and new UIDs."""
        with self.client(address) as client:
            client.select_folder("INBOX")
            old = client.fetch(client.search("ALL"), ["BODY.PEEK[]", "INTERNALDATE", "FLAGS"])
            client.delete_messages(list(old))
            client.close_folder()
            for _, mail in sorted(old.items(), reverse=not keep_order):
                flags = [flag for flag in mail[b"FLAGS"] if flag != b"\\Recent"]
                arrived = mail[b"INTERNALDATE"] if keep_times else dt.datetime.now(dt.UTC)
                client.append("INBOX", mail[b"BODY[]"], flags, arrived)
        self.imap_server.disconnect(address)
        self.imap_server.change_uidvalidity(address)

    def fill_demo_inbox(self, address: str) -> None:
        for folder, date, raw in demo_mails(address):
            self.deliver(address, raw, folder=folder, seen=folder != "INBOX", arrived=date)

    def _accept(self, address: str, mail: Received) -> None:
        self.received.append(mail)
        if self.faults.saves_to_sent:
            delay = self.faults.saves_after_seconds
            timer = threading.Timer(
                delay, self.deliver, (address, mail.raw), {"folder": "Sent", "seen": True}
            )
            timer.start()
            self._timers.append(timer)
            if not delay:
                timer.join()
        if self.faults.on_accept:
            self.faults.on_accept(mail)
