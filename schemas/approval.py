"""A draft on its way through approval. `Proposal` is a stored format."""

from typing import Literal

from schemas.account import Private
from schemas.mail import AttachmentInfo, Contact, Draft, SendOutcome

Status = Literal[
    "pending", "sending", "sent", "failed", "unknown", "discarded", "superseded", "expired", "voided"
]
WAITING: tuple[Status, ...] = ("pending", "failed")
"""The states in which a click counts."""


class Place(Private):
    """A conversation: the top level of a person's DM, or one thread in it."""

    user: str
    channel: str
    thread: str | None = None

    @property
    def conversation(self) -> str:
        return f"chat:{self.user}:{self.thread or 'top'}"


class Original(Private):
    """The mail that a draft answers."""

    sender: Contact
    subject: str
    redirected_to: tuple[str, ...] = ()
    """Its Reply-To, where that is not its sender."""


class Proposal(Private):
    """All that a card shows. The attachments' bytes are stored apart, so `draft` holds none."""

    draft: Draft
    files: tuple[AttachmentInfo, ...] = ()
    strangers: tuple[str, ...] | None = ()
    """Recipients whom the person has never written to. None if Sent could not be searched."""
    original: Original | None = None
    why: str = ""
    """For a draft that the person did not dictate."""


class Approval(Private):
    id: str
    place: Place
    proposal: Proposal
    status: Status
    outcome: SendOutcome | None
    created_at: float
    changed_at: float
    expires_at: float
    card: str | None
    """The card's `ts`, once it is posted."""
    settled: bool
    """Nothing is owed for this status: the card shows it, and a sent mail has its copy in Sent."""

    @property
    def waiting(self) -> bool:
        return self.status in WAITING
