"""A click on Send during a storm of reports, with Slack's limits on: python -m tests.bench.storm"""

import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

from bot.sandbox.slack.delivery import NotAcknowledgedError
from tests.bench.arena import show
from tests.bench.burst import BURST, MODEL_SECONDS, PER_SECOND
from tests.faults import stories
from tests.faults.random_run import example_reports
from tests.faults.world import open_world

# Seconds after the first report: while they arrive, while they are triaged, and while their cards queue.
CLICKS_AT = (0.5, 1, 1.5, 2, 3, 5, 10, 20)
QUIET_CLICKS = 5


async def time_click(world, letter, arrived, after=0):
    """Seconds to the ack, to the mail's arrival at the server, and to the card's saying so."""
    await asyncio.sleep(after)
    (card,), clicked = letter.cards, time.monotonic()
    try:
        await letter.desk.person.click(card, "Send")
    except NotAcknowledgedError:
        return None
    acked = time.monotonic()
    await world.slack.until(lambda: card.text.startswith("✅"), 120)
    return acked - clicked, arrived[letter.subject] - clicked, card.updated_at - clicked


async def storm(world):
    people = [world.person() for _ in range(BURST)]
    channel, started = world.channel(*people), time.monotonic()
    for number, text in enumerate(random.Random(0).sample(example_reports(), BURST)):
        await asyncio.sleep(started + number / PER_SECOND - time.monotonic())
        await world.report(people[number], channel, text)


def summary(clicks):
    answered = [click for click in clicks if click]
    figures = {"clicks acked within 3 s": f"{len(answered)} of {len(clicks)}"}
    for name, seconds in zip(
        ("ack", "mail at the server", "card says Sent"), zip(*answered, strict=True), strict=False
    ):
        figures[f"{name}: median, worst"] = f"{statistics.median(seconds):.2f} s, {max(seconds):.2f} s"
    return figures


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(Path(folder), {}, rate_limits=True, deadline=3) as world:
            await world.bot.spawn()
            letters = [world.letter(await world.mailbox()) for _ in range(QUIET_CLICKS + len(CLICKS_AT))]
            await asyncio.gather(*(stories.ask_for(world, letter) for letter in letters))
            arrived, world.model.delay = {}, MODEL_SECONDS
            world.mail.faults.on_accept = lambda mail: arrived.update(
                {mail.message["Subject"]: time.monotonic()}
            )
            quiet = [await time_click(world, letters.pop(), arrived) for _ in range(QUIET_CLICKS)]
            clicks = [time_click(world, letters.pop(), arrived, after) for after in CLICKS_AT]
            _, *stormy = await asyncio.gather(storm(world), *clicks)
            waiting = sum(not report.replies for report in world.reports)
    columns = {"quiet": summary(quiet), "in the storm": summary(stormy)}
    columns["in the storm"]["reports still waiting for a card"] = waiting
    show(f"Send, and {BURST} reports at {PER_SECOND} a second with Slack's limits on", columns)


if __name__ == "__main__":
    asyncio.run(main())
