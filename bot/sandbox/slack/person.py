"""A person in the workspace, and everything they can do."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from bot.sandbox.slack import blockkit, inputs, markup
from bot.sandbox.slack.delivery import NotAcknowledgedError
from bot.sandbox.slack.methods.chat import respond
from bot.sandbox.slack.objects import Channel, File, Message, View
from bot.sandbox.slack.surface import controls, options
from bot.sandbox.slack.wire import (
    APP_ID,
    BOT_USER_ID,
    OUTSIDE_TEAM_ID,
    TEAM_ID,
    Json,
    SlackError,
    new_id,
    present,
)
from bot.sandbox.slack.workspace import Interaction, Workspace, acked

MAX_MODALS = 3


@dataclass(eq=False, repr=False)
class Person:
    """Each action returns once the app has acked it, or at once with `wait=False`."""

    slack: Workspace
    id: str
    name: str
    dm: Channel
    tz: str
    locale: str
    external: bool
    admin: bool = False
    guest: bool = False
    ephemerals: list[Message] = field(default_factory=list)
    modals: list[View] = field(default_factory=list)
    home: View | None = None

    def __repr__(self) -> str:
        return f"<{self.name} {self.id}>"

    @property
    def handle(self) -> str:
        return self.name.split()[0].lower()

    @property
    def mention(self) -> str:
        return f"<@{self.id}>"

    @property
    def team_id(self) -> str:
        return OUTSIDE_TEAM_ID if self.external else TEAM_ID

    @property
    def modal(self) -> View | None:
        return self.modals[-1] if self.modals else None

    def wire(self) -> Json:
        offset = datetime.now(UTC).astimezone(ZoneInfo(self.tz)).utcoffset()
        return {
            "id": self.id,
            "team_id": self.team_id,
            "name": self.handle,
            "real_name": self.name,
            "tz": self.tz,
            "tz_offset": int(offset.total_seconds()) if offset else 0,
            "deleted": False,
            "is_bot": False,
            "is_admin": self.admin,
            "is_restricted": self.guest,
            "profile": {"real_name": self.name, "display_name": self.name, "team": self.team_id},
        } | present(is_stranger=self.external)

    def _typed(self, text: str) -> Json:
        sent = markup.typed(text, self.slack.handles)
        return {"text": sent, "blocks": markup.rich_text(sent)}

    async def post(
        self,
        channel: Channel,
        text: str = "",
        *,
        thread: Message | None = None,
        files: Mapping[str, bytes] | None = None,
        broadcast: bool = False,
        ts: str | None = None,
        wait: bool = True,
    ) -> Message:
        subtype = "file_share" if files else "thread_broadcast" if broadcast else None
        author = {"user": self.id, "team": self.team_id}
        message = self.slack.draft(channel, thread, ts=ts, subtype=subtype, **author, **self._typed(text))
        for name, data in (files or {}).items():
            file_id = new_id("F")
            url = f"{self.slack.url}/files/{file_id}/{quote(name, safe='')}"
            self.slack.files[file_id] = File(file_id, name, url, channel, data)
            message.files.append(self.slack.files[file_id])
        await acked(self.slack.post(message), wait)
        return message

    async def edit(self, message: Message, text: str, *, wait: bool = True) -> None:
        await acked(self.slack.change(message, by=self.id, **self._typed(text)), wait)

    async def delete(self, message: Message, *, wait: bool = True) -> None:
        await acked(self.slack.delete(message), wait)

    async def react(self, message: Message, name: str) -> None:
        """Add the reaction, or take it back."""
        await acked(
            self.slack.react(message, self.id, name, add=self.id not in message.reacted.get(name, []))
        )

    async def join(self, channel: Channel) -> None:
        await acked(self.slack.join(channel, self.id))

    async def leave(self, channel: Channel) -> None:
        await acked(self.slack.leave(channel, self.id))

    async def invite_bot(self, channel: Channel) -> None:
        await acked(self.slack.join(channel, BOT_USER_ID, inviter=self.id))

    async def open_home(self, tab: str = "home") -> None:
        event = {"type": "app_home_opened", "user": self.id, "channel": self.dm.id, "tab": tab}
        await acked(self.slack.emit(event | present(view=tab == "home" and self.home and self.home.wire())))

    def _begin(self, interaction: Interaction) -> Json:
        self.slack.interactions[interaction.id] = interaction
        url = interaction.channel and f"{self.slack.url}/respond/{interaction.id}"
        return {"trigger_id": interaction.id, "api_app_id": APP_ID} | present(response_url=url)

    async def _interact(self, interaction: Interaction, payload: Json, wait: bool = True) -> Json:
        channel = interaction.channel
        payload |= self._begin(interaction) | {
            "team": {"id": TEAM_ID, "domain": "sandbox"},
            "user": {"id": self.id, "username": self.handle, "name": self.handle, "team_id": self.team_id},
            "is_enterprise_install": False,
            **present(channel=channel and {"id": channel.id, "name": channel.name}),
        }
        if wait:
            return await self.slack.delivery.request("interactive", payload)

        async def unwatched() -> None:
            with suppress(NotAcknowledgedError):
                await self.slack.delivery.request("interactive", payload)

        self.slack.delivery.spawn(unwatched())
        return {}

    async def command(self, channel: Channel, line: str) -> None:
        if self.external:
            raise PermissionError("Slack does not offer an app's commands to people from another workspace.")
        command, _, text = line.strip().partition(" ")
        interaction = Interaction(self, channel)
        payload = self._begin(interaction) | {
            "command": command,
            "text": self.slack.command_text(command, text.strip()),
            "team_id": TEAM_ID,
            "channel_id": channel.id,
            "channel_name": channel.name,
            "user_id": self.id,
            "user_name": self.handle,
            "is_enterprise_install": "false",
        }
        answer = await self.slack.delivery.request("slash_commands", payload)
        if answer.get("text") or answer.get("blocks"):
            respond(self.slack, interaction, answer)

    async def shortcut(self, message: Message, callback_id: str, *, wait: bool = True) -> None:
        payload = {"type": "message_action", "callback_id": callback_id, "action_ts": self.slack.next_ts()}
        payload |= {"message_ts": message.ts}
        await self._interact(Interaction(self, message.channel), {**payload, "message": message.wire()}, wait)

    async def click(self, surface: Message | View, label: str | Person, *, wait: bool = True) -> None:
        """Press the button or pick the option with this label, or pick this person in a people menu."""
        for block, element in controls(surface.blocks):
            if isinstance(label, Person):
                found = element["type"] == "users_select"
            else:
                found = any(
                    each.get("text", {}).get("text") == label for each in [element, *options(element)]
                )
            if found:
                many = inputs.FIELDS.get(element["type"], "").endswith("s")
                return await self.use(surface, block, element, [label] if many else label, wait=wait)
        raise LookupError(f"Nothing to click called {label!r} in {surface!r}, with options {surface.options}")

    async def use(
        self, surface: Message | View, block: Json, element: Json, value: Any, *, wait: bool = True
    ) -> None:
        """Operate one particular element."""
        ids = {"block_id": block["block_id"], "action_id": element["action_id"]}
        action = (element if element["type"] == "button" else inputs.state(element, value)) | ids
        payload: Json = {"type": "block_actions", "actions": [action | {"action_ts": self.slack.next_ts()}]}
        if isinstance(surface, View):
            surface.entered[block["block_id"], element["action_id"]] = value
            if block["type"] == "input" and not block.get("dispatch_action"):
                return
            payload |= {"container": {"type": "view", "view_id": surface.id}, "view": surface.wire()}
            interaction = Interaction(self, view=surface)
        else:
            where = {
                "message_ts": surface.ts,
                "channel_id": surface.channel.id,
                "is_ephemeral": surface.ephemeral,
            }
            where |= present(thread_ts=surface.parent and surface.parent.ts)
            payload |= {"container": {"type": "message", **where}, "state": {"values": {}}}
            payload |= present(message=not surface.ephemeral and surface.wire())
            interaction = Interaction(self, surface.channel, surface.channel.by_ts.get(surface.ts, surface))
        await self._interact(interaction, payload, wait)

    def _open_modal(self) -> View:
        if self.modal is None:
            raise LookupError(f"{self.name} has no modal open.")
        return self.modal

    def push_modal(self, body: Json) -> View:
        if len(self.modals) >= MAX_MODALS:
            raise SlackError("push_limit_reached")
        self.modals.append(View(body, self.slack.handles))
        return self.modals[-1]

    def fill(self, values: Mapping[str, Any]) -> View:
        """Enter values in the open modal, by block id."""
        view = self._open_modal()
        fields = {block["block_id"]: block["element"] for block in view.blocks if block["type"] == "input"}
        for block_id, value in values.items():
            if block_id not in fields:
                raise LookupError(f"No input {block_id!r} among {list(fields)}")
            view.entered[block_id, fields[block_id]["action_id"]] = value
        return view

    async def submit(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> dict[str, str]:
        """Fill in and submit the open modal. Returns the errors shown, by block id."""
        view = self.fill({**(values or {}), **named})
        if "submit" not in view.body:
            raise LookupError(f"{view!r} has no submit button.")
        held = view.values
        complaints = {
            b["block_id"]: inputs.complaint(b, held[b["block_id"]]) for b in view.blocks if "element" in b
        }
        errors = view.errors = present(**complaints)
        if not errors:
            answer = await self._interact(Interaction(self), {"type": "view_submission", "view": view.wire()})
            errors = self._follow(view, answer)
        self.slack.touch()
        return errors

    def _follow(self, view: View, answer: Json) -> dict[str, str]:
        match answer.get("response_action"):
            case "errors":
                if unknown := answer["errors"].keys() - view.values.keys():
                    raise SlackError("invalid_arguments", f"errors for {unknown}, which are not inputs")
                view.errors = dict(answer["errors"])
                return view.errors
            case "update":
                view.show(blockkit.view(answer["view"], "modal"))
            case "push":
                self.push_modal(blockkit.view(answer["view"], "modal"))
            case "clear":
                self.modals.clear()
            case _ if view in self.modals:
                self.modals.remove(view)
        return {}

    async def close_modal(self) -> None:
        view = self._open_modal()
        cleared = bool(view.body.get("clear_on_close"))
        del self.modals[0 if cleared else -1 :]
        self.slack.touch()
        if view.body.get("notify_on_close"):
            await self._interact(
                Interaction(self), {"type": "view_closed", "view": view.wire(), "is_cleared": cleared}
            )
