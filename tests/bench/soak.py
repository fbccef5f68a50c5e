"""Memory and storage under steady work, with retention cut to seconds: python -m tests.bench.soak

It runs on Postgres if GATEPOST_TEST_POSTGRES is set, and fails if something still grows in the last third.
"""

import argparse
import asyncio
import itertools
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

from tests.bench.arena import show
from tests.faults import stories
from tests.faults.counts import final_count
from tests.faults.random_run import example_reports
from tests.faults.world import open_world
from tests.support import postgres

KEPT_SECONDS = 20
REPORTS_A_SECOND = 10
MAILBOXES = 4
PERIODS = 6
SECONDS_BETWEEN_SAMPLES = 5
MEMORY, ROWS, SIZE = "own memory, kB", "stored rows", "stored data, kB"
RESIDENT = "with mapped files, kB"  # Not judged: the system drops and reloads those pages as it likes.
# Postgres's files follow its vacuum, which is the least steady of the three.
NOISE = {MEMORY: 0.01, ROWS: 0.15, SIZE: 0.25}


async def post_reports(world, until):
    people, texts, chance = [world.person() for _ in range(200)], example_reports(), random.Random(0)
    channel = world.channel(*people)
    for person in itertools.takewhile(lambda _: time.monotonic() < until, itertools.cycle(people)):
        # A mention keeps it from being taken for more about the person's last report.
        report = await world.report(person, channel, f"{world.slack.bot_mention} {chance.choice(texts)}")
        await asyncio.sleep(1 / REPORTS_A_SECOND)
        if len(world.reports) % REPORTS_A_SECOND == 0:
            await stories.card_of(report)


async def write_mail(world, desk, until):
    while time.monotonic() < until:
        await stories.chat_and_send(world, desk)
        await asyncio.sleep(2)


def rows_in(database, tables):
    names = [name for (name,) in database.execute(tables).fetchall()]
    return sum(database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names)


def stored(bot):
    """Rows and bytes, with the jobs and the checkpoints."""
    if url := bot.env.get("GATEPOST_DATABASE_URL"):
        with psycopg.connect(url) as database:
            size = database.execute("SELECT pg_database_size(current_database())").fetchone()[0]
            return rows_in(database, "SELECT relid::regclass::text FROM pg_stat_user_tables"), size
    rows = 0
    for file in bot.data_dir.glob("*.db"):
        with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:
            rows += rows_in(database, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return rows, sum(file.stat().st_size for file in bot.data_dir.iterdir())


def sample(bot):
    status = Path(f"/proc/{bot.process.pid}/status").read_text()
    rows, size = stored(bot)
    own, swapped, resident = (
        int(status.partition(f"{x}:")[2].split()[0]) for x in ("RssAnon", "VmSwap", "VmRSS")
    )
    return {MEMORY: own + swapped, RESIDENT: resident, ROWS: rows, SIZE: size // 1000}


async def peaks(world, work, until):
    samples = []
    while not samples or time.monotonic() < until:
        if (await asyncio.wait([work], timeout=SECONDS_BETWEEN_SAMPLES))[0]:
            until = 0
        samples.append(await asyncio.to_thread(sample, world.bot))
    done = {"reports so far": len(world.reports), "mails so far": len(world.mail.received)}
    return done | {name: max(each[name] for each in samples) for name in samples[0]}


def still_growing(periods):
    third = len(periods) // 3
    middle, last = periods[-2 * third : -third], periods[-third:]
    return [
        name
        for name, noise in NOISE.items()
        if max(each[name] for each in last) > max(each[name] for each in middle) * (1 + noise)
    ]


async def main(minutes):
    days = str(KEPT_SECONDS / 86400)
    env = {"GATEPOST_RETENTION_DAYS": days, "GATEPOST_CONVERSATION_DAYS": days}
    env["GATEPOST_MODEL_CALLS_PER_PERSON_HOUR"] = "100000"
    with ExitStack() as stack:
        if postgres.SERVER:
            env["GATEPOST_DATABASE_URL"] = stack.enter_context(postgres.fresh_database())
        async with open_world(Path(stack.enter_context(tempfile.TemporaryDirectory())), env) as world:
            await world.bot.spawn((sys.executable, "-m", "tests.faults.hurried", str(KEPT_SECONDS)))
            desks = await asyncio.gather(*(world.mailbox() for _ in range(MAILBOXES)))
            ends = [time.monotonic() + minutes * 60 * n / PERIODS for n in range(1, PERIODS + 1)]
            work = asyncio.gather(
                post_reports(world, ends[-1]), *(write_mail(world, desk, ends[-1]) for desk in desks)
            )
            periods = [await peaks(world, work, end) for end in ends]
            columns = {f"to {minutes * n / PERIODS:g} min": each for n, each in enumerate(periods, 1)}
            show(f"Peaks under steady work, of which {KEPT_SECONDS} s is kept", columns)
            await work
            broken = await final_count(world)
    faults = [f"{name} still grows" for name in still_growing(periods)]
    faults += [f"{kind}: {len(cases)}" for kind, cases in broken.items()]
    if faults:
        sys.exit("; ".join(faults))
    unseen = NOISE[MEMORY] * periods[-1][MEMORY] * 1024 / (len(world.reports) / 3)
    print("All three are level. Nothing was lost, repeated or left spinning.")
    print(f"A leak of under {unseen:.0f} bytes a report would pass.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    asyncio.run(main(parser.parse_args().minutes))
