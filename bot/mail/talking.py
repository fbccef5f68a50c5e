"""Direct messages: each is checked for a password, stored, and answered by the chat graph in its turn."""

import uuid
from contextlib import suppress
from functools import partial

from slack_bolt.async_app import AsyncApp

from agent.mail import prompts
from agent.mail.chat import LONGEST_MESSAGE, Chat
from agent.mail.credentials import holds_password
from agent.mail.recall import SharedFile
from agent.mail.tools import Context
from agent.mail.transport.errors import MailError
from agent.secrets import mask_secrets
from agent.text import width
from bot.mail.cards.account import TYPED_PASSWORD, help_text
from bot.mail.cards.answer import answer_card
from bot.mail.errands import Errand
from bot.mail.office import Office
from bot.slack.api import IDLE, Json, SlackRefusal, SlackUnsure
from bot.slack.blocks import Message
from bot.slack.reading import decode, raw_text
from schemas.mail import MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS
from schemas.mail_text import safe_filename

_FROM_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")
_TOO_LONG = f"That is over {LONGEST_MESSAGE:,} characters, which is more than I can read. Share it as a file."


class Talking:
    def __init__(self, app: AsyncApp, office: Office, chat: Chat | None) -> None:
        self._office, self._services, self._chat = office, office.services, chat
        office.errands.register("mail.turn", self._take_turn, "chat")
        office.errands.register("mail.refuse", self._refuse)
        self._services.jobs.register("mail.eyes", "reactions", partial(self._eyes, "reactions.remove"))

        async def in_a_dm(event: Json) -> bool:
            return event.get("channel_type") == "im" or event.get("channel", "").startswith("D")

        @app.event("message", matchers=[in_a_dm])
        async def message(event: Json) -> None:
            if event.get("subtype") in _FROM_A_PERSON and event.get("user") and not event.get("bot_id"):
                await self._receive(event)
            elif event.get("subtype") == "message_changed":
                await self._check_edit(event["channel"], event["message"])

    async def _check_edit(self, channel: str, edited: Json) -> None:
        """An edit starts no turn, but a password in it is still in Slack. The key makes it one warning."""
        user, text = edited.get("user"), decode(raw_text(edited))[:LONGEST_MESSAGE]
        if user and not edited.get("bot_id") and await is_password(self._office, user, text):
            data = {"channel": channel, "thread": edited.get("thread_ts"), "why": TYPED_PASSWORD}
            await self._office.errands.start("mail.refuse", user, edited["ts"], data)

    async def _receive(self, event: Json) -> None:
        user, text = event["user"], decode(raw_text(event))
        files = [_shared(file).model_dump() for file in (event.get("files") or [])[:MAX_ATTACHMENTS]]
        name, data = "mail.refuse", {"channel": event["channel"], "thread": event.get("thread_ts")}
        if width(text) > LONGEST_MESSAGE:
            data["why"] = _TOO_LONG
        elif await is_password(self._office, user, text):
            data["why"] = TYPED_PASSWORD
        elif text.strip() or files:
            name = "mail.turn"
            data |= {"text": mask_secrets(text).text, "files": files, "ts": event["ts"]}
        else:
            return
        await self._office.errands.start(name, user, event["ts"], data)

    async def _refuse(self, errand: Errand) -> None:
        signed_out = not await self._office.accounts.store.get(errand.user)
        await self._office.errands.say(errand, Message(errand.data["why"]), sign_in=signed_out)

    async def _take_turn(self, errand: Errand) -> None:
        """With eyes on the person's message. Reactions have tight rate limits, so nothing waits for them."""
        message = (errand.place.channel, errand.data["ts"]) if self._chat and "ts" in errand.data else None
        if message:
            self._services.background.soon(self._show_eyes(*message))
        await self._answer(errand)
        if message:  # A turn that runs again shows them again, so each run has its own key.
            await self._services.jobs.enqueue("mail.eyes", *message, key=uuid.uuid4().hex)

    async def _answer(self, errand: Errand) -> None:
        office, data, place = self._office, errand.data, errand.place
        message = Message(help_text(chat=False))
        if self._chat:
            files = [SharedFile.model_validate(file) for file in data.get("files", [])]
            context = Context(
                place, errand.owner, office.accounts, office.drafting, office.drafts, self._download
            )
            async with self._services.locks.hold(place.conversation):
                await office.conversations.index.touch(place.conversation, errand.user)
                if await office.errands.is_erased(errand):
                    return
                answer = await self._chat.answer(errand.key, data["text"], files, context)
            if await office.errands.is_erased(errand):
                return
            if answer.trouble and data["text"] == prompts.CHECK_INBOX:
                await office.errands.start("mail.list", errand.user, errand.key)
            message = answer_card(answer)
        signed_out = not await office.accounts.store.get(errand.user)
        if signed_out and self._chat:
            again = {
                "channel": place.channel,
                "thread": place.thread,
                "text": prompts.carry_on(data["text"]),
            }
            await office.errands.wait_for_sign_in(errand, again)
        await office.errands.say(errand, message, sign_in=signed_out)

    async def _show_eyes(self, channel: str, ts: str) -> None:
        if not self._services.slack.is_limited("reactions.add"):
            with suppress(SlackUnsure):
                await self._eyes("reactions.add", channel, ts)

    async def _eyes(self, method: str, channel: str, ts: str) -> None:
        async with self._services.locks.hold(f"eyes:{channel}:{ts}"):
            with suppress(SlackRefusal):
                await self._services.slack.call(method, rank=IDLE, channel=channel, timestamp=ts, name="eyes")

    async def _download(self, file: SharedFile) -> bytes:
        try:
            return await self._services.slack.download(file.source, MAX_ATTACHMENT_BYTES)
        except (SlackRefusal, SlackUnsure) as error:
            raise MailError(f"{file.name} could not be fetched. {error}") from None


async def is_password(office: Office, user: str, text: str) -> bool:
    account = await office.accounts.store.get(user)
    return holds_password(text, known=account.secret.get_secret_value() if account else None)


def _shared(file: Json) -> SharedFile:
    return SharedFile(
        name=safe_filename(file.get("name") or file.get("title") or ""),
        content_type=file.get("mimetype") or "",
        size=file.get("size") or 0,
        source={name: file.get(name) for name in ("id", "url_private_download", "url_private")},
    )
