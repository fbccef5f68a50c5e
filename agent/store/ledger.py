"""The reports that one transaction touches. Whatever is changed on them is saved at its end."""

import time
from typing import Any, NamedTuple, get_args

import sqlalchemy as sa

from agent.store.database import upsert
from agent.store.lessons import correction_id, write_lesson
from agent.store.posts import report_prefix, under
from agent.store.tables.shared import notes, posts
from agent.store.tables.triage import fingerprints, lessons, messages, records, reports
from schemas.record import Record
from schemas.triage import Lesson, Priority

UNRANKED = 4

# Built once: putting a statement together costs more than running it.
_ID: sa.BindParameter[Any] = sa.bindparam("wanted")
_CHANNEL: sa.BindParameter[str] = sa.bindparam("where")
GET_RECORD = sa.select(records.c.record).where(records.c.id == _ID)
_SAVE_RECORD = records.update().where(records.c.id == _ID)
_SAVE_ROW = reports.update().where(reports.c.id == _ID)
_MESSAGE = sa.select(messages.c.report_id, messages.c.deleted_at).where(
    messages.c.channel == _CHANNEL, messages.c.ts == _ID
)
_NEWEST = sa.select(sa.func.max(reports.c.id)).where(reports.c.channel == _CHANNEL)
_NEWEST_BY = _NEWEST.where(reports.c.reporter == _ID)
_NEWEST_IN = _NEWEST.where(reports.c.thread == _ID)
_DUPLICATES = sa.select(reports.c.id, reports.c.rank, reports.c.status).where(reports.c.duplicate_of == _ID)
_DROP_FINGERPRINT = fingerprints.delete().where(fingerprints.c.report_id == _ID)
_INSERT = {table: table.insert() for table in (reports, records, messages, fingerprints)}


class Known(NamedTuple):
    report_id: int | None
    deleted_at: float | None


class Ledger:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._open: dict[int, tuple[Record, str | None, dict[str, Any]]] = {}

    def get(self, report_id: int | None) -> Record | None:
        if report_id is None:
            return None
        if report_id not in self._open:
            if not (record := self._connection.scalar(GET_RECORD, {"wanted": report_id})):
                return None
            self._open[report_id] = (record, record.model_dump_json(), _row(record))
        return self._open[report_id][0]

    def message(self, channel: str, ts: str) -> Known | None:
        row = self._connection.execute(_MESSAGE, {"where": channel, "wanted": ts}).first()
        return Known(*row) if row else None

    def note(self, key: str) -> Any:
        return self._connection.scalar(sa.select(notes.c.value).where(notes.c.key == key))

    def set_note(self, key: str, value: str | None) -> None:
        upsert(self._connection, notes, key=key, value=value or "")

    def newest_by(self, channel: str, reporter: str) -> Record | None:
        return self.get(self._connection.scalar(_NEWEST_BY, {"where": channel, "wanted": reporter}))

    def in_thread(self, channel: str, thread: str) -> Record | None:
        """The report whose card is in this thread, or else the one that its first message is a part of."""
        newest = self._connection.scalar(_NEWEST_IN, {"where": channel, "wanted": thread})
        known = None if newest else self.message(channel, thread)
        return self.get(known.report_id if known else newest)

    def duplicates_of(self, original: Record) -> list[Record]:
        if not original.duplicates:
            return []
        stored = self._connection.scalars(_DUPLICATES, {"wanted": original.id}).all()
        found = filter(None, map(self.get, sorted({*stored, *self._open})))
        return [record for record in found if record.duplicate_of == original.id]

    def top_priority_under(self, original: Record) -> Priority | None:
        """Among its unresolved duplicates, without loading them."""
        rows = self._connection.execute(_DUPLICATES, {"wanted": original.id})
        ranks = [row.rank for row in rows if row.status != "resolved" and row.id not in self._open]
        here = (record for record, _, _ in self._open.values() if record.duplicate_of == original.id)
        ranks += [_rank(record) for record in here if record.status != "resolved"]
        return dict(enumerate(get_args(Priority))).get(min(ranks, default=UNRANKED))

    def linking_to(self, report_id: int) -> list[Record]:
        return self._where(reports.c.related.contains(f",{report_id},"))

    def unheard_since(self, since: float) -> list[Record]:
        return self._where(reports.c.unheard, reports.c.status == "open", reports.c.created_at > since)

    def idle_since(self, cutoff: float, limit: int) -> list[Record]:
        return self._where(reports.c.active_at < cutoff, limit=limit)

    def add(self, record: Record, fingerprint: bytes) -> None:
        row = _row(record)
        record.id = self._connection.execute(_INSERT[reports], row).inserted_primary_key[0]  # type: ignore[index]
        self._open[record.id] = (record, None, row)
        self._add_fingerprint(record, fingerprint)

    def link(self, record: Record, ts: str) -> None:
        self._connection.execute(
            _INSERT[messages], {"channel": record.channel, "ts": ts, "report_id": record.id}
        )

    def relink(self, record: Record, ts: str) -> None:
        upsert(self._connection, messages, channel=record.channel, ts=ts, report_id=record.id)

    def mark_deleted(self, channel: str, ts: str) -> None:
        upsert(self._connection, messages, channel=channel, ts=ts, deleted_at=time.time())

    def set_fingerprint(self, record: Record, fingerprint: bytes | None) -> None:
        self._connection.execute(_DROP_FINGERPRINT, {"wanted": record.id})
        self._add_fingerprint(record, fingerprint)

    def teach(self, record: Record, text: str) -> None:
        """Keep the report's corrections as a lesson."""
        lesson_id = correction_id(record.id)
        lesson = Lesson(
            id=lesson_id, text=text, labels=record.corrections, scope=record.channel, correction=True
        )
        write_lesson(self._connection, lesson_id, lesson)

    def erase(self, record: Record) -> None:
        """Remove every trace of its text. Rows of deleted messages stay."""
        self._open.pop(record.id)
        self.set_fingerprint(record, None)
        if self._connection.scalar(sa.select(lessons.c.seq).where(lessons.c.id == correction_id(record.id))):
            write_lesson(self._connection, correction_id(record.id), None)
        self._connection.execute(records.delete().where(records.c.id == record.id))
        self._connection.execute(reports.delete().where(reports.c.id == record.id))
        live = (messages.c.report_id == record.id) & messages.c.deleted_at.is_(None)
        self._connection.execute(messages.delete().where(live))

    def forget_posts(self, record: Record) -> None:
        self._connection.execute(posts.delete().where(under(report_prefix(record.id))))

    def move_channel(self, old: str, new: str) -> list[Record]:
        for record in self._where(reports.c.counted_in == old):
            record.original_channel = new
        for record in (moved := self._where(reports.c.channel == old)):
            record.channel = new
            stored = sa.select(fingerprints.c.fingerprint).where(fingerprints.c.report_id == record.id)
            self.set_fingerprint(record, self._connection.scalar(stored))
        self._connection.execute(messages.update().where(messages.c.channel == old), {"channel": new})
        self._connection.execute(posts.update().where(posts.c.channel == old), {"channel": new})
        return moved

    def save(self) -> None:
        for record, before, row in self._open.values():
            if before is None:
                self._connection.execute(_INSERT[records], {"id": record.id, "record": record})
            elif before != record.model_dump_json():
                self._connection.execute(_SAVE_RECORD, {"wanted": record.id, "record": record})
            else:
                continue
            if (fresh := _row(record)) != row:
                self._connection.execute(_SAVE_ROW, {"wanted": record.id, **fresh})

    def _add_fingerprint(self, record: Record, fingerprint: bytes | None) -> None:
        row = {"report_id": record.id, "channel": record.channel, "fingerprint": fingerprint}
        self._connection.execute(_INSERT[fingerprints], row)

    def _where(self, *conditions: sa.ColumnElement[bool], limit: int | None = None) -> list[Record]:
        query = sa.select(reports.c.id).where(*conditions).order_by(reports.c.id).limit(limit)
        return [record for record in map(self.get, self._connection.scalars(query).all()) if record]


def _rank(record: Record) -> int:
    priority = record.queue_priority
    return int(priority[1]) if priority else UNRANKED


def _row(record: Record) -> dict[str, Any]:
    return {
        "channel": record.channel,
        "thread": record.thread,
        "reporter": record.reporter,
        "status": record.status,
        "rank": _rank(record),
        "assignee": record.assignee,
        "duplicate_of": record.duplicate_of,
        "counted_in": record.original_channel,
        "related": f",{','.join(map(str, record.related))},",
        "corrected": any(value is not None for value in vars(record.corrections).values()),
        "unheard": record.unheard,
        "tokens": record.tokens,
        "created_at": record.created_at,
        "active_at": max(record.created_at, record.added_to_at, *(event.at for event in record.history[-1:])),
        "seconds_to_take": record.taken_at and record.taken_at - record.created_at,
        "seconds_to_resolve": record.resolved_at and record.resolved_at - record.created_at,
        "overdue_at": record.overdue_at,
        "due_at": min(record.timers.values(), default=None),
    }
