"""Who is signed in to which mailbox, their conversations, and their digests."""

import time

import sqlalchemy as sa

from agent.store.database import Repository, reads, upsert, writes
from agent.store.drafts import void_waiting
from agent.store.tables.mail import accounts, conversations, digests
from agent.store.tables.shared import notes
from schemas.account import Account, DigestPlan


def personal_note(user: str, name: str) -> str:
    """The key for a note that logging out erases."""
    return f"mail:{user}:{name}"


def _account(connection: sa.Connection, user: str) -> Account | None:
    found: Account | None = connection.scalar(sa.select(accounts.c.account).where(accounts.c.owner == user))
    return found


def _sign_out(connection: sa.Connection, user: str) -> None:
    connection.execute(accounts.delete().where(accounts.c.owner == user))
    void_waiting(connection, user)


class AccountStore(Repository):
    @reads
    def get(self, connection: sa.Connection, user: str) -> Account | None:
        return _account(connection, user)

    @writes
    def put(self, connection: sa.Connection, user: str, account: Account) -> None:
        earlier = _account(connection, user)
        if earlier and earlier.address != account.address:
            void_waiting(connection, user)
        upsert(connection, accounts, owner=user, account=account)

    @writes
    def swap(self, connection: sa.Connection, user: str, old: Account, new: Account | None) -> bool:
        """Renews or ends a sign-in, unless the person has meanwhile made another, or logged out."""
        if _account(connection, user) != old:
            return False
        if new:
            upsert(connection, accounts, owner=user, account=new)
        else:
            _sign_out(connection, user)
        return True

    @writes
    def erase(self, connection: sa.Connection, user: str) -> None:
        _sign_out(connection, user)
        connection.execute(digests.delete().where(digests.c.owner == user))
        personal = notes.c.key.startswith(personal_note(user, ""), autoescape=True)
        connection.execute(notes.delete().where(personal))


class ConversationIndex(Repository):
    """Checkpoints know neither their owner nor their age."""

    @writes
    def touch(self, connection: sa.Connection, conversation: str, user: str) -> None:
        upsert(connection, conversations, id=conversation, owner=user, touched_at=time.time())

    @reads
    def of(self, connection: sa.Connection, user: str) -> list[str]:
        return list(connection.scalars(sa.select(conversations.c.id).where(conversations.c.owner == user)))

    @reads
    def idle_since(self, connection: sa.Connection, cutoff: float) -> list[str]:
        idle = conversations.c.touched_at < cutoff
        return list(connection.scalars(sa.select(conversations.c.id).where(idle)))

    @writes
    def drop(self, connection: sa.Connection, conversation: str) -> None:
        connection.execute(conversations.delete().where(conversations.c.id == conversation))


class DigestPlans(Repository):
    @reads
    def get(self, connection: sa.Connection, user: str) -> DigestPlan | None:
        plan: DigestPlan | None = connection.scalar(sa.select(digests.c.plan).where(digests.c.owner == user))
        return plan

    @writes
    def put(self, connection: sa.Connection, user: str, plan: DigestPlan) -> None:
        if _account(connection, user):  # Or it would bring back what a logout has just erased.
            upsert(connection, digests, owner=user, due_at=plan.due_at, plan=plan)

    @writes
    def drop(self, connection: sa.Connection, user: str) -> None:
        connection.execute(digests.delete().where(digests.c.owner == user))

    @reads
    def due(self, connection: sa.Connection, now: float) -> list[tuple[str, int]]:
        """A digest waits while its owner is signed out."""
        signed_in = digests.join(accounts, accounts.c.owner == digests.c.owner)
        due = sa.select(digests.c.owner, digests.c.due_at).select_from(signed_in)
        return [(user, at) for user, at in connection.execute(due.where(digests.c.due_at <= int(now)))]
