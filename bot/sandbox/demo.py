"""The unmodified bot between a local Slack and local mail servers, with a page to drive it."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.app import running
from bot.config.settings import settings_from
from bot.sandbox import scene
from bot.sandbox.mail import MailSandbox
from bot.sandbox.page import serving
from bot.sandbox.slack import LocalSlack
from bot.sandbox.slack.wire import Json
from bot.services import Services
from schemas.settings import Settings

# All that the demo takes from the real settings. Tokens, storage, trackers and policy stay out.
CARRIED_OVER = {
    "openai_api_key",
    "openai_base_url",
    "model",
    "model_deadline_seconds",
    "model_concurrency",
    "embedding_model",
    "cache_dir",
}
# Slack's three seconds are too few for a laptop that is also running a chat model.
ACK_SECONDS = 30


@dataclass(frozen=True)
class Demo:
    url: str
    logins: dict[str, Json]
    slack: LocalSlack
    mail: MailSandbox
    services: Services


@asynccontextmanager
async def demonstration(real: Settings, port: int = 0) -> AsyncIterator[Demo]:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gatepost-demo-")))
        mail = stack.enter_context(MailSandbox(folder))
        slack = await stack.enter_async_context(LocalSlack(deadline=ACK_SECONDS))

        people = [slack.add_person(name) for name in scene.PEOPLE]
        slack.add_channel(scene.CHANNEL, members=[*people, *map(slack.add_person, scene.COLLEAGUES)])
        (folder / "gatepost.toml").write_text(scene.policy(*(each.id for each in people)), "utf-8")
        logins = {
            each.id: await asyncio.to_thread(_mailbox, mail, scene.PEOPLE[each.name]) for each in people
        }

        guide = {
            "logins": logins,
            "report_examples": scene.REPORT_EXAMPLES,
            "mail_examples": scene.mail_examples(chat_model=real.has_chat_model),
        }
        services = await stack.enter_async_context(running(_settings(real, slack, mail, folder)))
        await slack.connected()
        model = {"model": services.model and services.model.name}
        url = await stack.enter_async_context(serving(slack, mail.received, guide | model, port))
        yield Demo(url, logins, slack, mail, services)


def _mailbox(mail: MailSandbox, address: str) -> Json:
    """Make a mailbox, and return its login by the sign-in form's block ids."""
    password = f"demo-{secrets.token_hex(4)}"
    mail.add_user(address, password)
    mail.fill_demo_inbox(address)
    return {"address": address, "password": password, "imap": mail.imap, "smtp": mail.smtp}


def _settings(real: Settings, slack: LocalSlack, mail: MailSandbox, folder: Path) -> Settings:
    staged = {
        "GATEPOST_PORT": "0",
        "GATEPOST_DATA_DIR": str(folder / "data"),
        "GATEPOST_POLICY_FILE": str(folder / "gatepost.toml"),
    }
    carried_over = {name: getattr(real, name) for name in CARRIED_OVER}
    return settings_from(slack.env() | mail.env() | staged).model_copy(update=carried_over)
