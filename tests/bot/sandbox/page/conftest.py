import pytest

from bot.sandbox.page import serving


@pytest.fixture
async def url(slack, ada, ben, bugs):
    """The page alone, with no Gatepost behind it."""
    login = {"address": "a@example.com", "password": "secret", "imap": "here:1", "smtp": "here:2"}
    guide = {
        "logins": {ada.id: login, ben.id: login},
        "report_examples": [],
        "mail_examples": [],
        "model": None,
    }
    async with serving(slack, [], guide, 0) as url:
        yield url
