"""What both jobs are built from."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from agent.llm import ChatModel
from agent.store.database import Database
from agent.store.locks import Locks
from agent.store.notes import Notes
from bot.background import Background, Chore
from bot.jobs import Jobs
from bot.pace import Pace
from bot.slack.api import Json, SlackApi
from bot.slack.directory import Directory, Person
from bot.slack.poster import Poster
from schemas.policy import Policy
from schemas.settings import Settings

HomeSection = Callable[[Person], Awaitable[list[Json]]]


@dataclass(frozen=True)
class Services:
    settings: Settings
    policy: Policy
    model: ChatModel | None
    database: Database
    notes: Notes
    locks: Locks
    jobs: Jobs
    background: Background
    http: aiohttp.ClientSession
    slack: SlackApi
    directory: Directory
    poster: Poster
    site: web.Application
    """The bot's own HTTP server, for routes."""
    resources: AsyncExitStack
    """Closed after the jobs have drained."""
    pace: Pace = field(default_factory=Pace)
    home_sections: list[HomeSection] = field(default_factory=list)
    catch_ups: list[Chore] = field(default_factory=list)
    """Run at the start and after each reconnection, when events may have been missed."""
