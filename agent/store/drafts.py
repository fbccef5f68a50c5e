"""Drafts and their states. Every change of state is one conditional update."""

import time
from collections.abc import Iterable
from typing import Any, Literal

import sqlalchemy as sa

from agent.store.database import Repository, reads, writes
from agent.store.tables.mail import accounts, attachments, drafts
from schemas.approval import WAITING, Approval, Place, Proposal, Status
from schemas.mail import Attachment, SendOutcome

_IS_WAITING = drafts.c.status.in_(WAITING)
_LONGEST_SEND_SECONDS = 900


def _move(connection: sa.Connection, status: Status, *where: sa.ColumnElement[bool], **more: Any) -> bool:
    change = {"status": status, "changed_at": time.time(), "settled": False} | more
    return bool(connection.execute(drafts.update().where(*where), change).rowcount)


def void_waiting(connection: sa.Connection, user: str) -> None:
    _move(connection, "voided", drafts.c.owner == user, _IS_WAITING)


def _approvals(connection: sa.Connection, *where: sa.ColumnElement[bool], limit: int) -> list[Approval]:
    newest = drafts.select().where(*where).order_by(drafts.c.created_at.desc()).limit(limit)
    return [
        Approval(place=Place(user=row.owner, channel=row.channel, thread=row.thread), **row._asdict())
        for row in connection.execute(newest)
    ]


def _delete(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> None:
    connection.execute(
        attachments.delete().where(attachments.c.draft.in_(sa.select(drafts.c.id).where(*where)))
    )
    connection.execute(drafts.delete().where(*where))


class Drafts(Repository):
    @writes
    def add(
        self,
        connection: sa.Connection,
        draft_id: str,
        place: Place,
        proposal: Proposal,
        files: Iterable[Attachment],
        *,
        lifetime: float,
        replaces: str | None = None,
    ) -> Literal["added", "signed out", "too late"]:
        """Adding the same id again changes nothing."""
        if connection.scalar(sa.select(drafts.c.id).where(drafts.c.id == draft_id)):
            return "added"
        account = connection.scalar(sa.select(accounts.c.account).where(accounts.c.owner == place.user))
        if not account or account.address != proposal.draft.sender:
            return "signed out"
        own = drafts.c.owner == place.user
        if replaces and not _move(connection, "superseded", drafts.c.id == replaces, own, _IS_WAITING):
            return "too late"
        now = time.time()
        where = {"id": draft_id, "owner": place.user, "channel": place.channel, "thread": place.thread}
        times = {"created_at": now, "changed_at": now, "expires_at": now + lifetime}
        state = {"proposal": proposal, "status": "pending", "settled": False}
        connection.execute(drafts.insert(), where | times | state)
        for position, file in enumerate(files):
            connection.execute(
                attachments.insert(), {"draft": draft_id, "position": position, "content": file.content}
            )
        return "added"

    @reads
    def get(self, connection: sa.Connection, draft_id: str) -> Approval | None:
        return next(iter(_approvals(connection, drafts.c.id == draft_id, limit=1)), None)

    @reads
    def files(self, connection: sa.Connection, approval: Approval) -> tuple[Attachment, ...]:
        stored = sa.select(attachments.c.content).where(attachments.c.draft == approval.id)
        contents = connection.scalars(stored.order_by(attachments.c.position))
        return tuple(
            Attachment(filename=info.filename, content_type=info.content_type, content=content)
            for info, content in zip(approval.proposal.files, contents, strict=True)
        )

    @writes
    def claim(self, connection: sa.Connection, draft_id: str, user: str, clicked_at: float) -> bool:
        """True for the one caller that may send. A click from before a failure or a restore is void."""
        untouched = drafts.c.changed_at == drafts.c.created_at
        return _move(
            connection,
            "sending",
            drafts.c.id == draft_id,
            drafts.c.owner == user,
            drafts.c.expires_at > time.time(),
            _IS_WAITING,
            untouched | (drafts.c.changed_at < clicked_at),
            outcome=None,
        )

    @writes
    def finish(self, connection: sa.Connection, approval: Approval, outcome: SendOutcome) -> None:
        under_way = drafts.c.status.in_(("sending", "unknown"))
        _move(connection, outcome.status, drafts.c.id == approval.id, under_way, outcome=outcome)
        if not connection.scalar(sa.select(accounts.c.owner).where(accounts.c.owner == approval.place.user)):
            void_waiting(connection, approval.place.user)

    @writes
    def close(self, connection: sa.Connection, draft_id: str, status: Status) -> bool:
        return _move(connection, status, drafts.c.id == draft_id, _IS_WAITING)

    @writes
    def expire(self, connection: sa.Connection) -> None:
        _move(connection, "expired", _IS_WAITING, drafts.c.expires_at <= time.time())

    @writes
    def note_card(
        self, connection: sa.Connection, approval: Approval, card: str | None, settled: bool
    ) -> None:
        same = (drafts.c.id == approval.id, drafts.c.changed_at == approval.changed_at)
        changed = connection.execute(drafts.update().where(*same), {"card": card, "settled": settled})
        if changed.rowcount and settled and not approval.waiting:
            connection.execute(attachments.delete().where(attachments.c.draft == approval.id))

    @reads
    def unsettled(self, connection: sa.Connection, user: str | None = None) -> list[str]:
        """One person's; or everyone's, but for those that a job is still sending."""
        abandoned = drafts.c.changed_at < time.time() - _LONGEST_SEND_SECONDS
        whose = drafts.c.owner == user if user else (drafts.c.status != "sending") | abandoned
        return list(connection.scalars(sa.select(drafts.c.id).where(drafts.c.settled == sa.false(), whose)))

    @reads
    def waiting(self, connection: sa.Connection, user: str, limit: int) -> list[Approval]:
        return _approvals(connection, drafts.c.owner == user, _IS_WAITING, limit=limit)

    @reads
    def in_conversation(self, connection: sa.Connection, place: Place) -> list[Approval]:
        """Those that wait and the last few others, newest first. A card belongs to its own thread too."""
        here = drafts.c.thread == place.thread
        if place.thread:
            here |= drafts.c.card == place.thread
        own = (drafts.c.owner == place.user, here)
        found = _approvals(connection, *own, _IS_WAITING, limit=20)
        found += _approvals(connection, *own, ~_IS_WAITING, limit=6)
        return sorted(found, key=lambda approval: approval.created_at, reverse=True)

    @writes
    def erase(self, connection: sa.Connection, user: str) -> None:
        _delete(connection, drafts.c.owner == user)

    @writes
    def forget_before(self, connection: sa.Connection, cutoff: float) -> None:
        _delete(connection, drafts.c.changed_at < cutoff, drafts.c.settled, ~_IS_WAITING)
