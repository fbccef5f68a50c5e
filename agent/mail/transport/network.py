"""Reaching a server that a person named, without letting them reach the private network."""

import socket
import ssl
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import idna

from agent.mail.transport.errors import BadServer, HandshakeFailed, MailError, MailUnavailable
from schemas.mail import Server

Protocol = Literal["imap", "smtp"]
Resolver = Callable[[str], list[str]]

_DEFAULT_PORTS = {"imap": 993, "smtp": 465}
_STARTTLS_PORTS = {25, 143, 587}
_CONNECT_SECONDS = 8.0
_MAX_ADDRESSES_TRIED = 4
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python counts these as global: protocol assignments, and Azure's address for the host machine.
_NOT_PUBLIC = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def parse_server(text: str, protocol: Protocol) -> Server:
    """Read `host`, `host:port` or `[::1]:port`. A scheme in front is ignored."""
    try:
        url = urlsplit("//" + text.strip().split("://", 1)[-1].replace("：", ":").removesuffix("/"))
        if not url.hostname or "@" in url.netloc or url.path or url.query or url.fragment:
            raise ValueError
        port = _DEFAULT_PORTS[protocol] if url.port is None else url.port
        tls: Literal["implicit", "starttls"] = "starttls" if port in _STARTTLS_PORTS else "implicit"
        return Server(host=_canonical(url.hostname), port=port, tls=tls)
    except ValueError:
        # The text is not repeated: it may be a password typed into the wrong field.
        example = f"{protocol}.example.com:{_DEFAULT_PORTS[protocol]}"
        raise BadServer(f"Give the {protocol.upper()} server as host:port, like {example}.") from None


def _canonical(host: str) -> str:
    try:
        return str(ip_address(host))
    except ValueError:
        return idna.encode(host.removesuffix("."), uts46=True).decode()


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in n for n in _NOT_PUBLIC)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if inner := address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address in _GLOBAL_UNICAST and address.is_global


def system_resolver(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class Network:
    """`allowed_hosts` holds names, addresses or networks that may be private."""

    def __init__(
        self, allowed_hosts: Iterable[str], ca_file: Path | None, timeout: float, resolve: Resolver
    ) -> None:
        self.timeout = timeout
        self._resolve = resolve
        self._allowed_names = {host.strip().lower().removesuffix(".") for host in allowed_hosts}
        self._allowed_networks = []
        for name in self._allowed_names:
            with suppress(ValueError):
                self._allowed_networks.append(ip_network(name, strict=False))
        # Built once: loading the system's certificates takes longer than sending a mail.
        self.tls = ssl.create_default_context()
        if ca_file:
            self.tls.load_verify_locations(ca_file)

    def permitted_addresses(self, server: Server, protocol: Protocol) -> list[str]:
        addresses = self._resolve(server.host)
        if self._allowed_names & {server.host, str(server)}:
            return addresses
        if permitted := [address for address in addresses if self._permits(ip_address(address))]:
            return permitted
        raise BadServer(f"{server.host} is a private address. An admin can allow it in GATEPOST_MAIL_HOSTS.")

    def _permits(self, address: IPv4Address | IPv6Address) -> bool:
        return is_public(address) or any(address in network for network in self._allowed_networks)

    def connect(self, server: Server, protocol: Protocol) -> socket.socket:
        """Connect to an address that was checked: a second look-up could give another answer."""
        failure: OSError = socket.gaierror()
        for address in self.permitted_addresses(server, protocol)[:_MAX_ADDRESSES_TRIED]:
            try:
                sock = socket.create_connection((address, server.port), min(self.timeout, _CONNECT_SECONDS))
            except OSError as error:
                failure = error
                continue
            sock.settimeout(self.timeout)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return sock
        raise failure


def explain(error: BaseException, server: Server, protocol: Protocol) -> MailError:
    """Name the cause of a failed connection, which libraries wrap in errors of their own."""
    name = f"The {protocol.upper()} server {server}"
    cause: BaseException | None = error
    while cause:
        match cause:
            case ssl.SSLCertVerificationError():
                why = cause.verify_message.rstrip(".")
                return BadServer(f"{name} has a certificate that cannot be trusted: {why}.")
            case ssl.SSLError():
                return HandshakeFailed(f"{name} did not keep up a TLS connection.")
            case socket.gaierror():
                return MailUnavailable(f"{name} was not found: its host name is unknown.")
            case ConnectionRefusedError():
                return MailUnavailable(f"{name} refused the connection.")
            case TimeoutError():
                return MailUnavailable(f"{name} timed out.")
        cause = cause.__cause__ or cause.__context__
    return MailUnavailable(f"{name} could not be reached, or dropped the connection.")


def no_tls(server: Server, protocol: Protocol) -> BadServer:
    return BadServer(
        f"The {protocol.upper()} server {server} offers no TLS, and Gatepost never uses plain text."
    )
