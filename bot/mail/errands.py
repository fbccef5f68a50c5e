"""Durable work for one person. The job carries ids; its text is in an encrypted note until it is done."""

import hashlib
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import structlog

from agent.mail.accounts import SignedOut
from agent.mail.drafting import Author
from agent.mail.prompts import Owner
from agent.mail.transport.errors import MailError
from agent.store.accounts import personal_note
from bot.jobs import Queue
from bot.mail.cards import account
from bot.services import Services
from bot.slack.api import Json, SlackRefusal
from bot.slack.blocks import Message, escape, plain, section
from bot.slack.directory import Person
from schemas.approval import Place

log = structlog.get_logger()

PROGRESS = "progress"
"""The part of an errand's answer that says it is under way. A failure takes its place."""

_KEEP_SECONDS = 7 * 86400
_WAIT_FOR_SIGN_IN_SECONDS = 3600


@dataclass(frozen=True)
class Errand:
    name: str
    key: str
    person: Person
    place: Place
    """Always in the person's own DM."""
    data: Json

    @property
    def user(self) -> str:
        return self.person.id

    @property
    def id(self) -> str:
        return f"{self.name}:{self.user}:{self.key}"

    @property
    def author(self) -> Author:
        return Author(self.place, self.person.name)

    @property
    def owner(self) -> Owner:
        return Owner(self.person.name, self.person.time_zone)


Handler = Callable[[Errand], Awaitable[object]]


def interaction_key(body: Json) -> str:
    """The same for every delivery of one click, command or form."""
    marks = [body.get("trigger_id"), body.get("actions"), (body.get("view") or {}).get("id")]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:16] if any(marks) else uuid.uuid4().hex


def form_key(view: Json) -> str:
    """The same when a person submits a form again, unchanged, because Slack never got the first ack."""
    return hashlib.sha256(repr([view["id"], view["state"]]).encode()).hexdigest()[:16]


def notice(text: str) -> Message:
    """Words that may quote a server or a mail."""
    return Message(escape(text), [section(plain(text))])


class Errands:
    def __init__(self, services: Services, sign_in_buttons: list[Json]) -> None:
        self._services, self._sign_in_buttons = services, sign_in_buttons
        self._in_order: set[str] = set()

    def register(self, name: str, handler: Handler, queue: Queue = "clicks") -> None:
        """Waiting jobs are stored under the name. On the `chat` queue a conversation's run in order."""
        self._services.jobs.register(name, queue, partial(self._run, name, handler))
        if queue == "chat":
            self._in_order.add(name)

    async def start(self, name: str, user: str, key: str, data: Json | None = None) -> None:
        """Once for each key. `data` may name the DM's `channel`, and a `thread` in it."""
        data = data or {}
        await self._services.notes.put(personal_note(user, f"{name}:{key}"), data, seconds=_KEEP_SECONDS)
        partition = f"{user}:{data.get('thread')}" if name in self._in_order else None
        await self._services.jobs.enqueue(name, user, key, partition=partition)

    async def say(self, errand: Errand, message: Message, part: str = "", *, sign_in: bool = False) -> None:
        if sign_in:
            message = account.with_sign_in(message, self._sign_in_buttons)
        place = errand.place
        await self._services.poster.show(f"{errand.id}:{part}", place.channel, message, thread=place.thread)

    async def unsay(self, errand: Errand, part: str) -> None:
        with suppress(SlackRefusal):
            await self._services.poster.remove(f"{errand.id}:{part}")

    async def wait_for_sign_in(self, errand: Errand, data: Json) -> None:
        waiting: Json = {"name": errand.name, "data": data}
        key = personal_note(errand.user, "waiting")
        await self._services.notes.put(key, waiting, seconds=_WAIT_FOR_SIGN_IN_SECONDS)

    async def carry_on(self, user: str, key: str, otherwise: tuple[str, Json]) -> None:
        """Start the errand that was waiting for a sign-in."""
        waiting = await self._services.notes.get(personal_note(user, "waiting"))
        name, data = (waiting["name"], waiting["data"]) if waiting else otherwise
        await self.start(name, user, key, data)
        await self._services.notes.drop(personal_note(user, "waiting"))

    async def is_erased(self, errand: Errand) -> bool:
        return (
            await self._services.notes.get(personal_note(errand.user, f"{errand.name}:{errand.key}")) is None
        )

    async def _run(self, name: str, handler: Handler, user: str, key: str) -> None:
        services, note = self._services, personal_note(user, f"{name}:{key}")
        data = await services.notes.get(note)
        if data is None:
            return
        person = await services.directory.person(user)
        if not person.external:
            await self._attempt(handler, await self._errand(name, key, person, data))
        else:
            with suppress(SlackRefusal):  # The bot may be unable to write to an outsider.
                await self.say(await self._errand(name, key, person, data), Message(account.OUTSIDER))
        await services.notes.drop(note)

    async def _errand(self, name: str, key: str, person: Person, data: Json) -> Errand:
        channel = data.get("channel") or await self._services.directory.dm(person.id)
        return Errand(
            name, key, person, Place(user=person.id, channel=channel, thread=data.get("thread")), data
        )

    async def _attempt(self, handler: Handler, errand: Errand) -> None:
        try:
            await handler(errand)
        except SignedOut as error:
            await self.wait_for_sign_in(errand, errand.data)
            if not error.revoked:  # That has a message of its own.
                await self.say(
                    errand, notice(f"{error} Sign in, and I will carry on."), PROGRESS, sign_in=True
                )
        except MailError as error:
            await self.say(errand, notice(str(error)), PROGRESS)
        except SlackRefusal as refusal:  # Trying again would get the same answer.
            log.warning("an answer was refused", exc_info=True)
            with suppress(SlackRefusal):
                await self.say(errand, notice(f"I could not show that. {refusal}"), PROGRESS)
