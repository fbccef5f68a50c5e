"""What the side-by-side benchmarks share: each bot in its own process, with a local Slack of its own."""

import json
import os
import sys
import tempfile
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table, box

from bot.sandbox.slack import LocalSlack
from tests.support.bots import GATEPOST, ROOT, Bot
from tests.support.model_server import stage_of

SHARED_DATA = ROOT.parent / "shared" / "data"
OBVIOUS = (sys.executable, "-m", "tests.bench.obvious_bot")
COMMANDS = {
    "Gatepost": (*GATEPOST, "run"),
    "obvious bot": OBVIOUS,
    "obvious, 200 threads": (*OBVIOUS, "200"),
}
OUTAGE = "Production is down: every checkout has returned 500 since 14:02 and no customer can pay."


class _Process(Bot):
    async def _ready(self):
        await self.slack.until(
            lambda: self.slack.delivery.sockets or self.process.returncode is not None, 240
        )
        assert self.process.returncode is None, self.log_file.read_text()


@dataclass
class Contender:
    slack: LocalSlack
    channel: object
    people: list
    pid: int

    async def post(self, text):
        """Each report has its own author, so that none is taken for more about an earlier one."""
        return await self.people.pop().post(self.channel, text, wait=False)

    def cpu_seconds(self):
        """Unlike the clock, this says much the same on a busy machine."""
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@asynccontextmanager
async def contender(name, env, *, rate_limits=False):
    with tempfile.TemporaryDirectory() as folder:
        async with LocalSlack(rate_limits=rate_limits) as slack:
            people = [slack.add_person(f"Person{number}") for number in range(250)]
            channel = slack.add_channel("bugs", members=people)
            bot = _Process(slack, Path(folder), slack.env() | env)
            try:
                await bot.spawn(COMMANDS[name])
                yield Contender(slack, channel, people, bot.process.pid)
            finally:
                bot.kill()  # With Slack's limits on, a backlog would take minutes to drain.
                await bot.stop()


def scripted(request):
    """A valid answer for either bot: `OUTAGE` is a P0, and any other report an ordinary bug."""
    said = request["messages"][-1]["content"]
    is_outage = OUTAGE in said
    if stage_of(request) == "decide":
        return {"category": "incident", "priority": "P0", "should_escalate": True} if is_outage else {}
    answer = {"severity": "critical"} if is_outage and stage_of(request) == "extract" else {}
    if "description" in request["response_format"]["json_schema"]["schema"]["properties"]:
        answer |= {"description": said[:200], "reproduction_steps": None, "context": None}
    return answer


def read_jsonl(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def show(title, columns):
    """`columns` maps each bot to its figures, by name."""
    table = Table("", *columns, box=box.MARKDOWN)
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        table.add_row(row, *(str(figures.get(row, "")) for figures in columns.values()))
    print(f"{title} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
    Console(width=140).print(table)
