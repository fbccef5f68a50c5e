"""`gatepost run`, except that each person's work can be frozen at a step, so that one kill meets them all.

`plans/<user>` names the step, or is empty. Each step taken for that person is added to `steps/<user>`.
"""

import asyncio
import contextvars
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path

import aiosmtplib
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from slack_bolt.async_app import AsyncApp

import bot.mail
from agent.llm import ChatModel
from agent.mail.transport import Mailbox
from agent.store.database import Database
from agent.trackers.api import Api
from bot.cli.main import app
from bot.jobs import Jobs
from bot.pace import Pace
from bot.slack.api import SlackApi

FROZEN = "frozen"

_person = contextvars.ContextVar("person", default=None)
_owners, _taken, _frozen = {}, defaultdict(Counter), set()


async def _reach(step):
    if not (person := _person.get()):
        return
    if person not in _frozen:
        _taken[person][step] += 1
        lines = [f"{step} #{_taken[person][step]}"]
        if lines[0] == Path("plans", person).read_text():  # noqa: ASYNC240
            _frozen.add(person)
            lines.append(FROZEN)
        with Path("steps", person).open("a") as steps:  # noqa: ASYNC230
            print(*lines, sep="\n", file=steps)
    if person in _frozen:
        await asyncio.Event().wait()


def _step(owner, method, name_of, *, before=True):
    """`name_of` gets the call's arguments, and may answer that it is no step."""
    original = getattr(owner, method)

    async def stepping(self, *args, **kwargs):
        name = name_of(*args, **kwargs)
        if name and before:
            await _reach(f"before {name}")
        result = await original(self, *args, **kwargs)
        if name:
            await _reach(f"after {name}")
        return result

    setattr(owner, method, stepping)


def _on_behalf(owner, method, person_of):
    original = getattr(owner, method)

    async def acting(self, *args, **kwargs):
        token = _person.set(person_of(*args, **kwargs))
        try:
            return await original(self, *args, **kwargs)
        finally:
            _person.reset(token)

    setattr(owner, method, acting)


def _sender(request):
    body = request.body
    user = body.get("user_id") or body.get("user", {}).get("id") or body.get("event", {}).get("user")
    return user if user and Path("plans", user).exists() else None


def _enqueued(identity, name, ids, *_):
    if _person.get():
        _owners[identity] = _owners[ids[0]] = _person.get()
    return f"enqueue {name}"


def _job_owner(identity, name, ids, *_):
    return _owners.get(ids[0] if name == "triage.timer" else identity)


def _slack_call(method, **_):
    """Look-ups change nothing, and are shared between people."""
    return method.startswith(("chat.", "reactions.", "views.")) and method


def _install():
    _on_behalf(AsyncApp, "async_dispatch", _sender)
    _step(Jobs, "_run", lambda _identity, name, *_: f"job {name}", before=False)
    _on_behalf(Jobs, "_run", _job_owner)
    _step(Jobs, "_enqueue", _enqueued)
    _step(Database, "run", lambda _work, write, **_: write and "commit", before=False)
    for saver in (AsyncSqliteSaver, AsyncPostgresSaver):
        _step(saver, "aput", lambda *_, **__: "checkpoint", before=False)
    _step(SlackApi, "call_once", _slack_call)
    _step(SlackApi, "download", lambda *_: "download")
    _step(ChatModel, "_ask", lambda *_, **__: "model")
    _step(Api, "call", lambda verb, path="", **_: f"tracker {verb}" if path or verb == "GET" else "pager")
    for command in ("login", "mail", "rcpt", "data", "quit"):
        _step(aiosmtplib.SMTP, command, lambda *_, name=f"SMTP {command}", **__: name)
    _step(Mailbox, "ensure_sent_copy", lambda *_: "copy to Sent")
    bot.mail._SETTLE_EVERY_SECONDS = 3600  # This chore would carry on a frozen person's work.


if __name__ == "__main__":
    Pace.triaging = lambda _: (
        nullcontext()
    )  # In a rush some steps are put off, and no one would be held at them.
    _install()
    app(["run"])
