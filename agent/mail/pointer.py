"""Finds a mail again, even after it was moved or its folder renumbered."""

from typing import Self

from agent.mail.transport import Mailbox
from agent.mail.transport.errors import MailNotFound
from schemas.account import Private
from schemas.mail import Mail, MailRef, MailSummary

_LONGEST_ID = 300  # A pointer must fit in a button.


class Pointer(Private):
    key: str
    message_id: str | None = None

    @classmethod
    def to(cls, mail: MailSummary) -> Self:
        usable = mail.message_id and len(mail.message_id) <= _LONGEST_ID
        return cls(key=mail.ref.key, message_id=mail.message_id if usable else None)

    async def read(self, mailbox: Mailbox) -> Mail:
        try:
            return await mailbox.read(MailRef.from_key(self.key))
        except MailNotFound:
            if self.message_id and (moved := await mailbox.find(self.message_id)):
                return await mailbox.read(moved.ref)
            raise
