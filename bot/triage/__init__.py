"""The triage job in Slack: listeners store and enqueue, jobs do the work, and cards are pure functions."""

import asyncio
from functools import partial

from slack_bolt.async_app import AsyncApp

from bot.services import Services
from bot.triage import (
    catch_up,
    chores,
    clicks,
    commands,
    deleting,
    escalation,
    listeners,
    mentions,
    reactions,
    tickets,
    triaging,
    working,
)
from bot.triage.desk import Desk

__all__ = ["Desk", "install"]

_WAIT_FOR_LESSONS_SECONDS = 5


async def install(app: AsyncApp, services: Services) -> Desk:
    desk = await asyncio.to_thread(Desk, services)
    await asyncio.gather(desk.learn(_WAIT_FOR_LESSONS_SECONDS), desk.memory.index_new_reports())

    for listening in (listeners, clicks, commands):
        listening.install(app, desk)

    # Waiting jobs are stored under these names.
    register = services.jobs.register
    register("triage.report", "triage", partial(triaging.triage, desk))
    register("triage.timer", "triage", partial(chores.fire, desk))
    register("triage.react", "reactions", partial(reactions.bring_level, desk))
    register("triage.mention", "clicks", partial(mentions.answer, desk))
    register("triage.hello", "clicks", partial(mentions.introduce, desk))
    register("triage.delete", "clicks", partial(deleting.delete, desk))
    register("triage.unpage", "clicks", partial(escalation.resolve_page, desk))
    register("triage.form", "clicks", partial(commands.file_form, desk))
    register("triage.act", "clicks", partial(working.work, desk))
    register("triage.ticket", "clicks", partial(tickets.file_ticket, desk))

    every = services.background.every
    every(0.5, chores.Sweeper(desk).sweep)
    every(2, desk.memory.learn_new_lessons)
    every(3600, partial(chores.expire_old_reports, desk))
    history = catch_up.CatchUp(desk)
    services.catch_ups.append(history.run)
    every(catch_up.EVERY_SECONDS, history.run, at_start=False)
    await history.mark_new_channels()
    return desk
