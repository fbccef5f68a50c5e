"""Every triage command, button and form, through Slack, by size of store: python -m tests.bench.queue"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

from agent.store.opening import open_database
from agent.store.reports import Reports
from agent.triage.gate import clean
from agent.triage.local import LocalModel
from agent.triage.local.shipped import EXAMPLES
from agent.triage.pipeline import Pipeline
from bot.sandbox.slack import LocalSlack
from schemas.policy import Policy
from schemas.record import Part, Record
from tests.bench.arena import Contender, read_jsonl, show
from tests.support.bots import Bot, settings_from
from tests.support.team import CLEAR, Team, cards

ROUNDS = 7
DISTINCT_TEXTS = 1000


async def fill(env, channels, people, count):
    """A month of reports: a fifth are open, and a tenth taken."""
    settings, chance, now = settings_from(env), random.Random(0), time.time()
    pipeline = Pipeline(LocalModel.load(settings), Policy(), None)
    rows = [row for file in sorted(EXAMPLES.glob("*.jsonl")) for row in read_jsonl(file)]
    triaged = []
    for text in chance.sample([row["text"] for row in rows if row["kind"] == "report"], DISTINCT_TEXTS):
        reading = await pipeline.read(text)
        triaged.append((text, reading, await pipeline.triage("", clean(text), reading, requested=True)))

    def add(ledger, number):
        (text, reading, result), at = chance.choice(triaged), now - (count - number) / count * 29 * 86400
        status = chance.choices(["open", "taken", "resolved"], [2, 1, 7])[0]
        ts, owned = f"{at:.6f}", status != "open"
        record = Record(
            channel=chance.choice(channels),
            ts=ts,
            thread=ts,
            reporter=f"U{chance.randrange(500)}",
            created_at=at,
            parts=[Part(ts=ts, text=text)],
            result=result,
            triaged=1,
            status=status,
            assignee=chance.choice(people) if owned else None,
            taken_at=at + chance.uniform(0, 3600) if owned else None,
            resolved_at=at + chance.uniform(3600, 86400) if status == "resolved" else None,
            overdue_at=at + 86400 * 3 if status != "resolved" else None,
        )
        ledger.add(record, reading.fingerprint)
        ledger.link(record, ts)

    database = open_database(settings)
    for start in range(0, count, 5000):
        numbers = range(start, min(start + 5000, count))
        await Reports(database).change(lambda ledger, numbers=numbers: [add(ledger, n) for n in numbers])
    database.close()


async def one_round(team, timed, number):
    ada, ben, slack = team.ada, team.ben, team.slack
    for words in ("list", "list mine", "list overdue", "search invoice export 500", "stats"):
        ada.ephemerals.clear()
        await timed(f"/triage {words}", ada.command(team.bugs, f"/triage {words}"), lambda: ada.ephemerals)
    ada.home = None
    await timed("App Home", ada.open_home(), lambda: ada.home)

    log = "".join(f"\nat com.shop.Export.row{number}(Export.java:{line})" for line in range(1000))
    for name, text in [("a 40,000-character report", (CLEAR + log)[:40_000]), ("a report", CLEAR)]:
        post = slack.add_person(f"Person{number}").post(team.bugs, text)
        await timed(f"{name}, to its card", post, lambda: cards(team.bugs.messages[-1]))
        await asyncio.sleep(0.7)
    (card,) = cards(team.bugs.messages[-1])
    await timed("Take", ben.click(card, "Take"), lambda: "Taken by" in card.content)
    await timed("Why", ben.click(card, "Why"), lambda: ben.modal)
    await ben.close_modal()
    await timed("Correct, to its form", ben.click(card, "Correct"), lambda: ben.modal)
    await timed(
        "Correct, saved", ben.submit(affected_system=f"s{number}"), lambda: "Corrected" in card.content
    )
    await ben.click(card, "Assign")
    await timed("Assign, saved", ben.submit(assignee=ada), lambda: ada.id in card.pings)
    await timed("Resolve", ben.click(card, "Resolve"), lambda: "Reopen" in card.buttons)
    await timed("Reopen", ben.click(card, "Reopen"), lambda: "Resolve" in card.buttons)
    await timed("deleting a report", ada.delete(team.bugs.messages[-1]), lambda: card.deleted)
    await timed("/triage, to its form", ada.command(team.bugs, "/triage"), lambda: ada.modal)
    await timed("that form, to its post", ada.submit(text=CLEAR), lambda: team.bugs.messages[-1].from_bot)


async def measure(count):
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        async with LocalSlack(rate_limits=False) as slack:

            async def timed(name, action, done):
                started = time.perf_counter()
                await action
                await slack.until(done)
                seconds.setdefault(name, []).append(time.perf_counter() - started)
                await asyncio.sleep(0.05)

            team, bot = Team(slack), Bot(slack, Path(folder), slack.env())
            others = [slack.add_channel(f"team-{n}", members=[team.ada]).id for n in range(4)]
            await fill(bot.env, [team.bugs.id, *others], [team.ada.id, team.ben.id, team.cy.id], count)
            await timed("starting the bot", bot.spawn(), lambda: True)
            for number in range(ROUNDS):
                await one_round(team, timed, number)
            megabytes = Contender(slack, None, [], bot.process.pid).peak_megabytes()
            memory = {"peak resident memory": f"{megabytes:.0f} MB"}
            await bot.stop()
    return {name: f"{statistics.median(times) * 1000:,.0f} ms" for name, times in seconds.items()} | memory


async def main(sizes):
    figures = {f"{count:,} reports": await measure(count) for count in sizes}
    show(f"Triage through Slack on the built-in model, median of {ROUNDS}", figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    asyncio.run(main(parser.parse_args().sizes))
