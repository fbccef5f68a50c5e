"""Checks of the Slack app. They only read."""

import asyncio
import re
from collections.abc import AsyncIterator

import aiohttp
from pydantic import SecretStr

from agent.errors import GatepostError
from bot.admin.findings import Finding
from bot.slack.api import Json, SlackApi, SlackRefusal, SlackUnsure
from bot.slack.directory import Channel, Directory
from bot.slack.manifest import SCOPES
from schemas.policy import Policy
from schemas.settings import Settings

WHERE_TO_FIND = {
    "SLACK_BOT_TOKEN": "Install App > Bot User OAuth Token",
    "SLACK_APP_TOKEN": "Basic Information > App-Level Tokens, with the scope connections:write",
    "SLACK_SIGNING_SECRET": "Basic Information > App Credentials > Signing Secret",
}
_PATIENCE_SECONDS = 10


class BadToken(GatepostError):
    def __init__(self, variable: str, fault: str) -> None:
        super().__init__(f"{variable} {fault}. Copy it from the app's page: {WHERE_TO_FIND[variable]}.")


async def check_bot_token(settings: Settings, http: aiohttp.ClientSession) -> tuple[SlackApi, Json]:
    """Returns the API, and who the token belongs to."""
    api = _api("SLACK_BOT_TOKEN", settings.slack_bot_token, "xoxb-", settings, http)
    return api, await _ask("SLACK_BOT_TOKEN", api, "auth.test")


async def check_app_token(settings: Settings, http: aiohttp.ClientSession) -> None:
    api = _api("SLACK_APP_TOKEN", settings.slack_app_token, "xapp-", settings, http)
    await _ask("SLACK_APP_TOKEN", api, "apps.connections.open")


def check_signing_secret(settings: Settings) -> None:
    """Only its form: Slack offers no way to try it."""
    secret = settings.slack_signing_secret.get_secret_value() if settings.slack_signing_secret else ""
    if not re.fullmatch("[0-9a-f]{32}", secret):
        raise BadToken("SLACK_SIGNING_SECRET", "should be 32 hexadecimal digits")


async def slack_findings(
    settings: Settings, policy: Policy, http: aiohttp.ClientSession
) -> AsyncIterator[Finding]:
    api, identity = await check_bot_token(settings, http)
    yield Finding("ok", "Slack", f"@{identity['user']} in {identity['team']}")
    headers = {name.lower(): value for name, value in (await api.client.auth_test()).headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(",", " ").split()
    if missing := [f"{scope} (to {use})" for scope, use in SCOPES.items() if scope not in granted]:
        remedy = "Add under OAuth & Permissions, then reinstall the app."
        yield Finding("fail", "Scopes", f"Missing {', '.join(missing)}. {remedy}")
    else:
        yield Finding("ok", "Scopes", f"all {len(SCOPES)} are granted")
    if {"channels:read", "groups:read", "users:read"} <= set(granted):
        directory = Directory(api, identity)
        for finding in _channel_findings(await directory.own_channels(), policy):
            yield finding
        for user in _named_members(policy):
            if (await directory.person(user)).external:
                remedy = f'Use "Copy member ID" in their profile, and mend {settings.policy_file}.'
                yield Finding("fail", "People", f"{user} is nobody in this workspace. {remedy}")


async def delivery_findings(settings: Settings, http: aiohttp.ClientSession) -> AsyncIterator[Finding]:
    if settings.slack_signing_secret and not settings.slack_app_token:
        check_signing_secret(settings)
        yield Finding("ok", "Events", "by HTTP; the signing secret has the right form")
    else:
        await check_app_token(settings, http)
        yield Finding("ok", "Events", "by Socket Mode")


def _channel_findings(joined: list[Channel], policy: Policy) -> list[Finding]:
    def find(name: str) -> Channel | None:
        return next((each for each in joined if each.is_called(name)), None)

    trials = {rules.trial_channel for rules in policy.channels.values() if rules.trial_channel}
    named = {*policy.channels, *trials, policy.escalation.incident_channel or ""} - {""}
    faults = [
        f"The bot is not in #{name}. Check the name, and type /invite @Gatepost there."
        for name in sorted(named)
        if not find(name)
    ] + [
        f"#{name} is a trial channel, which others can read. Make it private, and share it with no one."
        for name in sorted(trials)
        if (channel := find(name)) and not channel.is_secluded
    ]
    if faults:
        return [Finding("fail", "Channels", fault) for fault in faults]
    if not joined:
        return [Finding("warn", "Channels", "None yet. Type /invite @Gatepost where people report problems.")]
    modes = (f"#{each.name} ({policy.channel(each.id, each.name).mode})" for each in joined)
    return [Finding("ok", "Channels", ", ".join(modes))]


def _named_members(policy: Policy) -> list[str]:
    names = {policy.escalation.oncall, *(system.owner for system in policy.systems.values())}
    return sorted(name for name in names if name and re.fullmatch(r"[UW](?=.*\d)[A-Z0-9]+", name))


def _api(
    variable: str, token: SecretStr | None, prefix: str, settings: Settings, http: aiohttp.ClientSession
) -> SlackApi:
    """A secret that was pasted in the wrong place is sent nowhere."""
    if token is None:
        raise BadToken(variable, "is not set")
    if not token.get_secret_value().startswith(prefix):
        raise BadToken(variable, f"should start with {prefix}")
    return SlackApi(http, token.get_secret_value(), settings.slack_api_url)


async def _ask(variable: str, api: SlackApi, method: str) -> Json:
    try:
        return await asyncio.wait_for(api.call_once(method), _PATIENCE_SECONDS)
    except SlackRefusal as refusal:
        raise BadToken(variable, f"was refused by Slack ({refusal.code})") from None
    except (SlackUnsure, TimeoutError):
        raise SlackUnsure(
            f"No answer from {api.client.base_url}. Check the network, and try again in a minute."
        ) from None
