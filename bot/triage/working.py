"""The job behind a click on a report."""

import asyncio
from typing import cast

from agent.work.actions import Action, TooLate, Verb, act
from agent.work.moment import Moment
from bot.home import publish_home
from bot.slack.blocks import mention
from bot.slack.directory import Person
from bot.triage.desk import Desk
from bot.triage.publishing import publish
from schemas.record import Record
from schemas.triage import Labels

LABELS_NOTE = "labels:"


def refusal(person: Person) -> str:
    if person.external:
        return "Only members of this workspace can work on reports. You can add details in the thread."
    return "That report has been deleted, or is in a channel that you are not in."


async def work(
    desk: Desk, report_id: int, verb: str, user: str, channel: str, click: str, assignee: str
) -> None:
    """`channel` is where the card was clicked, and empty for App Home."""
    services = desk.services
    person = await services.directory.person(user)
    if not (record := await desk.visible_record(report_id, person, channel)):
        await tell(desk, None, user, channel, refusal(person))
    elif verb == "ticket":
        await services.jobs.enqueue("triage.ticket", report_id, user, channel, click, 0)
    elif verb == "email" and desk.email_update:
        await desk.email_update(report_id, user, click)
    else:
        labels = await services.notes.get(LABELS_NOTE + click) if verb == "correct" else None
        if verb != "correct" or labels:
            action = Action(cast(Verb, verb), user, click, assignee or None, labels and Labels(**labels))
            await _act(desk, record, action, channel)


async def tell(desk: Desk, record: Record | None, user: str, channel: str, text: str) -> None:
    """To the person who clicked, beside the card."""
    thread = record.thread if record and record.channel == channel else None
    await desk.services.slack.whisper(channel or await desk.services.directory.dm(user), user, text, thread)


async def _act(desk: Desk, record: Record, action: Action, channel: str) -> None:
    def apply(moment: Moment) -> tuple[Record | None, TooLate | None]:
        stored = moment.ledger.get(record.id)
        return stored, act(moment, stored, action) if stored else None

    stored, too_late = await desk.change(apply)
    if action.verb == "correct" or action.verb == "reopen":
        await desk.learn()
    steps = [publish(desk, record.id, clicked=True)]
    if stored and too_late:
        by = f" by {mention(stored.assignee)}" if too_late == "already taken" and stored.assignee else ""
        steps.append(tell(desk, stored, action.who, channel, f"Report #{record.id} is {too_late}{by}."))
    if not channel:
        steps.append(publish_home(desk.services, action.who))
    await asyncio.gather(*steps)
    if action.labels:
        await desk.services.notes.drop(LABELS_NOTE + action.click)
