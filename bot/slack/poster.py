"""Messages that appear exactly once. Each has a key, under which it is posted, changed and removed."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable

from agent.store.locks import Locks
from agent.store.posts import PostLog
from agent.text import clip
from bot.slack.api import GONE, NORMAL, Json, SlackApi, SlackRefusal
from bot.slack.blocks import Message

Render = Callable[[], Awaitable[Message | None]]

_EVENT_TYPE = "gatepost_message"
_CLOCK_SKEW_SECONDS = 300


class Poster:
    """Its methods raise `SlackUnsure` when Slack gives no clear answer. Calling again is always safe."""

    def __init__(self, api: SlackApi, log: PostLog, locks: Locks, identity: set[str]) -> None:
        """`identity` holds the bot's id and its user's."""
        self._api, self._log, self._locks, self._identity = api, log, locks, identity

    async def show(
        self,
        key: str,
        channel: str,
        message: Message | Render,
        *,
        thread: str | None = None,
        rank: float = NORMAL,
    ) -> str | None:
        """Post the message, or bring the one with this key up to date. Returns its `ts`.

        A function is called under the key's lock, so that the last writer shows the newest state.
        It may return None, to show nothing. The key is visible to the workspace: use ids only.
        """
        async with self._locks.hold(f"post:{key}"):
            content = message if isinstance(message, Message) else await message()
            if content is None:
                return None
            body = {"text": clip(content.text, 3900), "blocks": content.blocks, "metadata": _tag(key)}
            digest = hashlib.sha256(json.dumps(body).encode()).hexdigest()[:16]
            earlier = await self._log.begin(key, channel, thread)
            ts = earlier and (
                earlier.ts or await self._find(key, channel, earlier.thread, earlier.touched_at)
            )
            if earlier and ts and earlier.digest == digest:
                return ts
            if ts:
                await self._update(channel, ts, body, rank)
            else:
                ts = await self._post(channel, thread, body, rank)
            await self._log.finish(key, ts, digest)
            return ts

    async def remove(self, key: str) -> None:
        async with self._locks.hold(f"post:{key}"):
            if not (post := await self._log.get(key)):
                return
            if ts := post.ts or await self._find(key, post.channel, post.thread, post.touched_at):
                await self._unless_gone(self._api.call("chat.delete", channel=post.channel, ts=ts))
            await self._log.forget(key)

    async def remove_under(self, prefix: str) -> None:
        await asyncio.gather(*map(self.remove, await self._log.keys_under(prefix)))

    def is_own(self, message: Json) -> bool:
        return bool({message.get("bot_id"), message.get("user")} & self._identity)

    async def _post(self, channel: str, thread: str | None, body: Json, rank: float) -> str:
        answer = await self._api.call_once(
            "chat.postMessage",
            rank=rank,
            channel=channel,
            thread_ts=thread,
            unfurl_links=False,
            unfurl_media=False,
            **body | {"blocks": body["blocks"] or None},
        )
        return str(answer["ts"])

    async def _update(self, channel: str, ts: str, body: Json, rank: float) -> None:
        await self._unless_gone(self._api.call("chat.update", rank=rank, channel=channel, ts=ts, **body))

    async def _find(self, key: str, channel: str, thread: str | None, began_at: float) -> str | None:
        """Slack has no idempotency key, so an attempt that got no answer is looked for by its tag."""
        if thread:
            method, where = "conversations.replies", {"ts": thread}
        else:
            method, where = "conversations.history", {"oldest": f"{began_at - _CLOCK_SKEW_SECONDS:.6f}"}
        try:
            async for found in self._api.pages(
                method, "messages", channel=channel, include_all_metadata=True, **where
            ):
                if found.get("metadata") == _tag(key) and self.is_own(found):
                    return str(found["ts"])
        except SlackRefusal as refusal:
            if refusal.code not in GONE:
                raise
        return None

    @staticmethod
    async def _unless_gone(call: Awaitable[Json]) -> None:
        try:
            await call
        except SlackRefusal as refusal:
            if refusal.code not in GONE:
                raise


def _tag(key: str) -> Json:
    return {"event_type": _EVENT_TYPE, "event_payload": {"key": key}}
