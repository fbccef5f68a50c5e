import asyncio
import os
import pty
import re
import signal
from subprocess import DEVNULL

import aiohttp
import pytest

from tests.support.commands import gatepost, start


@pytest.fixture
def options(tmp_path):
    (tmp_path / "tmp").mkdir()
    (tmp_path / "here").mkdir()
    yield {"cwd": tmp_path / "here", "env": {"TMPDIR": str(tmp_path / "tmp")}}
    assert [*(tmp_path / "tmp").glob("gatepost*"), *(tmp_path / "here").iterdir()] == []


async def test_run_by_a_script_it_shows_a_triage_and_ends(options):
    done = await gatepost("demo", **options)

    assert done.returncode == 0
    assert re.search(r"─ .*P[0-3] \w+ ─", done.stdout)
    assert "✓ output" in done.stdout.replace("\xa0", " ")
    assert "--no-browser" in done.stdout


async def test_it_uses_your_chat_model_and_not_your_slack_or_data(options, slack, model):
    model.always["decide"] = {"suggested_action": "Ask the scripted model"}
    options["env"] |= slack.env() | model.env() | {"GATEPOST_DATA_DIR": "mine"}

    assert "Ask the scripted model" in (await gatepost("demo", **options)).stdout
    assert slack.calls == []


async def test_ctrl_c_leaves_nothing_running(options):
    process = await start("demo", "--no-browser", start_new_session=True, **options)
    url = re.search(r"http://127\.0\.0\.1:\d+", (await process.stdout.readuntil(b"Ctrl-C")).decode())[0]
    async with aiohttp.ClientSession() as http, http.get(url) as answer:
        assert "<title>Gatepost demo" in await answer.text()

    for _ in range(2):
        os.killpg(process.pid, signal.SIGINT)
        await asyncio.sleep(0.01)

    assert await process.wait() == 0
    assert b"Traceback" not in await process.stderr.read()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


async def test_with_a_terminal_and_a_screen_it_opens_the_page(options, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o700)
    options["env"]["BROWSER"] = str(browser)
    screen, terminal = pty.openpty()
    process = await start("demo", stdout=terminal, stderr=DEVNULL, **options)
    try:
        while not opened.exists() and process.returncode is None:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        async with aiohttp.ClientSession() as http, http.get(opened.read_text().strip()) as answer:
            assert answer.ok
    finally:
        process.terminate()
        await process.wait()
        os.close(screen)
        os.close(terminal)
