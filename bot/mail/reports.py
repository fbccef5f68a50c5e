"""The two jobs joined. Nothing from a mailbox reaches a channel but the text that its owner submits."""

import json
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail import letters
from agent.mail.drafting import draft_id
from agent.mail.pointer import Pointer
from agent.mail.transport.errors import MailError
from agent.store.accounts import personal_note
from agent.text import head_and_tail
from bot.mail.cards import report as cards
from bot.mail.cards.inbox import REPORT
from bot.mail.errands import Errand, form_key
from bot.mail.office import Office, actor
from bot.slack.api import Json
from bot.slack.blocks import Message, link, submitted
from bot.triage import Desk
from schemas.mail import MailSummary
from schemas.record import Record

_ORIGIN = "mail:"


class Reports:
    def __init__(self, app: AsyncApp, office: Office, desk: Desk) -> None:
        self._office, self._services, self._desk = office, office.services, desk
        office.errands.register("mail.report", self._file)
        office.errands.register("mail.follow_up", self._follow_up, "chat")
        office.errands.register("mail.update", self._update)
        desk.watchers.append(self._watch)
        desk.email_update = self._email_update

        @app.action(REPORT)
        async def clicked(ack: AsyncAck, body: Json, action: Json) -> None:
            view_id = await office.open_form(body, cards.waiting("Fetching the mail…"))
            self._services.background.soon(self._preview(actor(body), view_id, action["value"]))
            await ack()

        @app.view(cards.REPORT_FORM)
        async def submit(ack: AsyncAck, body: Json, view: Json) -> None:
            values = submitted(view)
            data = json.loads(view["private_metadata"]) | {"to": values["channel"], "text": values["text"]}
            await office.errands.start("mail.report", actor(body), form_key(view), data)
            await ack()

    async def _preview(self, user: str, view_id: str, pointer: str) -> None:
        try:
            mail = await self._office.accounts.use(user, Pointer.model_validate_json(pointer).read)
            channels = await self._desk.channels_for(await self._services.directory.person(user))
            if not channels:
                raise MailError("Gatepost is in no channel where you could report. Invite it to one first.")
            view = cards.report_form(head_and_tail(letters.as_report(mail), cards.LONGEST), channels, pointer)
        except MailError as error:
            view = cards.waiting(str(error))
        await self._services.slack.call("views.update", view_id=view_id, view=view)

    async def _file(self, errand: Errand) -> None:
        channel, origin = errand.data["to"], f"{_ORIGIN}{errand.key}"
        if channel not in [each.id for each in await self._desk.channels_for(errand.person)]:
            raise MailError("You can no longer report in that channel. Nothing was posted.")
        mail = await self._office.accounts.use(errand.user, Pointer.model_validate(errand.data).read)
        summary = mail.model_dump(mode="json", include=set(MailSummary.model_fields))
        await self._keep(personal_note(errand.user, origin), {"mail": summary, "drafted": []})
        report_id = await self._desk.file(
            f"{errand.user}:{errand.key}", channel, errand.user, errand.data["text"], origin=origin
        )
        if record := await self._desk.reports.get(report_id):
            text = (
                f"{link(self._desk.permalink(record), 'Reported')} in <#{channel}>. "
                "If it needs more detail, or when it is resolved, I will draft a reply for you to approve."
            )
            await self._office.errands.say(errand, Message(text))

    async def _watch(self, record: Record) -> None:
        if (record.origin or "").startswith(_ORIGIN) and (occasion := _occasion(record)):
            await self._office.errands.start(
                "mail.follow_up", record.reporter, occasion, {"report": record.id}
            )

    async def _follow_up(self, errand: Errand) -> None:
        office, record = self._office, await self._desk.reports.get(errand.data["report"])
        if not record or not (occasion := _occasion(record)):
            return
        note = personal_note(errand.user, record.origin or "")
        source = await self._services.notes.get(note)
        if not source or occasion in source["drafted"]:
            return
        resolved = record.status == "resolved"
        if not await office.drafting.resume(occasion):
            last = await office.drafts.get(source["drafted"][-1]) if source["drafted"] else None
            await office.drafting.write(
                occasion,
                errand.author,
                letters.resolution(record) if resolved else letters.questions(record),
                answering=MailSummary.model_validate(source["mail"]),
                why=f"Your report of this mail {'is resolved' if resolved else 'needs more detail'}.",
                replaces=last.id if last and last.waiting else None,
            )
        await self._keep(note, source | {"drafted": [*source["drafted"], occasion]})

    async def _email_update(self, report_id: int, user: str, click: str) -> None:
        await self._office.errands.start("mail.update", user, draft_id(user, click), {"report": report_id})

    async def _update(self, errand: Errand) -> None:
        office, new_id = self._office, draft_id(errand.user, errand.key)
        record = await self._desk.reports.get(errand.data["report"])
        if not record or await office.drafting.resume(new_id):
            return
        write = partial(office.drafting.write, new_id, errand.author, letters.update(record))
        if record.origin and (
            source := await self._services.notes.get(personal_note(errand.user, record.origin))
        ):
            await write(answering=MailSummary.model_validate(source["mail"]))
        else:
            me = (await office.accounts.require(errand.user)).address
            why = "This update is addressed to you. Click Edit to choose who gets it."
            await write(to=[me], subject=letters.update_subject(record), why=why)

    async def _keep(self, note: str, source: Json) -> None:
        await self._services.notes.put(note, source, seconds=self._services.settings.retention_days * 86400)


def _occasion(record: Record) -> str | None:
    """The id of the draft that the report's present state calls for."""
    if record.status == "resolved":
        return draft_id(record.key, "resolved", str(record.times_resolved))
    return draft_id(record.key, *sorted(record.questions)) if record.questions else None
