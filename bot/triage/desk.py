"""What the triage listeners and jobs share, and what the mail agent may ask of them."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from agent.store.ledger import Ledger
from agent.store.reports import Reports
from agent.trackers import PagerDuty, open_tracker
from agent.triage.gate import clean
from agent.triage.local import LocalModel
from agent.triage.memory import Memory
from agent.triage.pipeline import Pipeline
from agent.work import arrivals
from agent.work.moment import Moment
from bot.services import Services
from bot.slack.directory import Channel, Person
from bot.triage.audience import Audience
from bot.triage.notices import filed_report
from schemas.record import Part, Record

T = TypeVar("T")

_URGENT_JOB, _ORDINARY_JOB = 1, 10


class Desk:
    def __init__(self, services: Services) -> None:
        settings, policy = services.settings, services.policy
        self.services, token = services, settings.tracker_token
        self.tracker = open_tracker(policy.tracker, token, services.http) if policy.tracker else None
        key = settings.pagerduty_key
        self.pager = PagerDuty(services.http, settings.pagerduty_url, key) if key else None
        self.reports = Reports(services.database)
        self.audience = Audience(services.directory, policy)
        self.local = LocalModel.load(settings)
        self.pipeline = Pipeline(self.local, policy, services.model)
        self.memory = Memory(services.database, self.local)
        self.watchers: list[Callable[[Record], Awaitable[object]]] = []
        """Called after a report's card is brought up to date, maybe more than once for one change."""
        self.email_update: Callable[[int, str, str], Awaitable[object]] | None = None
        """Called with a report's id, the person who asked, and the click's key."""

    async def change(self, work: Callable[[Moment], T], *, not_before: float = 0) -> T:
        """Apply the rules of `agent.work` in one transaction."""

        def transaction(ledger: Ledger) -> T:
            now = max(time.time(), not_before)
            return work(Moment(ledger, self.services.policy, self.pager is not None, now))

        return await self.reports.change(transaction)

    async def update(
        self, report_id: int, work: Callable[[Moment, Record], object], *, not_before: float = 0
    ) -> Record | None:
        """Change one report, if it still exists, and return it."""

        def change_one(moment: Moment) -> Record | None:
            if record := moment.ledger.get(report_id):
                work(moment, record)
            return record

        return await self.change(change_one, not_before=not_before)

    async def enqueue(self, record: Record | None) -> None:
        """Have the report triaged, if its newest text has not been."""
        if record and record.triaged < record.revision:
            priority = _URGENT_JOB if record.found_urgent else _ORDINARY_JOB
            await self.services.jobs.enqueue("triage.report", record.id, record.revision, priority=priority)

    async def learn(self, patience: float = 1) -> None:
        """A long history takes minutes to learn, and nothing waits that long."""
        await asyncio.wait([self.services.background.soon(self.memory.learn_new_lessons())], timeout=patience)

    async def give_way(self, record: Record, rank: float) -> None:
        if not record.found_urgent:
            await self.services.pace.give_way(rank)

    async def open_report(self, record: Record) -> Record | None:
        """Store a report that someone asked for. If its message is a part of one already, returns that."""
        reading = await self.pipeline.read(clean(record.text).text)
        record.requested, record.found_urgent = True, self.local.screen(reading) == "urgent"
        record.trial_channel = (await self.audience.rules(record.channel)).trial

        def store(moment: Moment) -> Record | None:
            if known := moment.ledger.message(record.channel, record.ts):
                return moment.ledger.get(known.report_id)
            return arrivals.start(moment, record, reading.fingerprint)

        stored = await self.change(store)
        await self.enqueue(stored)
        return stored

    async def file(
        self,
        key: str,
        channel: str,
        user: str,
        text: str,
        *,
        origin: str | None = None,
        masked: Sequence[str] = (),
    ) -> int:
        """Post a report in someone's name and triage it, once for each key. Returns its id; 0 if deleted."""
        cleaned = clean(text)
        ts = await self.services.poster.show(f"filed:{key}", channel, filed_report(user, cleaned.text))
        assert ts
        part = Part(ts=ts, text=cleaned.text, masked=[*masked, *cleaned.masked], shortened=cleaned.shortened)
        record = Record(channel=channel, ts=ts, thread=ts, reporter=user, parts=[part], origin=origin)
        stored = await self.open_report(record)
        return stored.id if stored else 0

    async def channels_for(self, person: Person) -> list[Channel]:
        """Where this person may file a report."""
        visible = await self.services.directory.visible_to(person)
        own = await self.services.directory.own_channels()
        return sorted((c for c in own if c.joined and c.id in visible), key=lambda channel: channel.name)

    async def visible_record(self, report_id: int, person: Person, seen_in: str = "") -> Record | None:
        """`seen_in` is the channel of a card that the person clicked, which spares asking Slack."""
        record = await self.reports.get(report_id)
        if record is None or person.external:
            return None
        on_card = bool(seen_in) and seen_in == await self.audience.card_channel(record)
        return record if on_card or record.channel in await self.audience.channels_of(person) else None

    def permalink(self, record: Record) -> str:
        return self.services.directory.permalink(record.channel, record.ts, record.thread)
