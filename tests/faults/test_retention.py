import asyncio
import sys

import pytest
import sqlalchemy as sa

from agent.store.tables import all_tables
from tests.faults import stories
from tests.faults.world import PATIENCE
from tests.support.team import CLEAR

pytestmark = pytest.mark.slow

KEPT_SECONDS = 2
ONE_FOR_EACH_PERSON = {"notes", "mail_accounts"}


async def test_past_their_retention_reports_and_mail_leave_no_rows(world, database):
    days = str(KEPT_SECONDS / 86400)
    channel = world.channel(person := world.person())
    await world.bot.spawn()
    desk = await world.mailbox()
    card = await stories.card_of(await world.report(person, channel, CLEAR))
    await person.click(card, "Correct")
    await person.submit(priority="P3")
    await stories.card_of(world.reports[0], "Corrected")
    await stories.chat_and_send(world, desk)
    await world.bot.stop()

    def with_rows(connection):
        counts = {t.name: connection.scalar(sa.select(sa.func.count()).select_from(t)) for t in all_tables()}
        return {name for name, count in counts.items() if count} - ONE_FOR_EACH_PERSON

    filled = {"reports", "fingerprints", "lessons", "posts", "mail_drafts"}
    assert await database.run(with_rows, write=False) >= filled
    world.bot.env |= {"GATEPOST_RETENTION_DAYS": days, "GATEPOST_CONVERSATION_DAYS": days}
    await world.bot.spawn((sys.executable, "-m", "tests.faults.hurried", str(KEPT_SECONDS)))
    async with asyncio.timeout(PATIENCE):
        while await database.run(with_rows, write=False):  # noqa: ASYNC110
            await asyncio.sleep(0.5)
