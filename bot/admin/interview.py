"""The questions of `gatepost init`. Each answer is saved as soon as it has passed its check."""

import asyncio
import getpass
import json
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import aiohttp
import typer

from agent.errors import GatepostError
from agent.model_errors import ModelError, ModelSetupError
from bot.admin import slack_checks
from bot.admin.env_file import update_env_file
from bot.admin.findings import Finding
from bot.config.settings import ENV_FILE, read_variables, settings_from
from bot.slack.api import SlackUnsure
from bot.slack.manifest import manifest
from schemas.settings import Settings

Answers = dict[str, str]
Check = Callable[[Settings, aiohttp.ClientSession], Awaitable[str]]

POLICY_TEMPLATE = Path(__file__).with_name("gatepost.toml")
_SERVERS = {
    "openai": "https://api.openai.com/v1",
    "deepseek": "https://api.deepseek.com",
    "ollama": "http://localhost:11434/v1",
}


class Interview:
    def __init__(self, public_url: str | None) -> None:
        self._known = read_variables()
        by_http = "SLACK_SIGNING_SECRET" in self._known and "SLACK_APP_TOKEN" not in self._known
        self.public_url = public_url or (self._known.get("GATEPOST_PUBLIC_URL") if by_http else None)
        if self.public_url and not self.public_url.startswith("https://"):
            raise GatepostError("Slack sends events only to a public URL that starts with https://.")

    def run(self) -> None:
        declared = quote(json.dumps(manifest(self.public_url), separators=(",", ":")), safe="")
        _heading("1. Open this link, create the Slack app, and install it to your workspace")
        typer.echo(f"https://api.slack.com/apps?new_app=1&manifest_json={declared}")

        _heading("2. Paste its tokens")
        self._settle("Slack", lambda: self._token("SLACK_BOT_TOKEN"), _bot_token)
        if self.public_url:
            by_http = {"GATEPOST_PUBLIC_URL": self.public_url, "SLACK_APP_TOKEN": ""}
            self._settle("Events", lambda: self._token("SLACK_SIGNING_SECRET") | by_http, _signing_secret)
        else:
            self._settle("Events", lambda: self._token("SLACK_APP_TOKEN"), _app_token)

        _heading("3. Choose a chat model")
        typer.echo("With none, the built-in model triages, and mail works by forms.")
        self._settle("Chat model", self._model, _chat_model)

        _heading("4. Start it")
        typer.echo(f"Your answers are in {ENV_FILE}. {_offer_policy(settings_from(self._known).policy_file)}")
        typer.echo("Type /invite @Gatepost in a channel. Then run `gatepost doctor` and `gatepost run`.")

    def _settle(self, subject: str, ask: Callable[[], Answers], check: Check) -> None:
        while True:
            answers = ask()
            known = {name: value for name, value in (self._known | answers).items() if value}
            try:
                Finding("ok", subject, asyncio.run(_checked(check, settings_from(known)))).show()
                break
            except GatepostError as error:
                Finding("fail", subject, str(error)).show()
                may_pass = isinstance(error, SlackUnsure | ModelError) and not isinstance(
                    error, ModelSetupError
                )
                if may_pass and _ask("Keep it unchecked? (yes or no)", "no").lower() in ("y", "yes"):
                    break
        update_env_file(answers)
        for name, value in answers.items():
            if os.environ.get(name, "").strip() not in ("", value):
                Finding(
                    "warn", subject, f"{name} in your environment comes before {ENV_FILE}. Unset it."
                ).show()
        self._known = known

    def _token(self, name: str) -> Answers:
        return {
            name: _ask(f"{name} ({slack_checks.WHERE_TO_FIND[name]})", self._known.get(name, ""), secret=True)
        }

    def _model(self) -> Answers:
        names = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "GATEPOST_MODEL")
        url, key, model = (self._known.get(name, "") for name in names)
        current = url or (_SERVERS["openai"] if key or model else "none")
        server = _ask(f"Server ({', '.join(_SERVERS)}, the URL of another, or none)", current)
        server = _SERVERS.get(server.lower(), server)
        if server.lower() == "none":
            return dict.fromkeys(names, "")
        if server != current:  # One server's key is never tried on another.
            url, key, model = server, "", ""
        key = _ask("API key (empty if it needs none)", key, secret=True)
        model = _ask("Model name (empty for the default at OpenAI or DeepSeek)", model)
        return dict(zip(names, (url, key, model), strict=True))


def _heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)


def _ask(question: str, current: str, *, secret: bool = False) -> str:
    prompt = f"{question} [{'Enter keeps it' if secret else current}]: " if current else f"{question}: "
    try:
        answer = getpass.getpass(prompt) if secret and sys.stdin.isatty() else input(prompt)
    except EOFError:
        raise GatepostError(
            f"The answers ended early. Those that passed are in {ENV_FILE}: run `gatepost init` again."
        ) from None
    finally:
        if not sys.stdin.isatty():
            typer.echo()
    return answer.strip().strip("\"'") or current


def _offer_policy(path: Path) -> str:
    try:
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(POLICY_TEMPLATE.read_bytes())
            return f"{path} shows what your team can set."
    except OSError as error:
        raise GatepostError(f"Cannot write {path}: {error.strerror}.") from None
    return f"Your {path} was left as it is."


async def _checked(check: Check, settings: Settings) -> str:
    async with aiohttp.ClientSession() as http:
        return await check(settings, http)


async def _bot_token(settings: Settings, http: aiohttp.ClientSession) -> str:
    _, identity = await slack_checks.check_bot_token(settings, http)
    return f"@{identity['user']} in {identity['team']}"


async def _app_token(settings: Settings, http: aiohttp.ClientSession) -> str:
    await slack_checks.check_app_token(settings, http)
    return "by Socket Mode"


async def _signing_secret(settings: Settings, _http: aiohttp.ClientSession) -> str:
    slack_checks.check_signing_secret(settings)
    return "by HTTP. Once the bot runs, verify the request URL under Event Subscriptions."


async def _chat_model(settings: Settings, _http: aiohttp.ClientSession) -> str:
    if not settings.has_chat_model:
        return "none: the built-in model will triage"
    from bot.admin.model_checks import check_chat_model  # It is slow to import.

    return await check_chat_model(settings)
