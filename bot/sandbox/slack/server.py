"""`LocalSlack`: the server, and the handles by which tests and the demo steer it."""

import asyncio
import inspect
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from aiohttp import web

from bot.sandbox.slack.api import Api, Call
from bot.sandbox.slack.delivery import Ack, Delivery
from bot.sandbox.slack.faults import Fault
from bot.sandbox.slack.objects import Channel, Message
from bot.sandbox.slack.person import Person
from bot.sandbox.slack.surface import with_ids
from bot.sandbox.slack.wire import BOT_USER_ID, Json, new_id
from bot.sandbox.slack.workspace import Workspace, acked
from bot.slack.manifest import manifest as gatepost_manifest


class LocalSlack(Workspace):
    """
    The `manifest` (Gatepost's by default) sets scopes, events and commands, unless they are given.
    `deadline` is how long an ack or a `trigger_id` may take. Slack's own `retry_delays` are 0, 60 and 300.
    """

    bot_user_id = BOT_USER_ID
    bot_mention = f"<@{BOT_USER_ID}>"

    def __init__(
        self,
        *,
        rate_limits: bool = False,
        manifest: Json | None = None,
        scopes: Collection[str] | None = None,
        events: Collection[str] | None = None,
        deadline: float = 3,
        retry_delays: Sequence[float] = (0, 5, 15),
    ) -> None:
        declared = manifest or gatepost_manifest()
        if scopes is None:
            scopes = declared["oauth_config"]["scopes"]["bot"]
        if events is None:
            events = declared["settings"]["event_subscriptions"]["bot_events"]
        super().__init__(Delivery(deadline, retry_delays), scopes, events)
        self.features = declared["features"]
        self.api = Api(self, rate_limits=rate_limits)

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=16 * 2**20)
        app.add_routes(
            [*self.api.routes(), web.get(f"/link/{self.delivery.signing_secret}", self.delivery.serve_socket)]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.delivery.close()
        await self._runner.cleanup()

    def env(self, http: str | None = None) -> dict[str, str]:
        """The app's environment: for Socket Mode, or for signed requests to the server at `http`."""
        self.delivery.request_url = http and f"{http}/slack/events"
        secret = (
            {"SLACK_SIGNING_SECRET": self.delivery.signing_secret}
            if http
            else {"SLACK_APP_TOKEN": self.api.app_token}
        )
        return {"SLACK_BOT_TOKEN": self.api.bot_token, "GATEPOST_SLACK_API_URL": f"{self.url}/api/", **secret}

    async def connected(self, sockets: int = 1, timeout: float = 120) -> None:
        if self.delivery.request_url:
            await self.until(self.delivery.verify_url, timeout)
        else:
            await self.until(lambda: len(self.delivery.sockets) >= sockets, timeout)

    # Setting the scene

    def add_person(
        self,
        name: str,
        *,
        tz: str = "Europe/London",
        locale: str = "en-US",
        external: bool = False,
        admin: bool = False,
        guest: bool = False,
    ) -> Person:
        user = new_id("W" if external else "U")
        dm = Channel(new_id("D"), "directmessage", [user, BOT_USER_ID], private=True, dm_with=user)
        person = self.people[user] = Person(self, user, name, dm, tz, locale, external, admin, guest)
        self.channels[dm.id] = dm
        self.handles[f"@{person.handle}"] = person.mention
        return person

    def add_group(self, handle: str) -> str:
        """A user group that people can type as `@handle`. Returns its id."""
        group = new_id("S")
        self.handles[f"@{handle}"] = f"<!subteam^{group}|@{handle}>"
        return group

    def add_channel(
        self, name: str, *, members: Iterable[Person] = (), private: bool = False, bot: bool = True
    ) -> Channel:
        people = list(members)
        ids = [person.id for person in people] + ([BOT_USER_ID] if bot else [])
        shared = any(person.external for person in people)
        channel = Channel(new_id("G" if private else "C"), name, ids, private, shared)
        self.channels[channel.id] = channel
        self.handles[f"#{name}"] = f"<#{channel.id}|{name}>"
        return channel

    async def post_as_bot(
        self,
        channel: Channel,
        text: str = "",
        *,
        blocks: list[Json] | None = None,
        attachments: list[Json] | None = None,
        thread: Message | None = None,
        name: str = "Alerts",
        subtype: str | None = "bot_message",
        wait: bool = True,
    ) -> Message:
        """Another app's post. Its text is markup, as sent."""
        content = {"text": text, "blocks": with_ids(blocks or []), "attachments": attachments or []}
        author = {"bot_id": f"B0{name.upper().replace(' ', '')}", "username": name, "subtype": subtype}
        message = self.draft(channel, thread, **content, **author)
        await acked(self.post(message), wait)
        return message

    async def preview_link(self, message: Message, title: str = "A page", text: str = "What it says") -> None:
        url = message.links[0].url
        preview = {
            "id": 1,
            "from_url": url,
            "original_url": url,
            "title": title,
            "title_link": url,
            "text": text,
        }
        await acked(self.change(message, attachments=[preview]))

    async def change_channel_id(self, channel: Channel) -> None:
        old, channel.id = channel.id, new_id("C")
        self.channels[channel.id] = self.channels.pop(old)
        self.handles[f"#{channel.name}"] = f"<#{channel.id}|{channel.name}>"
        await acked(
            self.emit({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": channel.id})
        )

    # Making trouble

    def fail(self, method: str, **how: Any) -> Fault:
        """Spoil calls of a method, `response_url` or `download`. See `Fault` for the ways."""
        self.api.faults.append(Fault(method, **how))
        return self.api.faults[-1]

    def on_call(self, method: str, hook: Callable[[], object], **how: Any) -> Fault:
        """Run `hook` while the app waits for its answer. With `drop=True` the call is then lost."""
        return self.fail(method, hook=hook, **how)

    async def redeliver(self, message: Message) -> None:
        """Send every event about this message again, as retries."""
        await acked([task for payload in list(message.events) if (task := self.delivery.event(payload, 1))])

    async def disconnect(self, reason: str | None = "refresh_requested") -> None:
        """Close every socket: after a `disconnect` frame, or unannounced."""
        await self.delivery.disconnect(reason)

    @contextmanager
    def offline(self) -> Iterator[None]:
        """Events in this block are lost for good, as they are when no socket is open."""
        self.delivery.offline = True
        try:
            yield
        finally:
            self.delivery.offline = False

    # Watching

    @property
    def calls(self) -> list[Call]:
        return self.api.calls

    def calls_to(self, method: str) -> list[Call]:
        return [call for call in self.calls if call.method == method]

    @property
    def violations(self) -> list[Call]:
        """The refused calls that a correct app would not have made."""
        return [call for call in self.calls if call.is_violation]

    @property
    def acks(self) -> list[Ack]:
        return self.delivery.acks

    async def until(self, condition: Callable[[], Any], timeout: float = 60) -> Any:
        """Wait for a true value and return it. Reaching for something not there yet counts as false."""
        give_up = time.monotonic() + timeout
        while True:
            try:
                value = condition()
                if value := await value if inspect.isawaitable(value) else value:
                    return value
            except (LookupError, AttributeError) as error:
                value = error
            if time.monotonic() > give_up:
                raise AssertionError(f"Still {value!r} after {timeout:g} s. The workspace:\n{self.dump()}")
            await self.changed(0.05)
            await asyncio.sleep(0.002)  # In a burst, look once for many changes.

    def dump(self) -> str:
        lines = []
        for channel in self.channels.values():
            if channel.messages:
                lines.append(
                    f"DM with {self.people[channel.dm_with]}" if channel.dm_with else f"#{channel.name}"
                )
            for message in channel.messages[-15:]:
                lines += [f"  {message}", *(f"      {reply}" for reply in message.replies[-10:])]
        for person in self.people.values():
            lines += [
                f"{person} sees {each}"
                for each in [*person.ephemerals[-5:], *person.modals, person.home]
                if each
            ]
        lines += [f"Refused: {call}" for call in self.calls if call.error][-10:]
        lines.append(f"Last calls: {[call.method for call in self.calls[-10:]]}")
        missed = sum(ack.seconds is None for ack in self.acks)
        return "\n".join(
            [*lines, f"Sockets: {len(self.delivery.sockets)}. Acks missed: {missed} of {len(self.acks)}."]
        )
