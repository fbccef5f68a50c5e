"""Triage under load, beside the obvious bot, with a scripted model: python -m tests.bench.burst"""

import argparse
import asyncio
import random
import statistics
import time
from contextlib import suppress

from agent.triage.local.shipped import EXAMPLES
from tests.bench.arena import COMMANDS, OUTAGE, contender, read_jsonl, scripted, show
from tests.support.model_server import STAGE_BY_FIELD, ModelServer

MODEL_SECONDS = 0.5
SINGLES = 9
BURST = 200
PER_SECOND = 100
PATIENCE = 120
P0_PATIENCE = 15


def reports():
    """Distinct, clear and not urgent, so that each takes all three calls."""
    rows = [row for file in sorted(EXAMPLES.glob("*.jsonl")) for row in read_jsonl(file)]
    texts = {row["text"] for row in rows if row["kind"] == "report" and row.get("actionable")}
    return random.Random(0).sample(sorted(text for text in texts if len(text) >= 40), 1 + SINGLES + BURST)


async def carded(bot, messages, patience):
    """When each of the reports that got a card got it."""
    with suppress(AssertionError):
        await bot.slack.until(lambda: all(message.replies for message in messages), patience)
    return [message.replies[0].posted_at for message in messages if message.replies]


async def one_by_one(bot, texts):
    seconds = []
    for text in texts:
        message = await bot.post(text)
        [at] = await carded(bot, [message], PATIENCE)
        seconds.append(at - message.posted_at)
        await asyncio.sleep(0.2)
    return seconds


async def flood(bot, texts):
    started, messages = time.monotonic(), []
    for number, text in enumerate(texts):
        await asyncio.sleep(started + number / PER_SECOND - time.monotonic())
        messages.append(await bot.post(text))
    return messages


async def without_limits(name, model, texts):
    async with contender(name, model.env()) as bot:
        _warm_up, *seconds = await one_by_one(bot, texts[:-BURST])
        single = statistics.median(seconds)
        rounds = 2 if name == "Gatepost" else 3
        bot.slack.acks.clear()
        model.requests.clear()
        cpu_before = bot.cpu_seconds()
        messages = await flood(bot, texts[-BURST:])
        times = await carded(bot, messages, PATIENCE)
        await asyncio.sleep(bot.slack.delivery.deadline)  # Late acks and second cards show by now.
        acks = [ack.seconds for ack in bot.slack.acks if ack.seconds is not None]
        return {
            f"one report, median of {SINGLES}": f"{single:.3f} s",
            "of which not the model's": f"{(single - rounds * MODEL_SECONDS) * 1000:.0f} ms",
            "burst: first report to last card": f"{max(times) - messages[0].posted_at:.2f} s",
            "burst: reports with exactly one card": sum(len(message.replies) == 1 for message in messages),
            "burst: model calls": len(model.requests),
            "burst: processor time": f"{bot.cpu_seconds() - cpu_before:.1f} s",
            "burst: ack median": f"{statistics.median(acks) * 1000:.0f} ms",
            "burst: ack p99": f"{statistics.quantiles(acks, n=100)[98] * 1000:.0f} ms",
            "burst: acks missed": len(bot.slack.acks) - len(acks),
            "peak resident memory": f"{bot.peak_megabytes():.0f} MB",
        }


async def with_limits(name, model, texts):
    async with contender(name, model.env(), rate_limits=True) as bot:
        await one_by_one(bot, texts[:1])
        *_, outage = await flood(bot, [*texts[-BURST:], OUTAGE])
        times = await carded(bot, [outage], P0_PATIENCE)
        waited = f"{times[0] - outage.posted_at:.2f} s" if times else f"none in {P0_PATIENCE} s"
        return {"limits on: card for a P0 posted last": waited}


async def main(names):
    texts, figures = reports(), {}
    async with ModelServer(delay=MODEL_SECONDS) as model:
        model.always |= dict.fromkeys(STAGE_BY_FIELD.values(), scripted)
        for name in names:
            figures[name] = await without_limits(name, model, texts) | await with_limits(name, model, texts)
    show(f"{BURST} reports at {PER_SECOND} a second, the model at {MODEL_SECONDS * 1000:.0f} ms", figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=COMMANDS, action="append")
    asyncio.run(main(parser.parse_args().only or COMMANDS))
