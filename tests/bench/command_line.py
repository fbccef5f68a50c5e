"""Time and peak memory of the commands that read and write reports, each as a process of its own."""

import asyncio
import json
import os
import random
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from agent.evaluation.rounds import SHIPPED_EXAMPLES
from agent.store.opening import open_database
from agent.store.reports import Reports
from schemas.record import Part, Record
from schemas.triage import TriageResult
from tests.support.bots import GATEPOST, ROOT, clean_environment, settings_from
from tests.support.model_server import DEFAULTS, ModelServer
from tests.support.report_files import write_jsonl
from tests.support.team import CLEAR


def texts(count):
    """Each is two of the shipped reports, so that none repeats."""
    rows = [json.loads(line) for file in sorted(SHIPPED_EXAMPLES.glob("*.jsonl")) for line in file.open("rb")]
    reports, chance = [row["text"] for row in rows if row.get("actionable")], random.Random(0)
    return ["\n".join(chance.sample(reports, 2)) for _ in range(count)]


def run(folder, arguments, env):
    # With compiled modules, as an installed copy has them.
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
    env = clean_environment() | {"PYTHONPATH": str(ROOT)} | compiled | env
    started = time.perf_counter()
    process = subprocess.Popen([*GATEPOST, *arguments], cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


async def measure(name, folder, *arguments, env=None, times=1):
    wall, cpu, peak = min([await asyncio.to_thread(run, folder, arguments, env or {}) for _ in range(times)])
    print(f"{name:<52}{wall:7.2f} s {cpu:7.2f} s of CPU {peak:6.0f} MB", flush=True)


def fill_store(folder, count):
    report = DEFAULTS["extract"] | {"description": CLEAR, "context": None}
    found = {
        "outcome": "classified",
        "stage": "output",
        "reason": "Passed.",
        "urgent": False,
        "engine": "scripted",
    }
    result = TriageResult(id="1", **found, report=report, decision=DEFAULTS["decide"])
    place = {"channel": "C1", "ts": "1.0", "thread": "1.0", "reporter": "U1", "created_at": 0}

    def add(ledger):
        for text in batch:
            ledger.add(Record(**place, parts=[Part(ts="1.0", text=text)], result=result), b"")

    batch = texts(1000)
    with closing(
        open_database(settings_from({"GATEPOST_DATA_DIR": str(folder / "gatepost-data")}))
    ) as database:
        for _ in range(count // len(batch)):
            asyncio.run(Reports(database).change(add))


async def main(folder):
    await measure("one report, built-in", folder, "triage", CLEAR, times=4)
    for count in (500, 5000):
        write_jsonl(folder / f"{count}.jsonl", *({"text": text, "priority": "P2"} for text in texts(count)))
        await measure(f"{count:,} reports, built-in", folder, "triage", "--json", "--file", f"{count}.jsonl")
    async with ModelServer() as model:
        await measure("one report, chat model at 0 ms", folder, "triage", CLEAR, env=model.env(), times=3)
        model.delay = 0.5
        arguments = ("triage", "--json", "--file", "500.jsonl")
        await measure("500 reports, chat model at 500 ms a call", folder, *arguments, env=model.env())
    await measure("learn 5,000 reports", folder, "learn", "5000.jsonl")
    await asyncio.to_thread(fill_store, folder, 100_000)
    await measure("export 100,000 reports as CSV", folder, "export")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
