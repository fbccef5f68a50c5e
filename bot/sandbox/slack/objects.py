"""The things in a workspace, and their shapes on the wire."""

from __future__ import annotations

import copy
import mimetypes
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.sandbox.slack import inputs
from bot.sandbox.slack.markup import Reading
from bot.sandbox.slack.surface import Surface, controls, read
from bot.sandbox.slack.wire import APP_ID, BOT_ID, BOT_USER_ID, TEAM_ID, Json, new_id, present


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    members: list[str]
    private: bool = False
    shared: bool = False
    archived: bool = False
    dm_with: str | None = None
    messages: list[Message] = field(default_factory=list, repr=False)  # top level, oldest first
    by_ts: dict[str, Message] = field(default_factory=dict, repr=False)  # replies too

    @property
    def kind(self) -> str:
        return "im" if self.dm_with else "group" if self.private else "channel"

    @property
    def scope_family(self) -> str:
        """The word that scopes and subscriptions use for this kind of conversation."""
        return "im" if self.dm_with else f"{self.kind}s"

    def wire(self) -> Json:
        common = {"id": self.id, "is_im": bool(self.dm_with), "is_archived": self.archived}
        if self.dm_with:
            return common | {"user": self.dm_with}
        return common | {
            "name": self.name,
            "is_channel": True,
            "is_mpim": False,
            "is_private": self.private,
            "is_member": BOT_USER_ID in self.members,
            "is_shared": self.shared,
            "is_ext_shared": self.shared,
            "num_members": len(self.members),
        }


@dataclass(eq=False)
class File:
    id: str
    name: str
    url: str
    channel: Channel
    data: bytes = field(repr=False)

    def wire(self) -> Json:
        suffix = self.name.rpartition(".")[2].lower()
        fallback = "text/plain" if suffix in ("log", "yaml", "yml") else "application/octet-stream"
        mimetype = mimetypes.guess_type(self.name)[0] or fallback
        return {
            "id": self.id,
            "name": self.name,
            "title": self.name,
            "mimetype": mimetype,
            "filetype": "text" if mimetype == "text/plain" else suffix,
            "mode": "snippet" if mimetype.startswith("text/") else "hosted",
            "size": len(self.data),
            "is_external": False,
            "url_private": self.url,
            "url_private_download": self.url,
        }


@dataclass(eq=False, repr=False)
class Message(Surface):
    channel: Channel
    ts: str
    handles: Mapping[str, str]
    user: str | None = None
    team: str = TEAM_ID
    bot_id: str | None = None
    username: str | None = None
    subtype: str | None = None
    text: str = ""
    blocks: list[Json] = field(default_factory=list)
    attachments: list[Json] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    metadata: Json | None = None
    parent: Message | None = None
    replies: list[Message] = field(default_factory=list)
    reacted: dict[str, list[str]] = field(default_factory=dict)
    edited: Json | None = None
    deleted: bool = False
    ephemeral: bool = False
    link_names: bool = False
    unfurling: bool = True
    notified: list[str] = field(default_factory=list)  # pings as first posted: an edit notifies no one
    events: list[Json] = field(default_factory=list)  # as sent to the app, for redelivery
    updates: int = 0
    posted_at: float = field(default_factory=time.monotonic)
    updated_at: float = field(default_factory=time.monotonic)

    def __repr__(self) -> str:
        extras = "".join(f" [{label}]" for label in self.buttons) + "".join(f" :{r}:" for r in self.reacted)
        return f"<{self.ts} {self.user or self.username}: {self.content[:600]!r}{extras}>"

    @property
    def from_bot(self) -> bool:
        """Whether the app under test wrote it."""
        return self.bot_id == BOT_ID

    @property
    def reactions(self) -> list[str]:
        return list(self.reacted)

    def reading(self) -> Reading:
        reading = super().reading()
        if not self.blocks and self.text:
            self._read_text(reading)
        for attachment in self.attachments:
            texts = [attachment.get(name) for name in ("pretext", "title", "text", "footer")]
            texts += [row.get(name) for row in attachment.get("fields", []) for name in ("title", "value")]
            for text in filter(None, texts):
                reading.mrkdwn(text, bare_links=True, bare_names=False)
            read(attachment.get("blocks", []), reading)
        return reading

    def _read_text(self, reading: Reading) -> Reading:
        reading.mrkdwn(self.text, bare_links=True, bare_names=self.link_names)
        return reading

    @property
    def pings(self) -> list[str]:
        """Who it mentions, in its fallback text too: user and group ids, `here`, `channel`, `everyone`."""
        return list(dict.fromkeys(self._read_text(self.reading()).pings))

    @property
    def unfurls(self) -> bool:
        links = self._read_text(self.reading()).links if self.unfurling else []
        return any(link.url.startswith("http") for link in links)

    def snapshot(self) -> Message:
        """The message as it is now, like a screen that has not refreshed. It can still be clicked."""
        return copy.copy(self)

    def wire(self, *, metadata: bool = True) -> Json:
        root = self.parent or (self if self.replies else None)
        return {"type": "message", "ts": self.ts, "text": self.text} | present(
            subtype=self.subtype,
            user=self.user,
            team=self.user and self.team,
            user_team=self.channel.shared and self.user and self.team,
            bot_id=self.bot_id,
            app_id=self.from_bot and APP_ID,
            username=self.username,
            blocks=self.blocks,
            attachments=self.attachments,
            files=[file.wire() for file in self.files],
            metadata=metadata and self.metadata,
            edited=self.edited,
            thread_ts=root and root.ts,
            parent_user_id=self.parent and self.parent.user,
            reply_count=len(self.replies),
            reply_users=list(dict.fromkeys(reply.user or reply.bot_id for reply in self.replies)),
            latest_reply=self.replies and self.replies[-1].ts,
            reactions=[{"name": n, "users": list(by), "count": len(by)} for n, by in self.reacted.items()],
        )


class View(Surface):
    """A modal or an App Home."""

    def __init__(self, body: Json, handles: Mapping[str, str]) -> None:
        self.id = new_id("V")
        self.handles = handles
        self.entered: dict[tuple[str, str], Any] = {}
        self.show(body)

    def show(self, body: Json) -> None:
        self.body = body
        self.blocks = body["blocks"]
        self.hash = new_id("h")
        self.errors: dict[str, str] = {}
        kept = {(block["block_id"], element["action_id"]) for block, element in controls(self.blocks)}
        self.entered = {ids: value for ids, value in self.entered.items() if ids in kept}

    def __repr__(self) -> str:
        return f"<{self.title or 'Home'}: {self.content[:1500]!r} {self.buttons} {self.errors or ''}>"

    @property
    def title(self) -> str:
        return str(self.body.get("title", {}).get("text", ""))

    @property
    def callback_id(self) -> str:
        return str(self.body.get("callback_id", ""))

    def value_of(self, block: Json, element: Json) -> Any:
        return self.entered.get((block["block_id"], element["action_id"]), inputs.initial(element))

    @property
    def values(self) -> dict[str, Any]:
        """What each input holds, by block id."""
        return {b["block_id"]: self.value_of(b, e) for b, e in controls(self.blocks) if b["type"] == "input"}

    def wire(self) -> Json:
        state: dict[str, Json] = {}
        for block, element in controls(self.blocks):
            if element["type"] in inputs.FIELDS:
                value = inputs.state(element, self.value_of(block, element))
                state.setdefault(block["block_id"], {})[element["action_id"]] = value
        made = {"id": self.id, "hash": self.hash, "team_id": TEAM_ID, "app_id": APP_ID, "bot_id": BOT_ID}
        return {"private_metadata": "", "callback_id": "", **self.body, **made, "state": {"values": state}}
