"""The one wiring file."""

import asyncio
import functools
import signal
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import aiohttp
import structlog
from aiohttp import web

from agent.errors import GatepostError
from agent.llm import ChatModel
from agent.store.locks import Locks
from agent.store.notes import Notes
from agent.store.opening import open_database
from agent.store.posts import PostLog
from agent.store.running import sole_use
from bot import heap, home, mail, triage
from bot.background import Background
from bot.config import load_policy
from bot.jobs import Jobs
from bot.logs import configure_logs
from bot.services import Services
from bot.slack.api import SlackApi
from bot.slack.connection import connected, create_bolt_app
from bot.slack.directory import Directory
from bot.slack.poster import Poster
from schemas.settings import Settings

log = structlog.get_logger()


async def serve(settings: Settings) -> None:
    """Run until SIGTERM or Ctrl-C."""
    configure_logs(settings.log_level)
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)

    async def run() -> None:
        async with running(settings):
            heap.settle()
            await asyncio.Future()

    bot, signalled = asyncio.create_task(run()), asyncio.create_task(stopping.wait())
    await asyncio.wait([bot, signalled], return_when=asyncio.FIRST_COMPLETED)
    signalled.cancel()
    if bot.cancel():  # Also while it is starting: it may have acked something already.
        log.info("draining")
    with suppress(asyncio.CancelledError):
        await bot


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Services]:
    """The whole bot. On leaving it stops listening, lets its jobs finish, and closes what it opened."""
    async with AsyncExitStack() as stack:
        services = await _open_services(settings, stack)
        app = create_bolt_app(settings, services.slack, services.directory, services.pace)
        home.install(app, services)
        await mail.install(app, services, await triage.install(app, services))

        services.background.every(3600, functools.partial(_forget_old, services))
        services.background.every(60, functools.partial(heap.tidy, services.pace), at_start=False)
        shared = services.database.is_postgres
        services.background.every(2 if shared else 10, services.jobs.rescue.look)
        if shared:
            services.background.every(1, services.locks.keep_alive)

        def catch_up() -> None:
            for chore in services.catch_ups:
                services.background.soon(chore())

        await stack.enter_async_context(services.jobs.running())
        await stack.enter_async_context(services.background.running())
        await stack.enter_async_context(connected(settings, services.slack, app, services.site, catch_up))
        log.info("ready", engine=services.model.name if services.model else "built-in")
        yield services


async def _open_services(settings: Settings, stack: AsyncExitStack) -> Services:
    if not settings.slack_bot_token or not (settings.slack_app_token or settings.slack_signing_secret):
        raise GatepostError(
            "Set SLACK_BOT_TOKEN, and SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP). "
            "`gatepost init` walks you through it."
        )
    policy = load_policy(settings.policy_file)
    stack.enter_context(sole_use(settings))
    database = open_database(settings, has_sole_use=True)
    stack.callback(database.close)
    locks = Locks(database)
    stack.callback(locks.close)
    model = ChatModel(settings) if settings.has_chat_model else None
    if model:
        stack.push_async_callback(model.close)
    http = await stack.enter_async_context(aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(30)))
    slack = SlackApi(http, settings.slack_bot_token.get_secret_value(), settings.slack_api_url)
    directory = Directory(slack, await slack.call("auth.test"))
    return Services(
        settings=settings,
        policy=policy,
        model=model,
        database=database,
        notes=Notes(database),
        locks=locks,
        jobs=Jobs(database, locks, settings.data_dir),
        background=Background(),
        http=http,
        slack=slack,
        directory=directory,
        poster=Poster(slack, PostLog(database), locks, {directory.bot_id, directory.bot_user}),
        site=web.Application(),
        resources=await stack.enter_async_context(AsyncExitStack()),
    )


async def _forget_old(services: Services) -> None:
    await services.notes.drop_expired()
    await PostLog(services.database).forget_before(time.time() - services.settings.retention_days * 86400)
    await services.jobs.forget_finished()
