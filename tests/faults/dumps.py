"""A release's stored data, kept to test later ones: python -m tests.faults.dumps VERSION

It makes the SQLite dump, or with GATEPOST_TEST_POSTGRES the Postgres one. A released dump is never changed.
Each holds a waiting approval, two unfinished jobs, a corrected report with a reminder, and what Slack showed.
"""

import asyncio
import gzip
import json
import math
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, nullcontext
from pathlib import Path

from bot.sandbox.slack.objects import Channel, Message
from bot.sandbox.slack.person import Person
from tests.faults import stories
from tests.faults.world import open_world, until
from tests.support import postgres
from tests.support.team import CLEAR, OTHER, THIRD, notices

FOLDER = Path(__file__).with_name("releases")
SUFFIX = f"-{'postgres' if postgres.SERVER else 'sqlite'}.json.gz"
_A_CENTURY = 36500
ENV = {
    "GATEPOST_SECRET_KEY": "the key of the upgrade test",
    "GATEPOST_DRAFT_HOURS": str(24 * _A_CENTURY),
    "GATEPOST_RETENTION_DAYS": str(_A_CENTURY),
    "GATEPOST_CONVERSATION_DAYS": str(_A_CENTURY),
}
_OF_CHANNEL = ("id", "name", "members", "private", "dm_with")
_OF_MESSAGE = ("ts", "user", "bot_id", "text", "blocks", "metadata", "reacted")


def load(world, file):
    """Put the data where the bot will look, and bring Slack back to how it was."""
    dump, slack = json.loads(gzip.decompress(file.read_bytes())), world.slack
    world.bot.env |= ENV
    world.bot.data_dir.mkdir()
    for name, script in dump["databases"].items():
        if name == "postgres":
            command = ["psql", "-qX", "-v", "ON_ERROR_STOP=1", world.bot.env["GATEPOST_DATABASE_URL"]]
            subprocess.run(command, input=script.encode(), check=True, stdout=subprocess.DEVNULL)
        else:
            with closing(sqlite3.connect(world.bot.data_dir / name)) as database:
                database.executescript(script)
    for saved in dump["channels"]:
        channel = slack.channels[saved["id"]] = Channel(**{name: saved[name] for name in _OF_CHANNEL})
        for said in saved["messages"]:
            parent = channel.by_ts.get(said.pop("parent"))
            message = channel.by_ts[said["ts"]] = Message(
                channel, handles=slack.handles, parent=parent, **said
            )
            (parent.replies if parent else channel.messages).append(message)
        if user := channel.dm_with:
            slack.people[user] = Person(slack, user, dump["people"][user], channel, "UTC", "en-US", False)


async def _live(world):
    world.set_policy(more="[timers]\nremind_hours = { P1 = 0.01 }")
    await world.bot.spawn()
    desk = await world.mailbox()
    await stories.ask_for(world, world.letter(desk))
    ada, ben, cy, dee = desk.person, world.person(), world.person(), world.person()
    channel = world.channel(ada, ben, cy, dee)
    untaken = await stories.card_of(await world.report(ben, channel, THIRD))
    corrected = await world.report(ada, channel, CLEAR)
    await ada.click(await stories.card_of(corrected), "Correct")
    await ada.submit(priority="P1")
    await stories.card_of(corrected, "P1")
    await asyncio.sleep(2)

    never = asyncio.Event().wait
    world.model.always["decide"] = lambda _: never()
    await world.report(cy, channel, OTHER)
    look_up = world.slack.on_call("users.info", never, times=math.inf, when=lambda a: a["user"] == dee.id)
    await dee.click(untaken, "Take")
    await until(lambda: world.model.in_flight and look_up.hits)
    await world.crash()
    assert not notices(corrected), "The reminder came too early: try again on a quieter machine."


def _databases(bot):
    if url := bot.env.get("GATEPOST_DATABASE_URL"):
        return {"postgres": subprocess.check_output(["pg_dump", "--no-owner", "--no-acl", url], text=True)}
    scripts = {}
    for file in sorted(bot.data_dir.glob("*.db")):
        with closing(sqlite3.connect(file)) as database:
            scripts[file.name] = "\n".join(database.iterdump())
    return scripts


def _channel(channel):
    messages = [
        {name: getattr(message, name) for name in _OF_MESSAGE}
        | {"parent": message.parent and message.parent.ts}
        for message in channel.by_ts.values()
        if not message.deleted
    ]
    return {name: getattr(channel, name) for name in _OF_CHANNEL} | {"messages": messages}


async def _make(version):
    with (
        tempfile.TemporaryDirectory() as folder,
        postgres.fresh_database() if postgres.SERVER else nullcontext() as url,
    ):
        async with open_world(Path(folder), ENV | ({"GATEPOST_DATABASE_URL": url} if url else {})) as world:
            await _live(world)
            dump = {
                "databases": _databases(world.bot),
                "people": {person.id: person.name for person in world.slack.people.values()},
                "channels": [_channel(channel) for channel in world.slack.channels.values()],
            }
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{version}{SUFFIX}").write_bytes(gzip.compress(json.dumps(dump).encode(), mtime=0))


if __name__ == "__main__":
    asyncio.run(_make(sys.argv[1]))
