"""One person cannot spend the model's budget, or keep it from the others."""

import asyncio

from tests.faults import stories
from tests.faults.counts import settled
from tests.faults.world import until
from tests.support.team import CLEAR, OTHER, read_by

FLOOD = 40


async def flood(world):
    """A mention keeps each message a report of its own."""
    person = world.person()
    channel = world.channel(person)
    for number in range(FLOOD):
        await world.report(person, channel, f"{world.slack.bot_mention} {CLEAR}, order {number}", wait=True)
    return person


async def another_report(world):
    person = world.person()
    return await world.report(person, world.channel(person), OTHER, wait=True)


async def test_a_flood_gets_one_persons_share_of_the_model_and_still_its_cards(world):
    world.bot.env["GATEPOST_MODEL_CALLS_PER_PERSON_HOUR"] = "12"
    await world.bot.spawn()
    flooder = await flood(world)
    for report in world.reports:
        await stories.card_of(report)
    await flooder.post(flooder.dm, "What is new?")
    await until(lambda: any("used up" in message.content for message in flooder.dm.messages))
    assert len(world.model.requests) == 12
    await stories.card_of(await another_report(world), world.model.model)


async def test_another_person_does_not_wait_behind_a_flood(world):
    model, opened = world.model, asyncio.Event()

    async def held(_request):
        await opened.wait()
        await asyncio.sleep(0.1)
        return {}

    model.always |= dict.fromkeys(("extract", "judge", "decide"), held)
    world.bot.env["GATEPOST_MODEL_CONCURRENCY"] = "2"
    await world.bot.spawn()
    await flood(world)
    await another_report(world)
    await asyncio.sleep(1)
    opened.set()
    assert await settled(world) == {}
    places = [place for place, request in enumerate(model.requests) if OTHER in read_by(request)]
    assert (len(model.requests), len(places)) == (3 * FLOOD + 3, 3)
    assert max(places) < 2 * FLOOD  # So many of the flood's calls were already waiting.
