"""From report to card on a real model, beside the obvious bot: python -m tests.bench.real_model

OPENAI_BASE_URL and GATEPOST_MODEL name the model. The bots take turns, one report at a time, so that
whatever else the machine does falls on both. Where Gatepost decides and the obvious bot's judge says no,
the obvious bot is made to decide too, and is timed both ways: to its refusal, and through three calls.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from itertools import chain, product
from pathlib import Path

import aiohttp

from agent.triage.brief_prompts import NAMES
from tests.bench.arena import SHARED_DATA, contender, read_jsonl, scripted, show
from tests.support.model_server import DEFAULTS, ModelServer, Raw, stage_of

BOTS = ("Gatepost", "obvious bot")
WARM_UPS = (
    "Exporting an invoice with more than 1,000 rows returns a 500 on the Billing page.",
    "个人主页的头像裁剪在 Safari 里会把竖着的照片转成横的。",
)
LABELS = ("problem_type", "severity", "actionable", "category", "priority")
# Each set's file, and the labels by which its sample is balanced.
SETS = {
    "github": (SHARED_DATA / "type_test.jsonl", ("problem_type",)),
    "slack": (Path(__file__).with_name("fresh.jsonl"), ("kind", "actionable")),
}
PATIENCE = 900
SILENCE = 5


@dataclass
class Trial:
    """One report through one bot."""

    seconds: float | None = None
    answers: dict = field(default_factory=dict)
    tokens: Counter = field(default_factory=Counter)
    answered_at: float = 0
    must_decide: bool = False
    overruled_at: float | None = None
    seconds_unforced: float | None = None

    def __str__(self):
        labels = " ".join(str(self.answers.get(label, "-")) for label in LABELS)
        seconds = f"{self.seconds_unforced or 0:6.1f} s {self.seconds or 0:6.1f} s"
        return f"{seconds} {self.tokens['output tokens']:4} tokens  {labels}"

    @property
    def pages(self):
        said = self.answers
        escalates = not self.overruled_at and (said.get("priority") == "P0" or said.get("should_escalate"))
        return said.get("severity") == "critical" or escalates


class Meter:
    """Stands between a bot and the model, and notes what passes."""

    def __init__(self, http):
        self._http = http
        self.trial = None

    async def __call__(self, request):
        if stage_of(request) == "chat":  # Gatepost times the server, once.
            return Raw({"content": "."}, timings=(await self._forward(request)).get("timings"))
        if not self.trial:  # Warming up: the model reads the instructions into its cache, and writes nothing.
            timings = (await self._forward(request | {"max_tokens": 1})).get("timings")
            answer = json.dumps(DEFAULTS[stage_of(request)] | scripted(request))
            return Raw({"content": answer}, timings=timings)
        completion = await self._forward(request)
        choice, usage = completion["choices"][0], completion["usage"]
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
        self.trial.answered_at = time.monotonic()
        self.trial.tokens.update(
            {
                "output tokens": usage["completion_tokens"],
                f"output tokens, {stage_of(request)}": usage["completion_tokens"],
                "prompt tokens": usage["prompt_tokens"],
                "prompt tokens, not cached": usage["prompt_tokens"] - cached,
            }
        )
        with suppress(ValueError):
            said = json.loads(choice["message"]["content"])
            self.trial.answers |= said | {field: said[name] for field, name in NAMES.items() if name in said}
            if self.trial.must_decide and said.get("actionable") is False:
                self.trial.overruled_at = time.monotonic()
                choice["message"]["content"] = json.dumps(said | {"actionable": True})
        return Raw(choice["message"], choice["finish_reason"], completion.get("timings"))

    async def _forward(self, request):
        url = f"{os.environ['OPENAI_BASE_URL'].rstrip('/')}/chat/completions"
        key = {"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"}
        async with self._http.post(url, json=request, headers=key, raise_for_status=True) as answer:
            return await answer.json()


def sample(name, count):
    """The groups take turns, so that any first few are balanced too."""
    path, balanced_by = SETS[name]
    rows = [row for row in read_jsonl(path) if row.get("kind") != "chatter"]
    random.Random(0).shuffle(rows)
    groups = {}
    for row in rows:
        groups.setdefault(tuple(row[label] for label in balanced_by), []).append(row)
    return list(chain.from_iterable(zip(*groups.values(), strict=False)))[:count]


async def try_report(bot, model, meter, text, must_decide):
    """The card that counts is the one drawn after the model's last answer, not a provisional one."""
    trial = meter.trial = Trial(must_decide=must_decide)
    message = await bot.post(text)

    def is_over():
        if model.in_flight:
            return False
        if message.replies and message.replies[0].updated_at > trial.answered_at:
            trial.seconds = message.replies[0].updated_at - message.posted_at
            trial.seconds_unforced = (trial.overruled_at or message.replies[0].updated_at) - message.posted_at
            return True
        return time.monotonic() - max(message.posted_at, trial.answered_at) > SILENCE

    await bot.slack.until(is_over, PATIENCE)
    return trial


def is_right(row, trial, label):
    said = trial.answers.get(label)
    if "project" in row and said in ("performance", "security"):  # The projects have no such labels.
        said = "bug"
    return said == row[label]


def figures(rows, own, other):
    pairs = list(zip(own, other, strict=True))
    carded = [mine for mine, theirs in pairs if mine.seconds and theirs.seconds]
    decided = [mine.seconds for mine, theirs in pairs if "priority" in mine.answers.keys() & theirs.answers]
    tokens = sum((trial.tokens for trial in carded), Counter())
    calm = [trial for row, trial in zip(rows, own, strict=True) if row.get("kind") != "urgent"]
    found = {
        "reports with a card": sum(bool(trial.seconds) for trial in own),
        "passed by its judge": sum(trial.answers.get("actionable", False) for trial in own),
        "seconds, left to stop at the judge": f"{statistics.mean(t.seconds_unforced for t in carded):.1f}",
        "seconds to the card, mean": f"{statistics.mean(trial.seconds for trial in carded):.1f}",
        "seconds to the card, median": f"{statistics.median(trial.seconds for trial in carded):.1f}",
        f"mean of the {len(decided)} that both decided": f"{statistics.mean(decided):.1f}" if decided else "",
    }
    found |= {f"{name}, mean": round(tokens[name] / len(carded)) for name in sorted(tokens)}
    for label in LABELS:
        # A report that is rightly sent back gets no decision.
        asked = [
            is_right(row, trial, label)
            for row, trial in zip(rows, own, strict=True)
            if label in row and (label not in ("category", "priority") or row["actionable"])
        ]
        if asked:
            found[f"{label} right"] = f"{sum(asked)} of {len(asked)}"
    return found | {
        "no outage, yet critical, P0 or escalated": f"{sum(bool(t.pages) for t in calm)} of {len(calm)}"
    }


async def main(options):
    rows, trials = sample(options.set, options.reports), {name: [] for name in BOTS}
    give_up = time.monotonic() + options.minutes * 60
    async with AsyncExitStack() as stack:
        http = await stack.enter_async_context(aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(PATIENCE)))
        meter = Meter(http)
        model = await stack.enter_async_context(
            ModelServer("llama.cpp", model=os.environ.get("GATEPOST_MODEL", "default"))
        )
        model.always |= dict.fromkeys(model.always, meter)
        env = model.env() | {"GATEPOST_MODEL_DEADLINE_SECONDS": str(PATIENCE)}
        bots = {name: await stack.enter_async_context(contender(name, env)) for name in BOTS}
        for bot, text in product(bots.values(), WARM_UPS):
            message = await bot.post(text)
            await bot.slack.until(lambda message=message: message.replies, PATIENCE)
        for row in rows:
            for name, bot in bots.items():
                must_decide = name != "Gatepost" and "priority" in trials["Gatepost"][-1].answers
                trial = await try_report(bot, model, meter, row["text"], must_decide)
                trials[name].append(trial)
                print(f"{name:<12}{trial}", flush=True)
            if time.monotonic() > give_up:
                break
    ours, theirs = trials.values()
    if not any(mine.seconds and other.seconds for mine, other in zip(ours, theirs, strict=True)):
        raise SystemExit("No report got a card from both bots: check the model server.")
    rows = rows[: len(ours)]
    columns = dict(zip(BOTS, (figures(rows, ours, theirs), figures(rows, theirs, ours)), strict=True))
    show(f"{len(rows)} reports of the {options.set} set, on {model.model}", columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, default="github")
    parser.add_argument("--reports", type=int, default=21)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no report after this long")
    asyncio.run(main(parser.parse_args()))
