"""The promises, checked from outside the bot: in Slack, and at the mail server, pager and tracker."""

import asyncio
import time
from collections import Counter, defaultdict

from tests.faults.world import PATIENCE
from tests.support.team import cards, notices


def broken_promises(world):
    """What went wrong, by kind. Empty if nothing did."""
    broken = defaultdict(list)
    for check in (_reports, _letters, _everywhere):
        for kind, where in check(world):
            broken[kind].append(where)
    return dict(broken)


async def settled(world, patience=PATIENCE / 2):
    """What is still wrong once the bot has had time to mend it."""
    give_up = time.monotonic() + patience
    while (broken := broken_promises(world)) and time.monotonic() < give_up:  # noqa: ASYNC110
        await asyncio.sleep(1)
    return broken


async def final_count(world):
    """Stopping drains the jobs, so that a late second card or mail is seen too."""
    await settled(world)
    await world.bot.stop()
    return broken_promises(world)


def _reports(world):
    for report in world.reports:
        if not cards(report):
            yield "report lost", report
        elif len(cards(report)) > 1:
            yield "second card", report
        elif len(report.reactions) != 1:
            yield "not one reaction", report
        elif "⏳" in cards(report)[0].content and "Take" in cards(report)[0].buttons:
            # Once someone has taken it, a provisional card rightly stays as it is.
            yield "card left spinning", cards(report)[0]
        if len({notice.text for notice in notices(report)}) < min(len(notices(report)), 2):
            yield "notice repeated", report


def _letters(world):
    received = defaultdict(list)
    for mail in list(world.mail.received):
        received[mail.message["Subject"]].append(mail)
    for letter in world.letters:
        mails, shown = received.pop(letter.subject, []), [card.content for card in letter.cards]
        if len(mails) > 1:
            yield "mail sent twice", letter.subject
        if mails and not letter.approved:
            yield "mail sent unapproved", letter.subject
        elif not all(any(_is_on(card, mail) for card in letter.approved) for mail in mails):
            yield "mail differs from its card", letter.subject
        if len(shown) > 1:
            yield "second card", letter.subject
        elif not shown:
            yield "draft lost", letter.subject
        elif "Sending…" in shown[0] or (letter.approved and "Nothing leaves until" in shown[0]):
            yield "card left spinning", shown[0]
        elif "Outcome unknown" not in shown[0] and ("✅" in shown[0]) != bool(mails):
            yield "card is untrue", shown[0]
    for subject in received:
        yield "mail sent unapproved", subject


def _is_on(card, mail):
    lines = {line.strip() for line in card.splitlines()}
    body = mail.message.get_content().strip().splitlines()
    return lines.issuperset([mail.message["Subject"], f"To: {', '.join(mail.recipients)}", *body])


def _everywhere(world):
    said = [m for channel in world.slack.channels.values() for m in channel.by_ts.values() if not m.deleted]
    for message in said:
        if "eyes" in message.reactions:
            yield "eyes left behind", message
    once_each = {
        "message repeated": [m.metadata["event_payload"]["key"] for m in said if m.metadata],
        "paged twice": [alert["dedup_key"] for alert in world.pager.alerts],
        "second ticket": [issue["body"] for issue in world.tracker.issues],
    }
    for kind, things in once_each.items():
        yield from ((kind, thing) for thing, times in Counter(things).items() if times > 1)
    for violation in world.slack.violations + world.pager.violations + world.tracker.violations:
        yield "call refused", violation
