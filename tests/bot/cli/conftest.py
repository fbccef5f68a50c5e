import asyncio

import pytest
from typer.testing import CliRunner

from bot.cli.main import app


@pytest.fixture
def command(tmp_path, monkeypatch):
    """`gatepost` in the test's own process, which spares seconds of imports."""
    monkeypatch.chdir(tmp_path)

    async def run(*arguments, env=None, typed=None):
        return await asyncio.to_thread(
            CliRunner().invoke, app, [*map(str, arguments)], typed, env, catch_exceptions=False
        )

    return run
