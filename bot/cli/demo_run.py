"""The demo in a terminal: one triage, and then the page if there is anyone to use it."""

import asyncio
import os
import signal
import sys
import threading
import webbrowser
from contextlib import AsyncExitStack, suppress

import typer

from agent.triage.gate import clean
from bot.cli.show import show_result
from bot.cli.terminal import progress
from bot.cli.triage_setup import open_pipeline
from bot.config import load_settings
from bot.logs import configure_logs
from bot.sandbox.demo import demonstration
from bot.sandbox.scene import CLEAR_REPORT
from schemas.settings import Settings


def run_demo(*, no_browser: bool, port: int) -> None:
    settings = load_settings()
    configure_logs("warning")
    browse = not no_browser and _someone_is_watching()
    with suppress(asyncio.CancelledError):
        asyncio.run(_demo(settings, port, serve=no_browser or browse, browse=browse))


async def _demo(real: Settings, port: int, *, serve: bool, browse: bool) -> None:
    _cancel_on(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    async with AsyncExitStack() as stack:
        with progress("Starting a local Slack, mail servers and the bot (slower the first time)"):
            demo = await stack.enter_async_context(demonstration(real, port))
        await _triage_one(demo.services.settings)
        if not serve:
            typer.echo("\nThere is no terminal or no screen here, so the demo ends.")
            typer.echo("To try both jobs on a page, run `gatepost demo --no-browser` and open its address.")
            return
        login = next(iter(demo.logins.values()))
        typer.echo(f"\nThe demo is at {typer.style(demo.url, bold=True)}")
        typer.echo("Its mailbox: " + "  ".join(f"{name} {value}" for name, value in login.items()))
        typer.echo("Ctrl-C stops it. Nothing is kept.")
        if browse:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[demo.url], daemon=True).start()
        await asyncio.Event().wait()


async def _triage_one(settings: Settings) -> None:
    cleaned = clean(CLEAR_REPORT)
    async with open_pipeline(settings, [], chat=settings.has_chat_model) as pipeline:
        with progress("Triaging a report"):
            reading = await pipeline.read(cleaned.text)
            result = await pipeline.triage("1", cleaned, reading, stand_in="always")
    show_result(result, cleaned.text)
    if result.model_error:
        typer.echo(f"The built-in model stood in. {result.model_error}")
    elif not settings.has_chat_model:
        typer.echo(
            "That was the built-in model. Mail by conversation needs a chat model: see `gatepost init`."
        )


def _cancel_on(*signals: signal.Signals) -> None:
    """A second signal, as `make` or an impatient person sends, must not cut the clearing up short."""
    task = asyncio.current_task()
    assert task
    for number in signals:
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())


def _someone_is_watching() -> bool:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME", "BROWSER")
    return sys.stdout.isatty() and (sys.platform == "darwin" or any(map(os.environ.get, screens)))
