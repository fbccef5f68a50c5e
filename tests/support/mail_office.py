"""A person with a mailbox, and the steps that most mail tests begin with."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from agent.store.checkpoints import open_checkpoints
from agent.store.database import Database
from agent.store.encryption import Cipher
from agent.store.locks import Locks
from agent.store.opening import database_url
from tests.support.bots import settings_from
from tests.support.mail_servers import ME, PASSWORD
from tests.support.model_server import calls

JANE = "jane@example.org"
COFFEE = {"to": [JANE], "subject": "Coffee", "body": "Tuesday at ten works for me."}


class Desk:
    """One person at their Slack."""

    def __init__(self, slack, model, mail_server, name="Ada Park", address=ME, **traits):
        self.slack, self.model, self.server, self.address = slack, model, mail_server, address
        self.person = slack.add_person(name, **traits)
        self.dm = self.person.dm
        mail_server.add_user(address, PASSWORD)

    @property
    def heard(self):
        """The bot's messages in the DM and its threads."""
        return [message for message in self.dm.by_ts.values() if message.from_bot and not message.deleted]

    @property
    def cards(self):
        return [message for message in self.heard if "Send" in message.buttons]

    def deliver(self, *raws, **where):
        self.server.deliver(self.address, *raws, **where)

    async def after(self, action, text="", button=None):
        """The first new message with this text or button that the action leads to."""
        before = set(self.dm.by_ts)
        await action

        def arrived():
            new = [message for message in self.heard if message.ts not in before]
            return next((m for m in new if text in m.content and (not button or button in m.buttons)), None)

        return await self.slack.until(arrived)

    async def command(self, line, text="", button=None):
        return await self.after(self.person.command(self.dm, line), text, button)

    async def click(self, message, label, text="", button=None):
        return await self.after(self.person.click(message, label), text, button)

    async def shows(self, surface, text):
        await self.slack.until(lambda: text in surface.content)

    async def submit_sign_in(self, text, **changes):
        await self.person.command(self.dm, "/mail login")
        form = {
            "address": self.address,
            "password": PASSWORD,
            "imap": self.server.imap,
            "smtp": self.server.smtp,
        }
        return await self.after(self.person.submit(form | changes), text)

    async def sign_in(self):
        """And wait for the first look at the inbox."""
        told = await self.submit_sign_in("Signed in as")
        await self.slack.until(lambda: self.heard[-1] is not told)
        return self

    async def say(self, text, *steps, answer="Done.", **how):
        """The model takes these steps (a tool's name and arguments, or a whole reply), then answers."""
        self.model.script(
            "chat", *(calls(step) if isinstance(step, tuple) else step for step in steps), answer
        )
        return await self.after(self.person.post(self.dm, text, **how), answer)

    async def draft(self, text="write to Jane", *steps, files=None, thread=None, **arguments):
        await self.say(text, *steps, ("send_email", COFFEE | arguments), files=files, thread=thread)
        return self.cards[-1]

    async def compose(self, **fields):
        await self.person.command(self.dm, "/mail compose")
        written = {"to": JANE, "subject": COFFEE["subject"], "body": COFFEE["body"]} | fields
        return await self.after(self.person.submit(written), button="Send")

    async def send(self, card):
        """The mail, as the SMTP server got it."""
        await self.person.click(card, "Send")
        await self.shows(card, "✅")
        return self.server.received[-1]

    @property
    def prompt(self):
        return self.model.asked("chat")[-1]["messages"][0]["content"]

    @property
    def tool_result(self):
        result = [m for m in self.model.asked("chat")[-1]["messages"] if m["role"] == "tool"][-1]["content"]
        return json.loads(result) if result.startswith("[") else result

    @asynccontextmanager
    async def checkpoints(self, bot, key=None):
        settings = settings_from(bot.env)
        database = Database(database_url(settings), Cipher(key) if key else bot.services.database.cipher)
        locks = Locks(database)
        async with open_checkpoints(database, locks, settings.data_dir) as saver:
            yield saver
        locks.close()
        database.close()

    async def in_folder(self, folder, **how):
        return await asyncio.to_thread(self.server.messages, self.address, folder, **how)


@pytest.fixture
def desk(bot, slack, model, mail_server):
    """Ada, signed out, with the bot not yet started."""
    bot.env |= mail_server.env()
    return Desk(slack, model, mail_server)


@pytest.fixture
async def ada(bot, desk):
    """Signed in, with the bot running in this process."""
    await bot.start()
    yield await desk.sign_in()
    await bot.stop()  # Before the mail servers go.
