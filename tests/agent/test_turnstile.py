import asyncio
import random

import pytest

from agent.turnstile import Turnstile


async def test_the_lowest_rank_goes_first_and_equals_keep_their_order():
    turnstile, order = Turnstile(1), []

    async def enter(name, rank):
        async with turnstile.turn(rank):
            order.append(name)
            await asyncio.sleep(0)

    await asyncio.gather(*map(enter, "abcde", [9, 2, 1, 2, -1]))
    assert "".join(order) == "aecbd"


@pytest.mark.parametrize("seed", range(20))
async def test_cancelling_and_failing_at_any_moment_neither_loses_nor_makes_a_place(seed):
    turnstile, chance, inside = Turnstile(3), random.Random(seed), []
    most = 0

    async def enter(fails):
        nonlocal most
        async with turnstile.turn(chance.random()):
            inside.append(1)
            most = max(most, len(inside))
            try:
                await asyncio.sleep(0)
                if fails:
                    raise ValueError
            finally:
                inside.pop()

    tasks = [asyncio.create_task(enter(chance.random() < 0.3)) for _ in range(60)]
    for task in chance.sample(tasks, 30):
        await asyncio.sleep(0)
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    assert most == 3
    most = 0
    await asyncio.wait_for(asyncio.gather(*(enter(False) for _ in range(9))), 30)
    assert most == 3


async def test_a_pause_holds_everyone_until_it_ends():
    turnstile = Turnstile(5)
    turnstile.pause(0.01)
    assert turnstile.paused
    async with turnstile.turn(0):
        assert not turnstile.paused
