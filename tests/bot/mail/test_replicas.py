import asyncio

import pytest

from tests.support import postgres
from tests.support.bots import Bot

pytestmark = pytest.mark.postgres


@pytest.fixture
async def replicas(bot, desk, slack, tmp_path):
    if not postgres.SERVER:
        pytest.skip("needs GATEPOST_TEST_POSTGRES")
    bot.env["GATEPOST_SECRET_KEY"] = "one key for both replicas"
    (tmp_path / "second").mkdir()
    second = Bot(slack, tmp_path / "second", bot.env)
    await asyncio.gather(bot.spawn(), second.spawn())
    await slack.connected(2)
    yield bot, second
    await asyncio.gather(bot.stop(), second.stop())


async def test_clicks_that_reach_two_replicas_send_one_mail_and_either_can_go_on(
    replicas, desk, slack, mail_server
):
    await desk.sign_in()
    for round_ in range(5):
        card = await desk.draft(subject=f"Round {round_}")
        screen = card.snapshot()
        await asyncio.gather(*(desk.person.click(screen, "Send") for _ in range(6)))
        await desk.shows(card, "✅")
    card = await desk.draft(subject="Last")
    replicas[0].kill()
    await slack.until(lambda: len(slack.delivery.sockets) == 1)
    await desk.send(card)
    await replicas[1].stop()
    assert len(mail_server.received) == len(await desk.in_folder("Sent")) == 6
