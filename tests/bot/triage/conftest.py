import pytest

from tests.support.team import Team
from tests.support.trackers import PagerDutyServer


@pytest.fixture
def team(slack):
    return Team(slack)


@pytest.fixture
async def running(team, bot):
    return await bot.start()


@pytest.fixture
async def pager(bot):
    async with PagerDutyServer() as server:
        bot.env |= server.env()
        yield server
    assert server.violations == []
