"""Each page's commands are run in its order, in an empty folder, against the sandbox."""

import importlib.util
import json
import os
import re
import shlex
import signal
import subprocess

import pytest

from tests.support.bots import GATEPOST, ROOT
from tests.support.commands import gatepost, start
from tests.support.manual import PAGES, commands
from tests.support.model_server import calls
from tests.support.team import CLEAR, OTHER, Team

# These would change the machine. tests/test_install.py runs the installers.
NOT_RUN = r"(sudo|docker|git|cd|uv|pipx|ollama|llama-server|\S*pip|python3? -m (venv|pip)|source|\.) "
ROWS = [
    {"id": "1", "text": CLEAR, "priority": "P1", "project": "web"},
    {"id": "2", "text": OTHER, "priority": "P2", "project": "app"},
]
# What stands in for a file of the reader's own.
REPORTS = {
    ".log": CLEAR,
    ".txt": CLEAR,
    ".csv": "".join(",".join(map(json.dumps, line)) + "\n" for line in [ROWS[0], *map(dict.values, ROWS)]),
    ".jsonl": "".join(json.dumps(row) + "\n" for row in ROWS),
}


@pytest.fixture
async def shell(bot, slack, model, tmp_path):
    """Runs a line, where the bot has one corrected report and `gatepost` is on the PATH."""
    team = Team(slack)
    model.always["chat"] = lambda request: calls(("check_inbox", {})) if "tools" in request else "OK"
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "gatepost").write_text(f'#!/bin/sh\nexec {shlex.join(GATEPOST)} "$@"\n')
    (folder / "gatepost").chmod(0o700)
    for name in ("agent", "docs", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    bot.env.pop("GATEPOST_DATABASE_URL", None)
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in bot.env.items()))
    bot.policy("")
    await bot.start()
    _, card = await team.report()
    await team.ben.click(card, "Correct")
    await team.ben.submit(affected_system="exports")
    await slack.until(lambda: "exports" in card.content)
    await bot.stop()
    options = {"cwd": tmp_path, "env": {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}}

    async def run(line):
        line = line.replace(".venv/bin/gatepost", "gatepost")
        for name, suffix in re.findall(r"(?<!>) ([\w-]+)(\.csv|\.jsonl|\.log|\.txt)\b", line):
            if not (tmp_path / (name + suffix)).exists():
                (tmp_path / (name + suffix)).write_text(REPORTS[suffix])
        if re.match(r"gatepost (run|demo .*--no-browser)", line):
            process = await start(f"exec {line}", command=["sh", "-c"], stderr=subprocess.STDOUT, **options)
            await process.stdout.readuntil(b"Ctrl-C" if "demo" in line else b'"ready"')
            process.send_signal(signal.SIGTERM)
            assert await process.wait() == 0, line
            return
        typed = ["", slack.delivery.signing_secret if "--public-url" in line else "", "", "", ""]
        done = await gatepost(line, command=["bash", "-o", "pipefail", "-c"], typed=typed, **options)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
async def test_a_pages_commands_work(page, shell):
    for line in commands(page):
        words = [word for word in shlex.split(line, comments=True) if not re.match(r"[A-Z_]+=", word)]
        if words and words[0] == "make":
            subprocess.run(["make", "--dry-run", *words[1:]], cwd=ROOT, check=True, capture_output=True)  # noqa: ASYNC221
        elif benchmark := re.search(r"python3? -m (tests\.[\w.]+)", line):
            assert importlib.util.find_spec(benchmark[1]), line
        elif "pytest" in line:
            assert all(
                (ROOT / word.partition("::")[0]).exists() for word in words if word.startswith("tests")
            )
        elif not re.match(NOT_RUN, " ".join(words) + " "):
            await shell(line)
