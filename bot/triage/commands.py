"""`/triage`, and the queue's part of App Home."""

import asyncio
import re
import time

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.store.queue import Queue, View
from agent.triage.gate import clean
from agent.work.oncall import SET_BY_NOTE, set_oncall
from bot.slack.api import Json, SlackRefusal
from bot.slack.blocks import Message, mention, submitted
from bot.slack.directory import Person
from bot.slack.reading import decode
from bot.triage import forms, queue_views
from bot.triage.desk import Desk
from bot.triage.notices import unfiled_report

HELP = """\
*Post a problem in a channel that I am in, and I triage it in its thread.*
`/triage` opens a form for a report
`/triage list` shows what is open; add `mine`, `unowned` or `overdue`
`/triage search words` finds earlier reports
`/triage stats` sums up the last 30 days; add a number for another span
`/triage oncall @someone` sets who is alerted; `/triage oncall reset` goes back to `gatepost.toml`
To triage an earlier message, mention me in its thread or use its _Triage this_ shortcut."""

_VIEWS: dict[str, View] = {"": "open", "mine": "mine", "unowned": "unowned", "overdue": "overdue"}
_MEMBER_OR_GROUP = re.compile(r"<(?:@|!subteam\^)([UWS][A-Z0-9]+)(?:\|[^>]*)?>")
_LISTED, _FOUND, _ON_HOME = 20, 10, 8
_FORM_NOTE, _FORM_SECONDS = "form:", 7 * 86400


def install(app: AsyncApp, desk: Desk) -> None:
    services = desk.services
    answers = {"list": _list, "search": _search, "stats": _stats, "oncall": _oncall}

    @app.command("/triage")
    async def command(ack: AsyncAck, body: Json) -> None:
        text = body.get("text", "").strip()
        word, _, rest = " ".join(text.split()).partition(" ")

        async def answer() -> None:
            person = await services.directory.person(body["user_id"])
            message = Message("The queue is for members of this workspace.")
            if not person.external:
                message = await answers[word.lower()](desk, person, rest)
            await services.slack.respond(body["response_url"], message.text, message.blocks)

        if text.lower() in ("help", "?", "--help"):
            await ack(HELP)
            return
        if word.lower() in answers:
            services.background.soon(answer())
        else:
            view = await _report_form(desk, body["user_id"], body["channel_id"], decode(text))
            await services.slack.call("views.open", trigger_id=body["trigger_id"], view=view)
        await ack()

    @app.view(forms.REPORT)
    async def reported(ack: AsyncAck, body: Json, view: Json) -> None:
        values = submitted(view)
        cleaned = clean("\n".join(filter(None, [values["text"], values.get("steps")])))
        if not cleaned.text:
            await ack(response_action="errors", errors={"text": "Say what is wrong."})
            return
        form: Json = {"text": cleaned.text, "masked": cleaned.masked}
        await services.notes.put(_FORM_NOTE + view["id"], form, seconds=_FORM_SECONDS)
        channel = view["private_metadata"] or values["channel"]
        await services.jobs.enqueue("triage.form", view["id"], channel, body["user"]["id"])
        await ack()

    async def home(person: Person) -> list[Json]:
        channels, queue, now = await desk.audience.channels_of(person), Queue(services.database), time.time()
        views: list[View] = ["mine", "unowned", "overdue"]
        listings = await asyncio.gather(
            *(queue.listing(v, channels, person.id, now, _ON_HOME) for v in views)
        )
        return queue_views.home(dict(zip(views, listings, strict=True)), desk.permalink)

    services.home_sections.append(home)


async def file_form(desk: Desk, view_id: str, channel: str, user: str) -> None:
    services = desk.services
    if not (form := await services.notes.get(_FORM_NOTE + view_id)):
        return
    try:
        await desk.file(view_id, channel, user, form["text"], masked=form["masked"])
    except SlackRefusal as refusal:
        given_back = unfiled_report(channel, form["text"], str(refusal))
        await services.poster.show(f"unfiled:{view_id}", await services.directory.dm(user), given_back)
    await services.notes.drop(_FORM_NOTE + view_id)


async def _report_form(desk: Desk, user: str, channel_id: str, text: str) -> Json:
    directory = desk.services.directory
    if (here := await directory.channel(channel_id)).joined:
        return forms.report_form(text, here, [])
    if channels := await desk.channels_for(await directory.person(user)):
        return forms.report_form(text, None, channels)
    return forms.note("I am in none of your channels yet. Invite me to the one where problems are reported.")


async def _list(desk: Desk, person: Person, which: str) -> Message:
    if (view := _VIEWS.get(which.lower())) is None:
        return Message("Try `/triage list`, or add `mine`, `unowned` or `overdue`.")
    channels = await desk.audience.channels_of(person)
    listing = await Queue(desk.services.database).listing(view, channels, person.id, time.time(), _LISTED)
    return queue_views.listed(view, listing, desk.permalink)


async def _search(desk: Desk, person: Person, words: str) -> Message:
    if not words:
        return Message("Add some words: `/triage search invoice export`.")
    channels = await desk.audience.channels_of(person)
    number = re.fullmatch(r"#(\d{1,9})", words)
    query = clean(decode(words)).text
    ids = [int(number[1])] if number else await desk.memory.search(query, channels.__contains__, _FOUND)
    found = [record for record in await desk.reports.several(ids) if record.channel in channels]
    return queue_views.found(found, desk.permalink)


async def _stats(desk: Desk, person: Person, span: str) -> Message:
    if not (days := re.fullmatch(r"([1-9]\d{0,3}) ?(?:d|days?)?", span.lower() or "30", re.ASCII)):
        return Message("Give the span in days: `/triage stats 7`.")
    since = time.time() - int(days[1]) * 86400
    figures = await Queue(desk.services.database).stats(await desk.audience.channels_of(person), since)
    return queue_views.stats(figures, int(days[1]))


async def _oncall(desk: Desk, person: Person, who: str) -> Message:
    if who:
        named = _MEMBER_OR_GROUP.fullmatch(who)
        if not named and who.lower() != "reset":
            return Message("Pick one person or group from Slack's list: `/triage oncall @someone`.")
        if person.guest:
            return Message("Guests cannot change who is on call.")
        if named and named[1][0] != "S":
            chosen = await desk.services.directory.person(named[1])
            if chosen.external or chosen.is_bot:
                return Message("The on-call person must be a member of this workspace.")
        await desk.change(lambda moment: set_oncall(moment, named[1] if named else None, person.id))
    oncall, by = await desk.change(lambda moment: (moment.oncall, moment.ledger.note(SET_BY_NOTE)))
    if not oncall:
        return Message("No one is on call: `/triage oncall @someone`.")
    return Message(f"{mention(oncall)} is on call, as set {f'by {mention(by)}' if by else 'in the policy'}.")
