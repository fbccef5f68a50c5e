import pytest

from agent.mail.transport import MailTransport
from tests.support.mail_servers import ME, PASSWORD, mail_server  # noqa: F401
from tests.support.oauth_server import oauth_server  # noqa: F401


@pytest.fixture
async def make_transport(mail_server):  # noqa: F811
    made = []

    def make(**options):
        made.append(
            MailTransport(**{"allowed_hosts": mail_server.hosts, "ca_file": mail_server.ca_file} | options)
        )
        return made[-1]

    yield make
    for transport in made:
        await transport.aclose()


@pytest.fixture
def transport(make_transport):
    return make_transport()


@pytest.fixture
def login(mail_server):  # noqa: F811
    return mail_server.add_user(ME, PASSWORD)


@pytest.fixture
def box(transport, login):
    return transport.mailbox(login)


@pytest.fixture
def deliver(mail_server, login):  # noqa: F811
    return lambda *raws, **options: mail_server.deliver(ME, *raws, **options)
