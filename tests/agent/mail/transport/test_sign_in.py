import asyncio
import logging
import socket
import traceback
from ipaddress import ip_address

import pytest
from pydantic import SecretStr

from agent.mail.transport import compose, providers
from agent.mail.transport.errors import BadServer, LoginRejected, MailError, MailUnavailable
from agent.mail.transport.network import is_public, parse_server
from schemas.mail import SearchQuery
from tests.support.imap_proxy import imap_proxy
from tests.support.mail_servers import ME, PASSWORD, raw_mail


@pytest.fixture
def sign_in(mail_server, login, make_transport):
    def attempt(password=PASSWORD, address=ME, imap=mail_server.imap, smtp=mail_server.smtp, **options):
        return make_transport(**options).sign_in(address, SecretStr(password), imap=imap, smtp=smtp)

    return attempt


def unknown_host(host):
    raise socket.gaierror(host)


def port_of(server):
    return server.rpartition(":")[2]


async def test_each_ports_tls_style_is_found(sign_in, mail_server, transport):
    implicit = await sign_in()
    upgraded = await sign_in(imap=mail_server.imap_starttls, smtp=mail_server.smtp_starttls)
    assert (implicit.imap.tls, implicit.smtp.tls) == ("implicit", "implicit")
    assert (upgraded.imap.tls, upgraded.smtp.tls) == ("starttls", "starttls")
    assert await transport.mailbox(upgraded).newest() == []
    assert (await transport.send(upgraded, compose.new(ME, to=["a@example.org"]))).status == "sent"


@pytest.mark.parametrize("password", ['sp ace "quo\\te" {5}', "pässwört密码"])
async def test_any_printable_password_works(sign_in, mail_server, password):
    mail_server.add_user("odd@example.com", password)
    assert (await sign_in(password, "odd@example.com")).secret.get_secret_value() == password


async def test_a_wrong_password_is_named_and_not_repeated(sign_in):
    wrong = "wrong-" + "canary"
    with pytest.raises(LoginRejected, match="password is wrong") as caught:
        await sign_in(wrong)
    assert wrong not in "".join(traceback.format_exception(caught.value))


async def test_a_password_cannot_carry_a_command(sign_in):
    with pytest.raises(LoginRejected, match="line break"):
        await sign_in("x\r\nA1 LOGOUT")


async def test_debug_logs_hold_no_secret_and_no_mail(sign_in, transport, deliver, caplog):
    deliver(raw_mail("subject-canary"))
    caplog.set_level(logging.DEBUG)
    await transport.mailbox(await sign_in()).search(SearchQuery(subject="subject-canary"))
    ours = [record.getMessage() for record in caplog.records if not record.name.startswith("pymap")]
    assert "canary" not in "".join(ours)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ("535 5.7.8 No", LoginRejected),
        ("454 4.7.0 Later", MailUnavailable),
        ("535 5.7.139 SmtpClientAuthentication is disabled for the Tenant", BadServer),
    ],
)
async def test_the_smtp_login_is_tried_too(sign_in, mail_server, reply, error):
    mail_server.faults.login_reply = reply
    with pytest.raises(error, match="SMTP"):
        await sign_in()


async def test_a_revoked_password_is_told_from_a_busy_server(box, mail_server, transport, login):
    await box.newest()
    async with imap_proxy(mail_server, login) as proxy:
        proxy.intercept = lambda line: b"NO [UNAVAILABLE] Backend down" if b" LOGIN " in line else None
        with pytest.raises(MailUnavailable):
            await transport.mailbox(proxy.login).newest()
    mail_server.revoke(ME)
    with pytest.raises(LoginRejected):
        await box.newest()


@pytest.mark.parametrize("style", ["", "_starttls"])
async def test_an_untrusted_certificate_is_refused(sign_in, mail_server, make_transport, style):
    servers = {name: getattr(mail_server, name + style) for name in ("imap", "smtp")}
    with pytest.raises(BadServer, match="certificate"):
        await sign_in(**servers, ca_file=None)
    outcome = await make_transport(ca_file=None).send(await sign_in(**servers), compose.new(ME, to=[ME]))
    assert outcome.status == "failed"
    assert "certificate" in outcome.reason


@pytest.mark.parametrize("protocol", ["imap", "smtp"])
async def test_a_certificate_for_another_host_is_refused(sign_in, mail_server, protocol):
    other = {protocol: f"other.test:{port_of(getattr(mail_server, protocol))}"}
    with pytest.raises(BadServer, match="certificate") as caught:
        await sign_in(**other, resolve=lambda host: ["127.0.0.1"])
    assert protocol.upper() in str(caught.value)


@pytest.mark.parametrize(
    ("protocol", "greeting", "answer"),
    [
        ("imap", b"* OK Hello\r\n", b"* CAPABILITY IMAP4rev1 AUTH=PLAIN\r\nTAG OK Done\r\n"),
        ("imap", b"* PREAUTH Hello\r\n", b"* CAPABILITY IMAP4rev1 STARTTLS\r\nTAG OK Done\r\n"),
        ("smtp", b"220 Hello\r\n", b"250-Hello\r\n250 AUTH PLAIN\r\n"),
    ],
)
async def test_a_server_without_tls_never_hears_the_password(sign_in, protocol, greeting, answer):
    heard = []

    async def plain_text(reader, writer):
        writer.write(greeting)
        while (line := await reader.readline()) and line.isascii() and line.strip():
            heard.append(line.upper())
            writer.write(answer.replace(b"TAG", line.split()[0]))
        writer.close()

    async with await asyncio.start_server(plain_text, "127.0.0.1", 0) as server:
        with pytest.raises(BadServer, match="no TLS"):
            await sign_in(**{protocol: f"127.0.0.1:{server.sockets[0].getsockname()[1]}"})
    assert heard
    assert not any(b"LOGIN" in line or b"AUTH" in line for line in heard)


@pytest.mark.parametrize("protocol", ["imap", "smtp"])
async def test_a_server_that_cannot_be_reached_says_why(sign_in, protocol):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        server = {protocol: f"127.0.0.1:{own.getsockname()[1]}"}
        with pytest.raises(MailUnavailable, match="refused the connection"):
            await sign_in(**server)
        own.listen()
        with pytest.raises(MailUnavailable, match="timed out"):
            await sign_in(**server, timeout=1)
    with pytest.raises(MailUnavailable, match="host name is unknown"):
        await sign_in(resolve=unknown_host)


async def test_a_private_host_is_refused_unless_listed(sign_in, mail_server, make_transport, login):
    with socket.create_server(("127.0.0.1", 0)) as own:
        own.setblocking(False)
        for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
            with pytest.raises(BadServer, match="GATEPOST_MAIL_HOSTS"):
                await sign_in(imap=f"{host}:{own.getsockname()[1]}", allowed_hosts=[])
        with pytest.raises(BlockingIOError):
            own.accept()
    outcome = await make_transport(allowed_hosts=[]).send(login, compose.new(ME, to=[ME]))
    assert (outcome.status, mail_server.received) == ("failed", [])
    assert await sign_in(allowed_hosts=["127.0.0.0/8"])


async def test_a_name_is_looked_up_once_for_each_connection(sign_in, mail_server):
    asked = []
    servers = {name: f"localhost:{port_of(getattr(mail_server, name))}" for name in ("imap", "smtp")}
    await sign_in(
        **servers, allowed_hosts=[" LocalHost"], resolve=lambda host: asked.append(host) or ["127.0.0.1"]
    )
    assert asked == ["localhost", "localhost"]


def test_only_public_addresses_count_as_public():
    private = (
        "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.168.1.1 192.0.0.192 224.0.0.1 "
        "255.255.255.255 168.63.129.16 :: ::1 fe80::1 fec0::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 "
        "64:ff9b::10.0.0.1 2002:a00:1:: 2001::1"
    )
    assert [text for text in private.split() if is_public(ip_address(text))] == []
    assert all(
        is_public(ip_address(text)) for text in ("93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14")
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" Mail.Example.com ", ("mail.example.com:993", "implicit")),
        ("imaps://mail.example.com:143/", ("mail.example.com:143", "starttls")),
        ("邮件.example：1993", ("xn--5nq051n.example:1993", "implicit")),
        ("[::1]:993", ("[::1]:993", "implicit")),
    ],
)
def test_servers_are_read_as_people_type_them(text, expected):
    server = parse_server(text, "imap")
    assert (str(server), server.tls) == expected


@pytest.mark.parametrize(
    "text", ["a:0", "a:99999", "a:b", ":993", "a b:993", "u@a:993", "a/b", "a..b", "[x]"]
)
def test_a_malformed_server_is_refused(text):
    with pytest.raises(BadServer, match="host:port"):
        parse_server(text, "smtp")


@pytest.mark.parametrize(
    ("address", "imap", "message"),
    [
        ("a@gmail.com", "", "imap.gmail.com:993 was not found"),
        ("a@Foxmail.com", "", "imap.qq.com:993 was not found"),
        ("a@corp.example", "imap.fastmail.com", "imap.fastmail.com:993 was not found"),
        ("a@hotmail.com", "", "takes no passwords"),
        ("a@corp.example", "outlook.office365.com", "takes no passwords"),
        ("a@corp.example", "", "Enter its IMAP server"),
        ("a@gmail.com", "imap.corp.example", "Enter its SMTP server"),
        ("nobody", "", "not an email address"),
    ],
)
async def test_blank_servers_are_the_providers(sign_in, address, imap, message):
    with pytest.raises(MailError, match=message):
        await sign_in(address=address, imap=imap, smtp="", resolve=unknown_host)


def test_icloud_takes_the_local_part_as_its_imap_user(login):
    icloud = {"address": "ann@icloud.com", "imap": providers.for_address("ann@icloud.com").imap}
    assert providers.imap_user(login.model_copy(update=icloud)) == "ann"
    assert providers.imap_user(login) == ME


async def test_a_server_that_wants_id_before_select_is_served(mail_server, login, transport):
    async with imap_proxy(mail_server, login) as proxy:
        proxy.intercept = lambda line: (
            b"NO Unsafe Login" if b"EXAMINE" in line and b" ID (" not in b"".join(proxy.commands) else None
        )
        assert await transport.mailbox(proxy.login).newest() == []
