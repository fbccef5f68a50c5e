import pytest

from tests.support.team import Team


@pytest.fixture
def team(slack):
    return Team(slack)


@pytest.fixture
async def running(team, bot):
    return await bot.start()
