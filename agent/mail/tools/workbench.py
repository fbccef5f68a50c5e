from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.mail.accounts import Accounts
from agent.mail.drafting import Drafting
from agent.mail.prompts import Owner
from agent.mail.recall import Recall, Seen, SharedFile
from agent.mail.transport.errors import MailNotFound
from agent.store.drafts import Drafts
from schemas.approval import Place
from schemas.mail import Mail


@dataclass(frozen=True)
class Context:
    """The graph's runtime context: the way to the mailbox and its secret. It is never checkpointed."""

    place: Place
    owner: Owner
    accounts: Accounts
    drafting: Drafting
    drafts: Drafts
    download: Callable[[SharedFile], Awaitable[bytes]]


@dataclass(frozen=True)
class Workbench:
    """What one step's tools work with. They may change `recall` and `drafted`."""

    context: Context
    turn: str
    recall: Recall
    drafted: list[str]
    """The ids of this turn's drafts."""

    @property
    def user(self) -> str:
        return self.context.place.user

    def seen(self, mail_id: str) -> Seen:
        if seen := self.recall.by_id(mail_id):
            return seen
        raise MailNotFound("No mail has that id. Take one from check_inbox or search_mail.")

    async def read(self, seen: Seen) -> Mail:
        return await self.context.accounts.use(self.user, seen.pointer.read)
