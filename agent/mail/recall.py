"""What a conversation remembers beside its messages, and what the model's words refer to in it."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict

from agent.mail.pointer import Pointer
from agent.mail.transport.quotes import FORWARD_PREFIX, REPLY_PREFIX
from agent.text import clip
from schemas.mail import MailSummary

_MAILS_KEPT = 100
_FILES_KEPT = 30
_PEOPLE_KEPT = 8


class Seen(BaseModel):
    id: str
    pointer: Pointer
    subject: str
    senders: list[str]
    recipients: list[str]
    opened: bool = False


class SharedFile(BaseModel):
    name: str
    content_type: str
    size: int
    source: dict[str, Any]
    """Whatever the chat needs to fetch it."""
    turns_ago: int = 0
    used: bool = False


def topic(subject: str) -> str:
    """A subject without its Re: and Fwd:."""
    subject = " ".join(subject.split())
    while prefix := REPLY_PREFIX.match(subject) or FORWARD_PREFIX.match(subject):
        subject = subject[prefix.end() :].lstrip()
    return subject.casefold()


def _words(subject: str) -> set[str]:
    return set(re.findall(r"[\u3400-\u9fff]|\w+", topic(subject)))


class Recall(BaseModel):
    """This is a stored format."""

    model_config = ConfigDict(hide_input_in_errors=True)

    mailbox: str = ""
    count: int = 0
    mails: list[Seen] = []
    """The most recently shown is last."""
    files: list[SharedFile] = []

    def new_turn(self, shared: Iterable[SharedFile]) -> None:
        for file in self.files:
            file.turns_ago += 1
        self.files = [*self.files, *shared][-_FILES_KEPT:]

    def note(self, mails: Iterable[MailSummary], *, opened: bool = False) -> list[str]:
        """Their ids: small numbers, which a model copies without slips."""
        noted = [self._seen(mail, opened) for mail in mails]
        ids = [seen.id for seen in noted]
        self.mails = ([seen for seen in self.mails if seen.id not in ids] + noted[::-1])[-_MAILS_KEPT:]
        return ids

    def _seen(self, mail: MailSummary, opened: bool) -> Seen:
        known = next((seen for seen in self.mails if seen.pointer.key == mail.ref.key), None)
        self.count += not known
        return Seen(
            id=known.id if known else str(self.count),
            pointer=Pointer.to(mail),
            subject=clip(mail.subject, 500),
            senders=[who.address.lower() for who in (mail.sender, *mail.reply_to)[:_PEOPLE_KEPT]],
            recipients=[who.address.lower() for who in (*mail.to, *mail.cc)[:_PEOPLE_KEPT]],
            opened=opened or bool(known and known.opened),
        )

    def by_id(self, name: str) -> Seen | None:
        name = name.strip().removeprefix("#")
        return next((seen for seen in self.mails if name in (seen.id, seen.pointer.message_id)), None)

    def answered_by(self, subject: str, to: set[str]) -> Seen | None:
        """The mail that a draft plainly replies to, though the model did not name it."""
        is_reply, words = bool(REPLY_PREFIX.match(subject)), _words(subject)
        from_them = [seen for seen in self.mails if to.intersection(seen.senders)]
        with_them = [seen for seen in self.mails if is_reply and to.intersection(seen.recipients)]
        if same := [seen for seen in with_them + from_them if topic(seen.subject) == topic(subject)]:
            return sorted(same, key=lambda seen: seen.opened)[-1]
        alike = [seen for seen in from_them if 2 * len(words & _words(seen.subject)) > len(words)]
        return sorted(alike, key=lambda seen: seen.opened)[-1] if is_reply and alike else None

    def forwarded_by(self, subject: str) -> Seen | None:
        same = [seen for seen in self.mails if topic(seen.subject) == topic(subject)]
        return (
            sorted(same, key=lambda seen: seen.opened)[-1] if same and FORWARD_PREFIX.match(subject) else None
        )

    def use_files(self, names: set[str]) -> None:
        for file in self.files:
            file.used |= file.name in names

    def fresh_files(self) -> list[SharedFile]:
        """Shared with this message or the one before, and on no draft yet."""
        return [file for file in self.files if file.turns_ago <= 1 and not file.used]
