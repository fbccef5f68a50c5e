"""Answers to people who call on the bot: by mention, by shortcut, or by inviting it."""

from agent.work.arrivals import stands_alone
from bot.slack.api import Json
from bot.slack.blocks import Message, link
from bot.triage import intake
from bot.triage.desk import Desk
from bot.triage.parts import part_of, record_of

_HOW_TO_ASK = "Describe a problem, or mention me in its thread, and I will triage it. See `/triage help`."
_HELLO = {
    "all": "Hello! Post a problem here, and I will triage it in its thread.",
    "mention": "Hello! Mention me in a problem report or its thread, and I will triage it.",
}
_SECOND_LINE = "`/triage help` shows the queue's commands. For your email, send me a direct message."


async def triage_on_request(desk: Desk, channel: str, message: Json) -> str:
    """Triage this message, whatever the screen would say. Returns what to tell the person who asked."""
    directory = desk.services.directory
    if not (await directory.channel(channel)).joined:
        return "I can only triage in channels that I am in. Invite me, or report it with `/triage`."
    known = await desk.change(lambda moment: moment.ledger.message(channel, message["ts"]))
    if desk.services.poster.is_own(message) and not known:
        return "That message is my own. Use this on a problem report."
    new = record_of(channel, message, part_of(message, directory.bot_user))
    record = await desk.open_report(new)
    if record is None:
        return "That message has been deleted."
    if record.trial_channel:
        return "Noted. This channel is on trial, so its cards go to a private channel."
    if record.quiet:
        return f"That repeats report #{record.duplicate_of}, and is counted there."
    report = link(desk.permalink(record), f"report #{record.id}")
    return f"Triaging it as {report}." if record is new else f"That is {report}. Its card is in its thread."


async def answer(desk: Desk, channel: str, thread: str, ts: str, user: str) -> None:
    """For a mention that is no report by itself. In a thread it asks for that thread to be triaged."""
    services = desk.services
    if record := await desk.change(lambda moment: moment.ledger.in_thread(channel, thread)):
        known = {"ts": record.ts, "user": record.reporter}
        await services.slack.whisper(channel, user, await triage_on_request(desk, channel, known), thread)
        return
    said = {} if thread == ts else await _thread(desk, channel, thread)
    opening, reply = said.get(thread), said.get(ts)
    if opening and await _is_meant(desk, opening, reply):
        told = await triage_on_request(desk, channel, opening)
        if reply:
            await intake.receive(desk, channel, reply)
    elif reply and part_of(reply, services.directory.bot_user).text:
        told = await triage_on_request(desk, channel, reply)
    else:
        told = ""
    if (await desk.audience.rules(channel)).trial:
        await services.slack.whisper(channel, user, told or _HOW_TO_ASK, None if thread == ts else thread)
    elif not told:
        await services.poster.show(f"help:{channel}:{ts}", channel, Message(_HOW_TO_ASK), thread=thread)


async def introduce(desk: Desk, channel: str, joined_at: str) -> None:
    if hello := _HELLO.get((await desk.audience.rules(channel)).mode):
        message = Message(f"{hello}\n{_SECOND_LINE}")
        await desk.services.poster.show(f"hello:{channel}:{joined_at}", channel, message)


async def _is_meant(desk: Desk, opening: Json, reply: Json | None) -> bool:
    """Whether a mention is about the thread's first message, and not a report in a thread of chat."""
    if opening.get("subtype") == "tombstone" or desk.services.poster.is_own(opening):
        return False
    bot_user = desk.services.directory.bot_user
    if not reply or not stands_alone(desk.local, part_of(reply, bot_user)):
        return True
    return desk.local.screen(await desk.pipeline.read(part_of(opening, bot_user).text)) != "chatter"


async def _thread(desk: Desk, channel: str, thread: str) -> dict[str, Json]:
    return {message["ts"]: message for message in await desk.services.slack.thread(channel, thread)}
