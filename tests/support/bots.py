"""The unmodified bot, in the test's own process or in one that can be killed."""

import asyncio
import os
import secrets
import signal
import socket
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import aiohttp

from schemas.settings import Settings

ROOT = Path(__file__).parents[2]
GATEPOST = [sys.executable, "-m", "bot.cli"]
# The developer's own tokens and model must not reach a test. Where the embedding model is may.
_OWN_SETTINGS = ("GATEPOST_", "SLACK_", "OPENAI_")
_KEPT = ("GATEPOST_TEST_", "GATEPOST_EMBEDDING_MODEL", "GATEPOST_CACHE_DIR")


def clean_environment():
    return {k: v for k, v in os.environ.items() if not k.startswith(_OWN_SETTINGS) or k.startswith(_KEPT)}


def settings_from(env):
    fields = {
        field.alias or f"GATEPOST_{name.upper()}": field.alias or name
        for name, field in Settings.model_fields.items()
    }
    return Settings(**{fields[name]: value for name, value in env.items()})


def free_port():
    """Below the range that the system hands out, so that no connection takes it while a bot restarts."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", 12_000 + secrets.randbelow(20_000))) as probe,
        ):
            return probe.getsockname()[1]


class Bot:
    """Change `env` or call `policy` before `start`. Only one can run in the test's process at a time."""

    def __init__(self, slack, folder, env):
        self.slack, self.folder = slack, folder
        self.data_dir = folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = env | {
            "GATEPOST_DATA_DIR": str(self.data_dir),
            "GATEPOST_POLICY_FILE": str(folder / "gatepost.toml"),
            "GATEPOST_PORT": str(self.port),
        }
        folder.mkdir(exist_ok=True)
        (folder / "gatepost.toml").touch()
        self.log_file = folder / f"bot-{self.port}.log"
        self.services = self.process = None
        self._stack = AsyncExitStack()

    def policy(self, toml):
        (self.folder / "gatepost.toml").write_text(toml, encoding="utf-8")

    def without_model(self):
        self.env = {
            k: v for k, v in self.env.items() if not k.startswith("OPENAI_") and k != "GATEPOST_MODEL"
        }
        return self

    async def start(self):
        from bot.app import running

        self.services = await self._stack.enter_async_context(running(settings_from(self.env)))
        await self._ready()
        return self

    async def spawn(self, command=(*GATEPOST, "run")):
        """As `gatepost run`, with its output in `log_file`."""
        with self.log_file.open("ab") as log:
            env = clean_environment() | {"PYTHONPATH": str(ROOT)} | self.env
            self.process = await asyncio.create_subprocess_exec(
                *command, env=env, cwd=self.folder, stdout=log, stderr=log
            )
        await self._ready()
        return self

    def kill(self):
        """`kill -9`. It is not a coroutine, so that a server's hook can call it."""
        with suppress(ProcessLookupError):
            self.process.send_signal(signal.SIGKILL)

    async def stop(self):
        """As on SIGTERM: jobs under way are finished, so afterwards nothing more can happen."""
        await self._stack.aclose()
        if self.process:
            with suppress(ProcessLookupError):
                self.process.terminate()
            await self.process.wait()

    async def restart(self):
        await self.stop()
        return await (self.spawn() if self.process else self.start())

    async def settle(self):
        """Wait until no job is queued or running, to see that something did not happen. In-process only."""
        from dbos import DBOS

        quiet = 0
        while quiet < 3:
            busy = await DBOS.list_workflows_async(status=["PENDING", "ENQUEUED"], limit=1, load_input=False)
            quiet = 0 if busy else quiet + 1
            await asyncio.sleep(0.03)

    def stored_bytes(self):
        """Every byte in the data directory. Stop the bot first, if it runs in this process."""
        return b"".join(path.read_bytes() for path in self.data_dir.rglob("*") if path.is_file())

    async def _ready(self):
        async with aiohttp.ClientSession() as http, asyncio.timeout(240):
            while True:
                if self.process and self.process.returncode is not None and not self.services:
                    raise AssertionError(f"The bot exited:\n{self.log_file.read_text()}")
                with suppress(aiohttp.ClientError):
                    async with http.get(f"{self.url}/healthz") as answer:
                        if answer.ok:
                            return
                await asyncio.sleep(0.03)
