"""The chat graph, one per conversation: message → model ⇄ tools → answer. It never interrupts."""

import json
import time
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agent.llm import ChatModel, Message
from agent.mail import prompts, tools, window
from agent.mail.caveats import caveat
from agent.mail.recall import Recall, SharedFile
from agent.mail.tools import Context
from agent.model_errors import ModelError
from agent.store.accounts import ConversationIndex
from agent.store.checkpoints import Saver
from agent.store.locks import Locks

MOST_STEPS = 8
LONGEST_MESSAGE = 12_000
_MOST_CALLS_A_STEP = 12
_TOO_MANY_CALLS = f"Error: at most {_MOST_CALLS_A_STEP} calls at a time."
_OUT_OF_STEPS = "I stopped after several steps without finishing. Try asking for one thing at a time."
_NO_ANSWER = "The model gave no answer to that. Try other words."


class Turn(TypedDict):
    id: str
    text: str
    files: list[dict[str, Any]]
    steps: int
    drafted: list[str]
    answer: str
    trouble: str


class State(TypedDict, total=False):
    """Plain data only, with all text nested: see `open_checkpoints`."""

    authenticated: bool
    turn: Turn
    messages: list[Message]
    recall: dict[str, Any]


@dataclass(frozen=True)
class Answer:
    text: str
    """The model's Markdown."""
    trouble: str
    """Gatepost's own words, where the model did not finish."""
    caveat: str


class Chat:
    def __init__(self, model: ChatModel, saver: Saver) -> None:
        self._model, self._saver = model, saver
        graph = StateGraph(State, context_schema=Context)
        graph.add_node("model", self._think)
        graph.add_node("tools", _use_tools)
        graph.add_edge(START, "model")
        graph.add_conditional_edges("model", _after_model)
        graph.add_edge("tools", "model")
        self._graph = graph.compile(checkpointer=saver)

    async def answer(self, turn_id: str, text: str, files: list[SharedFile], context: Context) -> Answer:
        """Hold the conversation's lock. The same id again resumes the turn, or repeats its answer."""
        conversation = context.place.conversation
        config: RunnableConfig = {"configurable": {"thread_id": conversation}}
        begun = (await self._graph.aget_state(config)).values.get("turn", {}).get("id") == turn_id
        shared = [file.model_dump() for file in files]
        turn = Turn(id=turn_id, text=text, files=shared, steps=0, drafted=[], answer="", trouble="")
        # Each step is saved before the next, so that a rerun makes the same tool calls, and no second card.
        state = await self._graph.ainvoke(
            None if begun else State(turn=turn), config, context=context, durability="sync"
        )
        await self._saver.aprune([conversation])
        said, drafts = state["turn"]["answer"], await context.drafts.in_conversation(context.place)
        doubt = caveat(said, state["messages"], drafts) if state["authenticated"] else ""
        return Answer(said, state["turn"]["trouble"], doubt)

    async def _think(self, state: State, runtime: Runtime[Context]) -> State:
        context, turn = runtime.context, state["turn"].copy()
        user = context.place.user
        account = await context.accounts.store.get(user)
        update = State(authenticated=account is not None, turn=turn, messages=state.get("messages", []))
        if not turn["steps"]:
            update |= _opening(state, account.address if account else None)
        update["messages"] = window.fit(update["messages"])
        turn["steps"] += 1
        if turn["steps"] > MOST_STEPS:
            turn["trouble"] = _OUT_OF_STEPS
            return update

        if account:
            signs = bool(await context.drafting.signature(user))
            drafts = await context.drafts.in_conversation(context.place)
            prompt, offered = (
                prompts.signed_in(context.owner, account.address, signs, drafts),
                tools.SIGNED_IN,
            )
        else:
            prompt, offered = prompts.signed_out(context.owner), [tools.SIGNED_OUT]
        try:
            request = [{"role": "system", "content": prompt}, *update["messages"]]
            reply = await self._model.converse(request, offered, asker=user)
        except ModelError as error:
            turn["trouble"] = f"The model could not answer. {error}"
            return update
        # Half an emoji, which a cut-off answer can end in, cannot be stored.
        whole = json.dumps(reply.message, ensure_ascii=False).encode(errors="replace")
        reply = replace(reply, message=json.loads(whole))
        if reply.tool_calls or reply.text:
            update["messages"].append(reply.message)
        if not reply.tool_calls:
            turn["answer"] = reply.text + ("…" if reply.text and reply.cut_off else "")
            turn["trouble"] = "" if reply.text else _NO_ANSWER
        return update


def _opening(state: State, address: str | None) -> State:
    recall, earlier = Recall.model_validate(state.get("recall", {})), state.get("messages", [])
    if address and recall.mailbox not in ("", address):
        recall, earlier = Recall(files=recall.files), []
    recall.mailbox = address or recall.mailbox
    files = [SharedFile.model_validate(file) for file in state["turn"]["files"]]
    recall.new_turn(files)
    said = "\n".join([state["turn"]["text"], *(f"[I shared a file: {file.name}]" for file in files)]).strip()
    messages = [*window.without_unanswered_calls(earlier), {"role": "user", "content": said}]
    return {"messages": messages, "recall": recall.model_dump()}


def _after_model(state: State) -> str:
    return "tools" if state["messages"][-1].get("tool_calls") else END


async def _use_tools(state: State, runtime: Runtime[Context]) -> State:
    turn = state["turn"].copy()
    turn["drafted"] = list(turn["drafted"])
    bench = tools.Workbench(
        runtime.context, turn["id"], Recall.model_validate(state["recall"]), turn["drafted"]
    )
    messages = list(state["messages"])
    for number, call in enumerate(state["messages"][-1]["tool_calls"]):
        name, given = call["function"]["name"], call["function"]["arguments"]
        result = await tools.run(bench, name, given) if number < _MOST_CALLS_A_STEP else _TOO_MANY_CALLS
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return {"messages": messages, "recall": bench.recall.model_dump(), "turn": turn}


class Conversations:
    """Erasing chats, which works with or without a model."""

    def __init__(self, index: ConversationIndex, saver: Saver, locks: Locks) -> None:
        self.index, self._saver, self._locks = index, saver, locks

    async def erase_all_of(self, user: str) -> None:
        for conversation in await self.index.of(user):
            await self._erase(conversation)

    async def erase_idle(self, seconds: float) -> None:
        for conversation in await self.index.idle_since(time.time() - seconds):
            await self._erase(conversation)

    async def _erase(self, conversation: str) -> None:
        async with self._locks.hold(conversation):
            await self._saver.adelete_thread(conversation)
            await self.index.drop(conversation)
