import signal
import sys
from importlib.metadata import version

from tests.support.commands import gatepost, start


async def test_help_imports_nothing_heavy(tmp_path):
    done = await gatepost(
        "--help", cwd=tmp_path, command=[sys.executable, "-X", "importtime", "-m", "bot.cli"]
    )

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"aiohttp", "numpy", "openai", "pydantic_settings", "rich", "sqlalchemy"}


async def test_the_version_is_the_packages(tmp_path):
    assert (await gatepost("--version", cwd=tmp_path)).stdout == f"gatepost {version('gatepost')}\n"


async def test_a_fault_is_one_line_and_a_failing_exit(tmp_path):
    done = await gatepost("run", cwd=tmp_path, env={"GATEPOST_PROT": "80"})

    assert done.returncode == 1
    assert done.stderr == (
        "gatepost: GATEPOST_PROT in the environment is not a setting. Did you mean GATEPOST_PORT?\n"
    )


async def test_a_mistyped_policy_path_does_not_open_every_channel_to_triage(tmp_path, slack):
    done = await gatepost("run", cwd=tmp_path, env=slack.env() | {"GATEPOST_POLICY_FILE": "polcy.toml"})
    assert (done.returncode, slack.calls) == (1, [])
    assert "There is no polcy.toml" in done.stderr


async def test_ctrl_c_ends_a_command_quietly(tmp_path):
    process = await start("init", cwd=tmp_path)
    await process.stdout.readuntil(b"SLACK_BOT_TOKEN")
    process.send_signal(signal.SIGINT)
    process.stdin.close()  # A signal that lands just before the read is acted on only after it.

    assert await process.wait() == 130
    assert await process.stderr.read() == b""
