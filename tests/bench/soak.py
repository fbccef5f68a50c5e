"""Memory and storage under steady work, with retention cut to seconds: python -m tests.bench.soak"""

import argparse
import asyncio
import itertools
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.bench.arena import show
from tests.faults import stories
from tests.faults.random_run import example_reports
from tests.faults.world import open_world

KEPT_SECONDS = 20
REPORTS_A_SECOND = 10
MAILBOXES = 4
SAMPLES = 6


async def post_reports(world):
    people, texts, chance = [world.person() for _ in range(200)], example_reports(), random.Random(0)
    channel = world.channel(*people)
    for person in itertools.cycle(people):
        # A mention keeps it from being taken for more about the person's last report.
        report = await world.report(person, channel, f"{world.slack.bot_mention} {chance.choice(texts)}")
        await asyncio.sleep(1 / REPORTS_A_SECOND)
        if len(world.reports) % REPORTS_A_SECOND == 0:
            await stories.card_of(report)


async def write_mail(world, desk):
    while True:
        await stories.chat_and_send(world, desk)
        await asyncio.sleep(2)


def sample(world):
    status = Path(f"/proc/{world.bot.process.pid}/status").read_text()
    figures = {
        "reports so far": len(world.reports),
        "mails so far": len(world.mail.received),
        "resident memory, MB": round(int(status.partition("VmRSS:")[2].split()[0]) / 1024),
    }
    for file in sorted(world.bot.data_dir.glob("*.db")):
        with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:
            names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            counts = [database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for (name,) in names]
            size = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            figures |= {f"{file.name}, kB": size.fetchone()[0] // 1000, f"{file.name}, rows": sum(counts)}
    return figures


async def main(minutes):
    days = str(KEPT_SECONDS / 86400)
    env = {"GATEPOST_RETENTION_DAYS": days, "GATEPOST_CONVERSATION_DAYS": days}
    env["GATEPOST_MODEL_CALLS_PER_PERSON_HOUR"] = "100000"
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(Path(folder), env) as world:
            await world.bot.spawn((sys.executable, "-m", "tests.faults.hurried", str(KEPT_SECONDS)))
            desks = await asyncio.gather(*(world.mailbox() for _ in range(MAILBOXES)))
            work = asyncio.gather(post_reports(world), *(write_mail(world, desk) for desk in desks))
            started, samples = time.monotonic(), {}
            for _ in range(SAMPLES):
                if (await asyncio.wait([work], timeout=minutes * 60 / SAMPLES))[0]:
                    work.result()
                samples[f"{time.monotonic() - started:.0f} s"] = sample(world)
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
    show(f"Steady work, of which {KEPT_SECONDS} s is kept", samples)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3)
    asyncio.run(main(parser.parse_args().minutes))
