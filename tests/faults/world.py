"""Everything around the bot, and what people did in it: the record that `counts` checks."""

import asyncio
import itertools
import re
import time
import uuid
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from bot.sandbox.mail import MailSandbox
from bot.sandbox.slack import LocalSlack
from bot.sandbox.slack.delivery import NotAcknowledgedError
from tests.support.bots import Bot
from tests.support.mail_office import Desk
from tests.support.model_server import ModelServer, calls
from tests.support.team import NOT_ENOUGH, VAGUE, read_by
from tests.support.trackers import GitHubServer, PagerDutyServer

ANSWER = "it is the orders page, which has taken 20 seconds to load since 9:00"
PATIENCE = 240
# Slack's own are 0, 60 and 300 seconds: like these, they outlast a restart.
_RETRY_DELAYS = (0, *[3] * 60)


@dataclass
class Letter:
    """One mail that a person asked for. Its subject is its name."""

    desk: Desk
    subject: str
    approved: list[str] = field(default_factory=list)
    """What the card showed at each click on Send."""

    @property
    def cards(self):
        return [m for m in self.desk.heard if self.subject in m.text or self.subject in str(m.blocks)]


class World:
    def __init__(self, bot, slack, model, mail, pager, tracker):
        self.bot, self.slack, self.model, self.mail = bot, slack, model, mail
        self.pager, self.tracker = pager, tracker
        self.reports, self.letters = [], []
        self.oncall = slack.add_person("Cy Lund")
        self.incidents = slack.add_channel("incidents", members=[self.oncall])
        self._numbers = itertools.count(1)
        model.always |= {"judge": judge, "chat": chat}

    def set_policy(self, escalation="", more=""):
        alerts = f'[escalation]\noncall = "{self.oncall.id}"\nincident_channel = "incidents"\n{escalation}\n'
        self.bot.policy(alerts + self.tracker.policy_toml() + more)

    def person(self):
        return self.slack.add_person(f"Person{next(self._numbers)}")

    def channel(self, *members):
        """Private, so that its reports are no duplicates of those elsewhere."""
        return self.slack.add_channel(f"bugs-{next(self._numbers)}", members=members, private=True)

    async def mailbox(self):
        name = f"Person{next(self._numbers)}"
        return await Desk(self.slack, self.model, self.mail, name, f"{name.lower()}@example.com").sign_in()

    def letter(self, desk):
        self.letters.append(Letter(desk, f"letter-{next(self._numbers):05}"))
        return self.letters[-1]

    async def report(self, person, channel, text, **how):
        self.reports.append(message := await person.post(channel, text, **{"wait": False} | how))
        return message

    async def online(self):
        await until(lambda: self.slack.delivery.sockets)

    async def insist(self, act):
        """Slack shows a click or a form that was not acked as an error, and the person tries again."""
        while True:
            await self.online()
            with suppress(NotAcknowledgedError):
                return await act()
            await asyncio.sleep(0.2)

    async def crash(self):
        self.bot.kill()
        await self.bot.process.wait()


async def until(condition, patience=PATIENCE):
    """Unlike the sandbox's own, it does not look at every change, so hundreds can wait at once."""
    give_up = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < give_up, f"Nothing came in {patience} s."
        await asyncio.sleep(0.15)
    return value


def judge(request):
    said = read_by(request)
    return NOT_ENOUGH if VAGUE in said and ANSWER not in said else {}


def chat(request):
    """It words a mail differently each time that it is asked, as a real model would."""
    last = request["messages"][-1]
    if last["role"] == "user" and (subject := re.search(r"letter-\d+", last["content"])):
        mail = {"to": [f"{subject[0]}@example.org"], "subject": subject[0], "body": uuid.uuid4().hex}
        return calls(("send_email", mail))
    return "Done."


@asynccontextmanager
async def open_world(folder, storage_env, **slack_options):
    """The bot is not started yet."""
    options = {"deadline": 30, "retry_delays": _RETRY_DELAYS} | slack_options
    async with (
        LocalSlack(**options) as slack,
        ModelServer() as model,
        PagerDutyServer() as pager,
        GitHubServer() as tracker,
    ):
        with MailSandbox(folder / "mail") as mail:
            env = slack.env() | model.env() | mail.env() | pager.env() | tracker.env() | storage_env
            world = World(Bot(slack, folder, env), slack, model, mail, pager, tracker)
            world.set_policy()
            try:
                yield world
            finally:
                if world.bot.process:
                    await world.crash()
