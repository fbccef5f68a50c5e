"""App Home: each job adds its own section."""

import asyncio

from slack_bolt.async_app import AsyncApp

from bot.services import Services
from bot.slack.api import Json
from bot.slack.blocks import plain, section

_OUTSIDER = "Gatepost's queue and mail are for members of this workspace."


def install(app: AsyncApp, services: Services) -> None:
    @app.event("app_home_opened")
    async def opened(event: Json) -> None:
        if event.get("tab") == "home":
            services.background.soon(publish_home(services, event["user"]))


async def publish_home(services: Services, user: str) -> None:
    person = await services.directory.person(user)
    if person.external:
        blocks = [section(plain(_OUTSIDER))]
    else:
        sections = await asyncio.gather(*(build(person) for build in services.home_sections))
        blocks = [block for blocks in sections for block in blocks]
    await services.slack.call("views.publish", user_id=user, view={"type": "home", "blocks": blocks[:100]})
