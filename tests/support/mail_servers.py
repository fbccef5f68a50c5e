"""The `mail_server` fixture: pymap by default, Debian's Dovecot when GATEPOST_TEST_IMAP=dovecot."""

import asyncio
import os
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

import pytest

from bot.sandbox.mail import MailSandbox
from tests.support.dovecot import Dovecot

ON_DOVECOT = os.environ.get("GATEPOST_TEST_IMAP") == "dovecot"
ME, PASSWORD = "me@example.com", "password-canary"


@pytest.fixture
def mail_server(tmp_path_factory, request):
    """A test marked `dovecot` always gets Dovecot."""
    on_dovecot = ON_DOVECOT or request.node.get_closest_marker("dovecot")
    if on_dovecot and not Dovecot.program:
        pytest.skip("Dovecot is not installed")
    with MailSandbox(tmp_path_factory.mktemp("mail"), Dovecot() if on_dovecot else None) as sandbox:
        yield sandbox


def raw_mail(subject="Hello", body="Hi.", *, files=(), **headers):
    """A mail's source. Headers are keywords, such as `From=` or `In_Reply_To=`; files are (name, bytes)."""
    message = EmailMessage(SMTP)
    defaults = {
        "From": "Jane <jane@example.org>",
        "To": ME,
        "Subject": subject,
        "Date": formatdate(),
        "Message_ID": make_msgid(domain="example.org"),
    }
    for name, value in (defaults | headers).items():
        if value is not None:
            message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, content in files:
        message.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return bytes(message)


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
