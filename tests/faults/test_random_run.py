import os
import sys

import pytest

from tests.faults.counts import broken_promises, final_count
from tests.faults.random_run import Day, RandomRun
from tests.faults.world import until
from tests.support.team import CLEAR

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]

SEED = int(os.environ.get("GATEPOST_TEST_SEED", "1"))
UNGUARDED = (sys.executable, "-m", "tests.faults.unguarded")


async def test_a_day_of_faults_loses_nothing_and_repeats_nothing(world):
    day = Day(
        SEED, reports=1000, mailboxes=20, approvals_each=10, kills=6, trouble=0.01, taken=0.05, time_outs=1
    )
    run = RandomRun(world, day)
    await run.run()
    broken = await final_count(world)
    print(dict(sorted(run.happened.items())), f"mails received: {len(world.mail.received)}")
    assert broken == {}
    assert (run.happened["report"], run.happened["Send"]) == (1000, 200)
    assert [kind for kind, times in run.happened.items() if not times] == []


async def test_without_the_guards_against_repeats_the_counts_show_it(world):
    guards = "look_before_posting_again never_repeat_an_unknown_send send_only_on_send freeze_the_draft"
    day = Day(seed=1, reports=150, mailboxes=8, approvals_each=3, kills=0, trouble=0.04)
    await RandomRun(world, day, (*UNGUARDED, *guards.split())).run()
    broken = broken_promises(world)
    assert broken.keys() >= {
        "second card",
        "mail sent twice",
        "mail sent unapproved",
        "mail differs from its card",
    }


async def test_without_retries_the_counts_show_what_was_lost(world):
    await world.bot.spawn((*UNGUARDED, "retry_a_failed_job"))
    world.slack.fail("chat.postMessage", drop=True)
    world.slack.fail("reactions.remove", drop=True, times=4)
    person = world.person()
    await world.report(person, world.channel(person), CLEAR, wait=True)
    await until(lambda: "job failed" in world.bot.log_file.read_text())
    await world.bot.stop()
    assert broken_promises(world).keys() == {"report lost", "eyes left behind"}
