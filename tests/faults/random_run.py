"""A busy day in which everything goes wrong. The seed fixes what is tried; timing still varies the order."""

import asyncio
import json
import math
import random
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

from agent.triage.local.shipped import EXAMPLES
from tests.faults import stories
from tests.faults.world import until
from tests.support.bots import GATEPOST
from tests.support.model_server import Failure

_MODEL_DEADLINE_SECONDS = 10
_SLACK_TIME_OUT_SECONDS = 30
_REPORTS_AT_ONCE = 60
_SLACK_TROUBLE = {
    "Slack 429": {"status": 429},
    "Slack 500": {"status": 500},
    "Slack 500 after acting": {"status": 500, "after": True},
    "Slack connection dropped": {"drop": True},
    "Slack connection dropped after acting": {"drop": True, "after": True},
}
# A form that fails to open, and a whisper, are not tried again: the person sees it and does.
_SPOILT = ("chat.postMessage", "chat.update", "reactions.add", "reactions.remove", "conversations.replies")


@dataclass(frozen=True)
class Day:
    seed: int
    reports: int
    mailboxes: int
    approvals_each: int
    kills: int
    trouble: float
    """The share of calls that each kind of fault spoils."""
    taken: float = 0
    """The share of reports that someone takes, with a double click."""
    time_outs: int = 0
    """Of Slack calls, which take half a minute each."""


class RandomRun:
    def __init__(self, world, day, command=(*GATEPOST, "run")):
        self.world, self.day, self.command = world, day, command
        self.happened = Counter()
        self._troubled = True
        self._faults = []

    def _random(self, purpose):
        return random.Random(f"{self.day.seed}:{purpose}")

    async def run(self):
        """Returns when the people are done, and the trouble is over."""
        world, day = self.world, self.day
        world.bot.env["GATEPOST_MODEL_DEADLINE_SECONDS"] = str(_MODEL_DEADLINE_SECONDS)
        await world.bot.spawn(self.command)
        desks = await asyncio.gather(*(world.mailbox() for _ in range(day.mailboxes)))
        self._spoil_slack()
        self._spoil_model()
        self._spoil_smtp()
        async with asyncio.TaskGroup() as self._group:
            self._group.create_task(self._post_reports())
            for number, desk in enumerate(desks):
                self._group.create_task(self._write_mail(desk, self._random(f"desk {number}")))
        self._troubled = False
        for name, fault in self._faults:
            self.happened[name] += fault.hits
            fault.clear()

    async def _post_reports(self):
        world, day, chance = self.world, self.day, self._random("reports")
        people = [world.person() for _ in range(day.reports)]
        channels = [world.channel(*people[start::10]) for start in range(10)]
        moments = chance.sample(range(day.reports), 3 * day.kills)
        for number, text in enumerate(chance.choices(example_reports(), k=day.reports)):
            # A few that are lost must not end the day.
            recent = world.reports[-2 * _REPORTS_AT_ONCE :]
            await until(lambda recent=recent: sum(not each.replies for each in recent) < _REPORTS_AT_ONCE)
            report = await world.report(people[number], channels[number % 10], text)
            self.happened["report"] += 1
            if chance.random() < 0.1:
                self._group.create_task(self._redeliver(report, chance.uniform(0, 3)))
            if chance.random() < day.taken:
                self._group.create_task(self._take(people[number], report))
            await asyncio.sleep(chance.expovariate(50))
            if number in moments[: day.kills]:
                self.happened["kill -9"] += 1
                await world.crash()
                await world.bot.spawn(self.command)
            elif number in moments:
                self.happened["socket dropped"] += 1
                await world.slack.disconnect(chance.choice([None, "refresh_requested"]))
                await world.online()

    async def _redeliver(self, message, delay):
        await asyncio.sleep(delay)
        self.happened["redelivery"] += 1
        await self.world.slack.redeliver(message)

    async def _take(self, person, report):
        self.happened["double click"] += 1
        card = await stories.card_of(report)
        await stories.press(self.world, person, card, "Take", times=2)
        await until(lambda: person.id in card.pings)

    async def _write_mail(self, desk, chance):
        world, day = self.world, self.day
        labels = ["Send"] * day.approvals_each + ["Discard"] * math.ceil(day.approvals_each / 5)
        chance.shuffle(labels)
        for number, label in enumerate([*labels, None]):
            # Mail is spread over the day, so that every kill meets some.
            due = day.reports * (number + chance.random()) / (len(labels) + 1)
            await until(lambda due=due: len(world.reports) >= due)
            letter = world.letter(desk)
            card = await stories.ask_for(world, letter)
            if chance.random() < 0.2:
                await self._redeliver([m for m in desk.dm.messages if not m.from_bot][-1], 0)
            if label:  # The last one is left waiting.
                times = chance.choice([1, 2, 3])
                self.happened.update({label: 1, "double click": times > 1})
                await stories.decide(world, letter, card, label, times)

    def _spoil_slack(self):
        chance, day = self._random("Slack"), self.day

        def spoil(name, method, share, **how):
            fault = self.world.slack.fail(method, when=lambda _: chance.random() < share, **how)
            self._faults.append((name, fault))

        for method in _SPOILT:
            for name, how in _SLACK_TROUBLE.items():
                spoil(name, method, day.trouble, times=math.inf, **how)
            late = {"delay": _SLACK_TIME_OUT_SECONDS + 1, "after": True, "times": day.time_outs}
            spoil("Slack time-out", method, day.trouble, **late)

    def _spoil_model(self):
        chance, answers = self._random("model"), dict(self.world.model.always)

        async def answer(stage, request):
            kinds = ["model 429", "model 500", "model garbage", "model time-out"]
            struck = self._troubled and chance.random() < len(kinds) * self.day.trouble
            self.happened[kind := chance.choice(kinds) if struck else "model answer"] += 1
            await asyncio.sleep(_MODEL_DEADLINE_SECONDS + 1 if kind == "model time-out" else 0.05)
            failures = {
                "model 429": Failure(429, headers={"Retry-After": "1"}),
                "model 500": Failure(500),
                "model garbage": web.Response(text="<html>"),
            }
            usual = answers[stage]
            return failures.get(kind, usual(request) if callable(usual) else usual)

        for stage in answers:
            self.world.model.always[stage] = lambda request, stage=stage: answer(stage, request)

    def _spoil_smtp(self):
        faults, chance = self.world.mail.faults, self._random("SMTP")
        loop, share = asyncio.get_running_loop(), 5 * self.day.trouble

        def on_accept(_mail):
            faults.drop_after_body = chance.random() < share
            self.happened["SMTP dropped after the mail"] += faults.drop_after_body
            if chance.random() < share:
                self.happened["SMTP refused for a second"] += 1
                name, value = chance.choice([("data_reply", "451 4.3.0 Later"), ("drop_before_body", True)])
                setattr(faults, name, value)
                loop.call_soon_threadsafe(loop.call_later, 1, setattr, faults, name, None)

        faults.on_accept = on_accept


def example_reports():
    lines = [line for file in sorted(EXAMPLES.glob("*.jsonl")) for line in file.read_bytes().splitlines()]
    rows = map(json.loads, lines)
    return [row["text"] for row in rows if row["kind"] in ("report", "urgent") and row.get("actionable")]
