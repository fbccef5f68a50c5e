"""What a person does from start to end, whatever happens to the bot meanwhile."""

import asyncio

from tests.faults.world import ANSWER, until
from tests.support.team import OUTAGE, VAGUE, cards, notices

_ENDINGS = ("✅", "Outcome unknown", "Discarded")


async def card_of(report, saying=""):
    return await until(lambda: next((card for card in cards(report) if saying in card.content), None))


async def press(world, person, card, label, times=1):
    screen = card.snapshot()
    await asyncio.gather(*(world.insist(lambda: person.click(screen, label)) for _ in range(times)))


async def outage(world, person, channel):
    """Needs a policy that calls again soon, and only once."""
    report = await world.report(person, channel, OUTAGE)
    card = await card_of(report)
    await until(lambda: notices(report))
    for label, result in (("Take", "Taken by"), ("File ticket", "Ticket"), ("Resolve", "Resolved")):
        await press(world, person, card, label)
        await card_of(report, result)


async def question(world, person, channel):
    report = await world.report(person, channel, VAGUE, files={"app.log": b"12:00 request took 20 s"})
    await card_of(report, "Which service")
    await person.post(channel, ANSWER, thread=report, wait=False)
    await card_of(report, "P2")


async def ask_for(world, letter):
    """In the chat. If the model could not answer, the person asks again."""
    desk = letter.desk

    def answers(since):
        return [m for m in desk.heard if m.ts > since.ts and m.text.startswith(("Done.", "The model"))]

    while not letter.cards:
        await world.online()
        asked = await desk.person.post(desk.dm, f"Write {letter.subject}", wait=False)
        await until(lambda asked=asked: answers(asked))
    return letter.cards[0]


async def decide(world, letter, card, label="Send", times=1):
    """A card that says "Failed" invites another click."""
    clicked_on = None
    while not any(ending in card.content for ending in _ENDINGS):
        if label in card.buttons and card.updates != clicked_on:
            clicked_on = card.updates
            letter.approved += [card.content] if label == "Send" else []
            await press(world, letter.desk.person, card, label, times)
        await until(lambda seen=clicked_on: card.updates != seen)
        await asyncio.sleep(1 if "Failed" in card.content else 0)  # To read why.


async def chat_and_send(world, desk):
    letter = world.letter(desk)
    await decide(world, letter, await ask_for(world, letter))


async def compose_edit_and_discard(world, desk):
    person, first, second = desk.person, world.letter(desk), world.letter(desk)

    async def fill(opening, **values):
        person.modals.clear()
        await world.insist(opening)
        await world.insist(lambda: person.submit(values))

    form = {"to": "jane@example.org", "subject": first.subject, "body": "Tuesday at ten."}
    await fill(lambda: person.command(desk.dm, "/mail compose"), **form)
    old, *_ = await until(lambda: first.cards)
    await fill(lambda: person.click(old, "Edit"), subject=second.subject)
    new, *_ = await until(lambda: second.cards)
    await decide(world, second, new, "Discard")
