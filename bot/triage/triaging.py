"""The job that runs one revision of a report through the gates."""

import asyncio
import functools

import structlog

from agent.triage.gate import clean
from agent.triage.local import Match
from agent.work import arrivals
from agent.work.duplicates import link_matches
from agent.work.moment import Moment
from agent.work.settling import settle
from bot.metrics import REPORTS, TOKENS
from bot.triage import reactions
from bot.triage.desk import Desk
from bot.triage.parts import with_files_read
from bot.triage.publishing import publish
from schemas.record import Record
from schemas.triage import TriageResult

log = structlog.get_logger()

# How long an alert waits for the chat model, before the built-in one stands in.
_URGENT_PATIENCE_SECONDS = 1.5
# How long a report waits for an attached file, before it goes on without.
_URGENT_FILE_SECONDS, _FILE_SECONDS = 3, 60
# In a rush, model calls are started first, and the rest is done while they are awaited.
_STARTING, _MATCHING, _FINISHING = 1, 2, 3


async def triage(desk: Desk, report_id: int, revision: int) -> None:
    record = await desk.reports.get(report_id)
    if record and record.revision > revision:
        return  # A later job has it.
    if record and record.triaged < revision:
        await desk.give_way(record, _STARTING)
        seen = asyncio.create_task(reactions.show_seen(desk, record))
        try:
            with desk.services.pace.triaging():
                await _triage(desk, await _with_files(desk, record))
            await publish(desk, report_id)
        finally:
            await seen
    else:
        await publish(desk, report_id)


async def _triage(desk: Desk, record: Record) -> None:
    if record.revision > 1:  # Its lesson, if it has one, has changed with its text.
        await desk.learn()
    cleaned = clean(record.text)
    audience = asyncio.ensure_future(desk.audience.seen_from(record.channel))
    reading = await desk.pipeline.read(cleaned.text)

    async def find_matches() -> list[Match]:
        await desk.give_way(record, _MATCHING)
        visible = await audience
        found = await desk.memory.match(record.id, reading, visible) if cleaned.text else []
        if found and record.found_urgent and not record.result:
            # Now, in order of arrival: the model may finish the reports of one outage in any order.
            await desk.update(record.id, lambda moment, stored: link_matches(moment, stored, found, visible))
        return found

    async def conclude(result: TriageResult) -> Record | None:
        matches, visible = await matching, await audience

        def write(moment: Moment, stored: Record) -> None:
            is_newest = stored.revision == record.revision
            if result.outcome == "ignored":
                if is_newest:
                    arrivals.erase(moment, stored)
            elif settle(moment, stored, record.revision, result, matches, visible):
                reactions.foresee(stored)  # Here it costs no commit of its own.
                if text_has_grown:
                    moment.ledger.set_fingerprint(stored, reading.fingerprint)

        return await desk.update(record.id, write)

    has_files = any(part.files for part in record.parts)
    text_has_grown = record.revision > 1 or has_files
    # The screen has let everything through already, except what came with a file that was yet to be read.
    has_more_to_screen = record.revision == 1 and has_files and not record.awaits_files
    screened = record.requested or not has_more_to_screen or not cleaned.text
    run = functools.partial(
        desk.pipeline.triage,
        str(record.id),
        cleaned,
        reading,
        # Only lessons make the model calls wait for Slack to say who can see what.
        visible=await audience if desk.memory.has_lessons else record.channel.__eq__,
        requested=screened,
        urgent=record.found_urgent,
        asker=record.reporter,
    )
    matching = asyncio.create_task(find_matches())
    answering = asyncio.create_task(run(stand_in="always"))
    try:
        if record.found_urgent and desk.services.model and not record.calls:
            await asyncio.wait([answering], timeout=_URGENT_PATIENCE_SECONDS)
            if not answering.done():
                await conclude(await run(stand_in="at once"))
                await publish(desk, record.id)
        result = await answering
        await desk.give_way(record, _FINISHING)
        if result.outcome == "ignored":  # First, since no one would come back for an erased report's eyes.
            await reactions.withdraw(desk, record)
        stored = await conclude(result)
    finally:
        matching.cancel()
        answering.cancel()
    overtaken = record.revision == 1 and stored and stored.triaged > 1
    if overtaken:  # Its eyes may have come after the later outcome.
        await reactions.withdraw(desk, record)
    _count(result)


async def _with_files(desk: Desk, record: Record) -> Record:
    unread = [part for part in record.parts if part.awaits_files]
    if not unread:
        return record
    patience = _URGENT_FILE_SECONDS if record.found_urgent and not record.result else _FILE_SECONDS
    read = await asyncio.gather(*(with_files_read(desk.services.slack, part, patience) for part in unread))

    def fill(_moment: Moment | None, report: Record) -> None:
        report.parts = [read[unread.index(part)] if part in unread else part for part in report.parts]

    await desk.update(record.id, fill)
    fill(None, record)
    return record


def _count(result: TriageResult) -> None:
    REPORTS.labels(result.outcome, result.engine).inc()
    for step in result.trace:
        TOKENS.labels(step.stage).inc(step.tokens)
    facts = {"report": result.id, "outcome": result.outcome, "stage": result.stage, "engine": result.engine}
    log.info("triaged", **facts, urgent=result.urgent, ms={step.stage: step.ms for step in result.trace})
    if result.model_error:
        log.warning("the chat model did not answer", report=result.id, error=result.model_error)
