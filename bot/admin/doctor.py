"""Every check, in the order in which an admin would mend things."""

import os
import shutil
import ssl
from collections.abc import AsyncIterator
from pathlib import Path

import aiohttp

from agent.errors import GatepostError
from agent.mail.oauth import configured_clients
from agent.store.database import Database
from agent.store.encryption import Cipher, WrongKeyError
from agent.store.opening import DATABASE_FILE, KEY_FILE, database_url, stored_key
from agent.store.upkeep.guards import NoData, proven_key
from agent.trackers import open_tracker
from bot.admin.findings import Finding
from bot.admin.model_checks import model_findings
from bot.admin.slack_checks import delivery_findings, slack_findings
from bot.config import load_policy, load_settings, policy_path
from bot.config.settings import ENV_FILE
from schemas.policy import Policy
from schemas.settings import Settings

_LITTLE_ROOM = 200 * 2**20


async def examine() -> AsyncIterator[Finding]:
    """One failure does not hide the next, unless the next depends on it."""
    try:
        settings = load_settings()
    except GatepostError as error:
        yield Finding("fail", "Settings", str(error))
        return
    yield _privacy(ENV_FILE, "Settings") or Finding("ok", "Settings", "every name and value is valid")
    policy, finding = _policy(settings)
    yield finding
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(30)) as http:
        checks = {
            "Slack": slack_findings(settings, policy, http),
            "Events": delivery_findings(settings, http),
            "Chat model": model_findings(settings, policy),
            "Database": _storage_findings(settings),
            "Tracker": _tracker_findings(settings, policy, http),
            "Mail": _mail_findings(settings),
        }
        for subject, findings in checks.items():
            try:
                async for finding in findings:
                    yield finding
            except GatepostError as error:
                yield Finding("fail", "Key" if isinstance(error, WrongKeyError) else subject, str(error))


def _policy(settings: Settings) -> tuple[Policy, Finding]:
    try:
        path = policy_path(settings)
        policy = load_policy(path)
    except GatepostError as error:
        return Policy(), Finding("fail", "Policy", str(error))
    if path.exists():
        return policy, Finding("ok", "Policy", str(path))
    return policy, Finding("ok", "Policy", f"no {path}: every channel that the bot is in is triaged")


def _privacy(path: Path, subject: str) -> Finding | None:
    if path.is_file() and path.stat().st_mode & 0o077:
        return Finding("warn", subject, f"Other users can read {path}. Run: chmod 600 {path}")
    return None


async def _storage_findings(settings: Settings) -> AsyncIterator[Finding]:
    """Makes and migrates nothing: an older bot may be running, or a restore may be next."""
    try:
        key = proven_key(settings)
    except NoData:
        stored_key(settings)
        existing = next(
            path for path in (settings.data_dir, *settings.data_dir.resolve().parents) if path.exists()
        )
        if existing.is_dir() and os.access(existing, os.W_OK):
            yield Finding("ok", "Database", "no data yet: `gatepost run` makes it")
        else:
            yield Finding(
                "fail", "Database", f"Cannot write to {settings.data_dir}. Change GATEPOST_DATA_DIR."
            )
        return
    database = Database(database_url(settings), Cipher(key))
    try:
        damage = not database.is_postgres and database.transact(
            lambda connection: connection.exec_driver_sql("PRAGMA quick_check").scalar() != "ok", write=False
        )
    finally:
        database.close()
    file, key_file = settings.data_dir / DATABASE_FILE, settings.data_dir / KEY_FILE
    if database.is_postgres:
        yield Finding("ok", "Database", f"Postgres, database {database.url.database}")
    elif damage:
        yield Finding("fail", "Database", f"{file} is damaged. Move it aside, and run `gatepost restore`.")
    elif (free := shutil.disk_usage(settings.data_dir).free) < _LITTLE_ROOM:
        yield Finding("warn", "Database", f"Only {free >> 20} MB are free beside {file}. Make room.")
    else:
        yield Finding("ok", "Database", str(file))
    if settings.secret_key:
        yield Finding("ok", "Key", "GATEPOST_SECRET_KEY opens the data")
    elif database.is_postgres:
        yield Finding("warn", "Key", f"It is only in {key_file}. Give replicas that as GATEPOST_SECRET_KEY.")
    else:
        yield _privacy(key_file, "Key") or Finding("ok", "Key", f"{key_file} opens the data")


async def _tracker_findings(
    settings: Settings, policy: Policy, http: aiohttp.ClientSession
) -> AsyncIterator[Finding]:
    if policy.tracker:
        tracker = open_tracker(policy.tracker, settings.tracker_token, http)
        await tracker.check()
        yield Finding("ok", "Tracker", f"{tracker.name} accepts the token")


async def _mail_findings(settings: Settings) -> AsyncIterator[Finding]:
    if settings.mail_ca_file:
        try:
            ssl.create_default_context(cafile=settings.mail_ca_file)
        except OSError:
            text = f"{settings.mail_ca_file} holds no certificates. Set GATEPOST_MAIL_CA_FILE to a PEM file."
            yield Finding("fail", "Mail", text)
    for client in configured_clients(settings).values():
        yield Finding("ok", "Mail", f"{client.name} sign-in returns to {client.redirect_uri}")
