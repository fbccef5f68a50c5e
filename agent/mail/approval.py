"""The approval graph, one per draft: interrupt (the card) → click → claim → SMTP → outcome.

The graph holds ids only. What may happen is decided by the draft's row, so any node can run twice.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from agent.mail.accounts import Accounts, SignedOut
from agent.mail.transport import Mailbox
from agent.mail.transport.errors import LoginRejected, MailError
from agent.store.checkpoints import Saver
from agent.store.drafts import Drafts
from agent.store.locks import Locks
from schemas.approval import Approval, Place, Proposal
from schemas.mail import Attachment, Draft, SendOutcome

ShowCard = Callable[[Approval], Awaitable[str | None]]
"""Posts or updates the card, and returns its `ts`. None means that Slack will not show it."""

_QUICK_SEND_SECONDS = 0.5
_LOOK_IN_SENT_SECONDS = 3600
_INTERRUPTED = SendOutcome(status="unknown", reason="Gatepost stopped while it was sending this mail.")


class AlreadyDecided(MailError):
    def __init__(self) -> None:
        super().__init__("That draft is no longer waiting, so it was not changed. Its card shows why.")


class Click(TypedDict):
    action: Literal["send", "discard", "replace"]
    user: str
    at: float


class State(TypedDict, total=False):
    draft: str
    click: Click
    waiting: bool


@dataclass(frozen=True)
class Context:
    approval: Approval
    add_successor: Callable[[], Awaitable[None]] | None = None


class Approvals:
    def __init__(
        self, drafts: Drafts, accounts: Accounts, saver: Saver, locks: Locks, show: ShowCard, lifetime: float
    ) -> None:
        self.drafts = drafts
        self._accounts, self._saver, self._locks = accounts, saver, locks
        self._show, self._lifetime = show, lifetime
        graph = StateGraph(State, context_schema=Context)
        graph.add_node("wait", _wait)
        graph.add_edge(START, "wait")
        graph.add_conditional_edges("wait", lambda state: state["click"]["action"])
        for action, node in (("send", self._send), ("discard", self._discard), ("replace", _replace)):
            graph.add_node(action, node)
            graph.add_conditional_edges(action, lambda state: "wait" if state["waiting"] else END)
        self._graph = graph.compile(checkpointer=saver)

    async def propose(
        self,
        draft_id: str,
        place: Place,
        proposal: Proposal,
        files: tuple[Attachment, ...],
        replaces: str | None = None,
    ) -> None:
        """Freeze a draft and show its card. Doing so again with the same id adds nothing."""

        async def add() -> None:
            result = await self.drafts.add(
                draft_id, place, proposal, files, lifetime=self._lifetime, replaces=replaces
            )
            if result != "added":
                raise SignedOut() if result == "signed out" else AlreadyDecided()

        if replaces:
            await self._resume(replaces, Click(action="replace", user=place.user, at=time.time()), add)
        await add()
        await self.settle(draft_id)

    async def decide(self, draft_id: str, click: Click) -> None:
        await self._resume(draft_id, click, None)

    async def settle(self, draft_id: str) -> None:
        """Do whatever is still owed for the draft's present status."""
        async with self._locks.hold(f"draft:{draft_id}"):
            await self._settle(draft_id)

    async def settle_all(self, user: str | None = None) -> None:
        await self.drafts.expire()
        unsettled = await self.drafts.unsettled(user)
        for failure in await asyncio.gather(*map(self.settle, unsettled), return_exceptions=True):
            if failure:
                raise failure

    async def _resume(
        self, draft_id: str, click: Click, add_successor: Callable[[], Awaitable[None]] | None
    ) -> None:
        async with self._locks.hold(f"draft:{draft_id}"):
            approval = await self.drafts.get(draft_id)
            if not approval or approval.place.user != click["user"]:
                return
            if approval.waiting:
                await self._pause_at_card(approval)
                resume: Command[Any] = Command(resume=click)
                context = Context(approval, add_successor)
                await self._graph.ainvoke(resume, _thread(draft_id), context=context, durability="exit")
            await self._settle(draft_id)

    async def _pause_at_card(self, approval: Approval) -> None:
        """Start the graph, unless it is at its interrupt. An error may have left it elsewhere."""
        if not (await self._graph.aget_state(_thread(approval.id))).interrupts:
            start = State(draft=approval.id)
            await self._graph.ainvoke(
                start, _thread(approval.id), context=Context(approval), durability="exit"
            )

    async def _discard(self, state: State, runtime: Runtime[Context]) -> State:
        await self.drafts.close(state["draft"], "discarded")
        return {"waiting": False}

    async def _send(self, state: State, runtime: Runtime[Context]) -> State:
        """The claim and the sending share a node, so that no checkpoint can resume between them."""
        approval, click = runtime.context.approval, state["click"]
        draft = await self._whole(approval)
        if not await self.drafts.claim(approval.id, click["user"], click["at"]):
            await self.drafts.expire()
            return {"waiting": True}

        async def hand_over(mailbox: Mailbox) -> SendOutcome:
            if mailbox.login.address != draft.sender:
                raise MailError("You are now signed in to another mailbox.")
            outcome = await self._accounts.transport.send(mailbox.login, draft)
            if outcome.login_rejected:
                raise LoginRejected(outcome.reason)
            return outcome

        async def attempt() -> SendOutcome:
            try:
                outcome = await self._accounts.use(click["user"], hand_over)
            except MailError as error:
                outcome = SendOutcome(status="failed", reason=str(error))
            await self.drafts.finish(approval, outcome)
            return outcome

        sending = asyncio.create_task(attempt())
        try:
            if not (await asyncio.wait([sending], timeout=_QUICK_SEND_SECONDS))[0]:
                with suppress(Exception):  # Trouble with Slack must not cut a mail short.
                    await self._show(approval.model_copy(update={"status": "sending"}))
            return {"waiting": (await sending).status == "failed"}
        finally:
            sending.cancel()

    async def _settle(self, draft_id: str) -> None:
        approval = await self.drafts.get(draft_id)
        if not approval or approval.settled:
            return None
        if approval.status == "sending":  # We hold the lock, so whoever claimed it has died.
            await self.drafts.finish(approval, _INTERRUPTED)
            return await self._settle(draft_id)
        if approval.status == "unknown" and await self._found_in_sent(approval):
            refused = approval.outcome.refused if approval.outcome else ()
            await self.drafts.finish(approval, SendOutcome(status="sent", refused=refused))
            return await self._settle(draft_id)
        if approval.waiting:
            await self._pause_at_card(approval)
        card = await self._show(approval)
        if card is None and approval.waiting:
            await self.drafts.close(draft_id, "voided")
            return await self._settle(draft_id)
        if not approval.waiting:
            await self._saver.adelete_thread(_thread_id(draft_id))
        done = (
            await self._copied_to_sent(approval)
            if approval.status == "sent"
            else approval.status != "unknown"
        )
        given_up = time.time() > approval.changed_at + _LOOK_IN_SENT_SECONDS
        return await self.drafts.note_card(approval, card, done or given_up)

    async def _found_in_sent(self, approval: Approval) -> bool:
        message_id = approval.proposal.draft.message_id
        with suppress(MailError):
            return await self._accounts.use(approval.place.user, lambda box: box.in_sent(message_id))
        return False

    async def _copied_to_sent(self, approval: Approval) -> bool:
        async def copy(mailbox: Mailbox) -> None:
            if mailbox.login.address == approval.proposal.draft.sender:
                await mailbox.ensure_sent_copy(await self._whole(approval))

        with suppress(MailError):
            await self._accounts.use(approval.place.user, copy)
            return True
        return False

    async def _whole(self, approval: Approval) -> Draft:
        files = await self.drafts.files(approval) if approval.proposal.files else ()
        return approval.proposal.draft.model_copy(update={"attachments": files})


async def _wait(state: State) -> State:
    return {"click": interrupt(state["draft"])}


async def _replace(state: State, runtime: Runtime[Context]) -> State:
    assert runtime.context.add_successor
    await runtime.context.add_successor()
    return {"waiting": False}


def _thread_id(draft_id: str) -> str:
    return f"draft:{draft_id}"


def _thread(draft_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": _thread_id(draft_id)}}
