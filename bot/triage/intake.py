"""Stores what a message adds to the reports, and enqueues the work. Doing it twice changes nothing."""

from agent.triage.gate import is_long_enough
from agent.work import arrivals
from agent.work.moment import Moment
from bot.slack.api import Json
from bot.triage.desk import Desk
from bot.triage.parts import is_from_bot, mentions, part_of, record_of
from schemas.record import Record

_SAID_BY_SOMEONE = {None, "bot_message", "file_share", "me_message", "thread_broadcast"}
_REVIVED_BY_EDIT_SECONDS = 86400


async def receive(desk: Desk, channel: str, message: Json) -> None:
    if message.get("subtype") not in _SAID_BY_SOMEONE or desk.services.poster.is_own(message):
        return
    bot_user = desk.services.directory.bot_user
    part, mentioned = part_of(message, bot_user), mentions(message, bot_user)
    thread = message.get("thread_ts") or part.ts
    if thread == part.ts:
        needs_answer = not await _receive_post(desk, record_of(channel, message, part), mentioned)
    elif is_from_bot(message):  # To answer a bot in a thread is how loops start.
        return
    else:
        broadcast = message.get("subtype") == "thread_broadcast"
        needs_answer = not await _receive_reply(desk, record_of(channel, message, part), mentioned, broadcast)
    if mentioned and needs_answer and not is_from_bot(message):
        await desk.services.jobs.enqueue("triage.mention", channel, thread, part.ts, message["user"])


async def receive_edit(desk: Desk, channel: str, message: Json, at: float, before: Json | None) -> None:
    bot_user = desk.services.directory.bot_user
    part = part_of(message, bot_user)
    part.edited_at = part.edited_at or at
    newly_mentioned = mentions(message, bot_user) and not (before and mentions(before, bot_user))
    earlier = before and part_of(before | {"ts": part.ts}, bot_user)
    if earlier and not newly_mentioned and arrivals.says_the_same(part, earlier):
        return  # A link preview, or a new reply.

    def edit(moment: Moment) -> Record | None:
        known = moment.ledger.message(channel, part.ts)
        if record := moment.ledger.get(known and known.report_id):
            arrivals.edit_part(moment, record, part)
        return record

    if record := await desk.change(edit):
        await desk.enqueue(record)
    elif before and (newly_mentioned or at - float(part.ts) < _REVIVED_BY_EDIT_SECONDS):
        await receive(desk, channel, message)  # It was chatter, or its edit has overtaken it.


async def _receive_post(desk: Desk, new: Record, mentioned: bool) -> bool:
    """Whether the message has a card of its own."""
    rules = await desk.audience.rules(new.channel)
    (part,) = new.parts
    has_files = bool(part.files or part.unread_files)
    if (rules.mode == "mention" and not mentioned) or not (part.text or has_files):
        return False
    reading = await desk.pipeline.read(part.text)
    kind = desk.local.screen(reading) if part.text else "report"
    # A log may say what its few words do not. A mention overrules the screen, unless it is a mere "hi".
    is_report = kind != "chatter" or bool(part.files) or (mentioned and is_long_enough(part.text))
    new.requested, new.found_urgent, new.trial_channel = mentioned, kind == "urgent", rules.trial

    def store(moment: Moment) -> Record | None:
        if known := moment.ledger.message(new.channel, new.ts):
            return moment.ledger.get(known.report_id)
        earlier = None if mentioned else moment.ledger.newest_by(new.channel, new.reporter)
        if earlier and arrivals.follows(desk.local, earlier, part, kind):
            earlier.found_urgent |= new.found_urgent
            return arrivals.add_part(moment, earlier, part, new.reporter)
        return arrivals.start(moment, new, reading.fingerprint) if is_report else None

    return await _enqueue(desk, await desk.change(store), new)


async def _receive_reply(desk: Desk, new: Record, mentioned: bool, broadcast: bool) -> bool:
    """Whether the reply has a card of its own."""
    (part,) = new.parts
    rules = await desk.audience.rules(new.channel)
    raised = mentioned or (broadcast and rules.mode != "mention")
    reading = await desk.pipeline.read(part.text) if raised else None

    def store(moment: Moment) -> Record | None:
        if known := moment.ledger.message(new.channel, new.ts):
            return moment.ledger.get(known.report_id)
        record = moment.ledger.in_thread(new.channel, new.thread)
        if reading and _is_new_matter(new, record, mentioned) and arrivals.stands_alone(desk.local, part):
            new.found_urgent, new.trial_channel = desk.local.screen(reading) == "urgent", rules.trial
            return arrivals.start(moment, new, reading.fingerprint)
        heard = record and (arrivals.awaits_answers(record) or (mentioned and record.status != "resolved"))
        if record and heard and arrivals.adds_something(desk.local, record, part, new.reporter):
            arrivals.add_part(moment, record, part.model_copy(update={"in_thread": True}), new.reporter)
        return record

    return await _enqueue(desk, await desk.change(store), new)


def _is_new_matter(new: Record, record: Record | None, mentioned: bool) -> bool:
    if record is None:
        return not mentioned  # A mention may be about the thread's first message, which its job reads.
    is_general_thread = record.ts != record.thread and record.reporter != new.reporter
    is_after_the_end = record.resolved_at is not None and float(new.ts) > record.resolved_at
    return is_after_the_end or is_general_thread


async def _enqueue(desk: Desk, record: Record | None, new: Record) -> bool:
    await desk.enqueue(record)
    return record is not None and record.ts == new.ts and not record.trial_channel
