import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.support.trackers import GitHubServer, JiraServer, LinearServer


@asynccontextmanager
async def filing_in(server, bot):
    async with server:
        bot.env |= server.env()
        bot.policy(server.policy_toml())
        await bot.start()
        yield server
    assert server.violations == []


@pytest.mark.parametrize("service", [GitHubServer, JiraServer, LinearServer])
async def test_a_double_click_and_a_lost_answer_file_one_ticket(team, slack, bot, service):
    async with filing_in(service(), bot) as tracker:
        tracker.fail("drop")
        report, card = await team.report()
        stale = card.snapshot()
        await asyncio.gather(team.ben.click(stale, "File ticket"), team.cy.click(stale, "File ticket"))
        await team.card(report, "Ticket")
        await bot.settle()
        (issue,) = tracker.issues
        assert [link.url for link in card.links] == [issue["url"]]
        assert "File ticket" not in card.buttons
        assert report.ts.replace(".", "") in str(issue)


async def test_a_security_or_private_report_is_not_filed_in_public(team, slack, model, bot):
    secret = slack.add_channel("secret", members=[team.ben], private=True)
    async with filing_in(GitHubServer(private=False), bot) as tracker:
        model.script("extract", {"problem_type": "security"})
        for person, channel in [(team.ada, team.bugs), (team.ben, secret)]:
            _, card = await team.report(by=person, where=channel)
            await person.click(card, "File ticket")
            await team.whispered(person, "is not private")
        assert tracker.issues == []
