"""A story is told once to learn its steps. Then one person is held at each step, and the bot is killed."""

import asyncio
import sys

import pytest

from tests.faults import stories
from tests.faults.counts import final_count
from tests.faults.world import until
from tests.support.team import notices

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

_SIGN_INS_AT_ONCE = 8


class Matrix:
    def __init__(self, world):
        self.world, self.folder = world, world.bot.folder
        for name in ("plans", "steps"):
            (self.folder / name).mkdir()

    async def run(self, story, cast):
        """`cast` makes a person, and the story's arguments. Returns the steps at which someone was killed."""
        await self.world.bot.spawn((sys.executable, "-m", "tests.faults.freezing"))
        person, *arguments = await cast()
        await self._tell(story, person, arguments, "")
        await self._quiet([person])
        plans, people = self._steps(person), []
        for start in range(0, len(plans), _SIGN_INS_AT_ONCE):
            people += await asyncio.gather(*(cast() for _ in plans[start : start + _SIGN_INS_AT_ONCE]))

        told = {
            who: self._tell(story, who, rest, plan) for (who, *rest), plan in zip(people, plans, strict=True)
        }
        try:
            await until(lambda: all(task.done() or self._is_frozen(who) for who, task in told.items()))
            await self._quiet(told)
            await self.world.crash()
            await self.world.bot.spawn()
            await asyncio.wait(told.values(), timeout=120)
            stuck = [plan for plan, task in zip(plans, told.values(), strict=True) if not task.done()]
            assert stuck == []
            await asyncio.gather(*told.values())
        finally:
            for task in told.values():
                task.cancel()
        assert await final_count(self.world) == {}

        killed_at = [plan for plan, who in zip(plans, told, strict=True) if self._is_frozen(who)]
        print(f"{story.__name__}: killed at {len(killed_at)} of {len(plans)} steps", *killed_at, sep="\n  ")
        # Timing decides whether a few steps are taken, such as a "Sending…" for a slow server.
        assert len(killed_at) >= 2 / 3 * len(plans)
        return {plan.partition(" #")[0] for plan in killed_at}

    def _tell(self, story, person, arguments, plan):
        (self.folder / "steps" / person.id).touch()
        (self.folder / "plans" / person.id).write_text(plan)
        return asyncio.create_task(story(self.world, *arguments))

    def _steps(self, person):
        return (self.folder / "steps" / person.id).read_text().splitlines()

    def _is_frozen(self, person):
        return "frozen" in self._steps(person)

    async def _quiet(self, people):
        """A story's last steps come after the last thing that its person sees."""
        before = None
        while before != (before := [self._steps(person) for person in people]):  # noqa: ASYNC110
            await asyncio.sleep(1.5)


def around(*steps):
    return {f"{side} {step}" for step in steps for side in ("before", "after")}


async def in_a_channel(world, story):
    async def cast():
        return (person := world.person()), person, world.channel(person)

    return await Matrix(world).run(story, cast)


async def at_a_mailbox(world, story):
    async def cast():
        return (desk := await world.mailbox()).person, desk

    return await Matrix(world).run(story, cast)


async def test_an_outage_survives_a_kill_at_every_step(world):
    world.set_policy("call_again_minutes = 0.03\ncalls = 2")
    steps = await in_a_channel(world, stories.outage)
    assert steps >= around("enqueue triage.report", "model", "chat.postMessage", "pager", "tracker POST")
    outages = len(world.reports)
    assert [alert["status"] for alert in world.pager.alerts] == ["resolved"] * outages
    assert len(world.tracker.issues) == outages
    assert ["resolved" in notice.content.lower() for notice in world.incidents.messages] == [True] * outages
    assert {(len(notices(report)), *report.reactions) for report in world.reports} == {
        (1, "white_check_mark")
    }


async def test_a_question_and_its_answer_survive_a_kill_at_every_step(world):
    steps = await in_a_channel(world, stories.question)
    assert steps >= around("download", "model", "chat.update", "reactions.add", "reactions.remove")
    assert {tuple(report.reactions) for report in world.reports} == {("label",)}


async def test_a_mail_survives_a_kill_at_every_step(world):
    steps = await at_a_mailbox(world, stories.chat_and_send)
    assert steps >= around("enqueue mail.turn", "model", "enqueue mail.decide", "SMTP data", "copy to Sent")
    for letter in world.letters:
        copies = await letter.desk.in_folder("Sent")
        assert len(copies) == ("✅" in letter.cards[0].content)


async def test_forms_survive_a_kill_at_every_step(world):
    steps = await at_a_mailbox(world, stories.compose_edit_and_discard)
    assert steps >= around("views.open", "enqueue mail.edit", "chat.postMessage", "chat.update")
    assert [card for letter in world.letters for card in letter.cards if card.buttons] == []
