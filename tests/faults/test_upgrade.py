"""Today's code carries on from what each release stored. `dumps.py` says what is in a dump."""

import pytest

from tests.faults import dumps, stories
from tests.faults.counts import final_count
from tests.faults.world import Letter, until
from tests.support.mail_office import Desk
from tests.support.team import CLEAR, OTHER, THIRD, notices


def test_there_is_a_dump():
    assert list(dumps.FOLDER.glob(f"*{dumps.SUFFIX}"))


@pytest.mark.parametrize("file", sorted(dumps.FOLDER.glob(f"*{dumps.SUFFIX}")), ids=lambda file: file.name)
async def test_a_releases_data_opens_and_its_work_goes_on(world, file):
    dumps.load(world, file)
    said = {m.text: m for channel in world.slack.channels.values() for m in channel.messages}
    world.reports = corrected, untaken, untriaged = [said[text] for text in (CLEAR, THIRD, OTHER)]
    ada = world.slack.people[corrected.user]
    await world.bot.spawn()

    await stories.card_of(untriaged, "P2")
    await stories.card_of(untaken, "Taken by")
    await until(lambda: any("P1, and overdue" in notice.content for notice in notices(corrected)))
    again = await world.report(world.slack.people[untaken.user], corrected.channel, f"{CLEAR}!")
    await stories.card_of(again, "Duplicate of")

    # The mail server has new ports and a new certificate, so she signs in again to the same mailbox.
    address = f"{ada.name.lower()}@example.com"
    await ada.open_home()
    await until(lambda: ada.home and address in ada.home.content)
    desk = Desk(world.slack, world.model, world.mail, address=address)
    desk.person, desk.dm = ada, ada.dm
    (card,) = desk.cards
    await desk.sign_in()
    assert "Write letter-" in str(world.model.asked("chat")[-1]["messages"]), "The chat was forgotten."
    world.letters = [letter := Letter(desk, card.blocks[0]["text"]["text"])]
    await stories.decide(world, letter, card)

    assert await final_count(world) == {}
    assert (len(world.mail.received), len(notices(corrected))) == (1, 1)
