"""The short messages around a card."""

from agent.text import one_line
from bot.slack.api import Json
from bot.slack.blocks import SECTION_LIMIT, Message, context, link, mention, mrkdwn, plain, section
from bot.triage.card import headline
from bot.triage.words import Words
from schemas.record import Notice, Record

_ICONS = {"call": "🚨", "call again": "🚨", "remind": "⏰", "original resolved": "✅"}


def notice(record: Record, owed: Notice, permalink: str) -> Message | None:
    """None for one that events have overtaken."""
    still_due = {
        "call": record.status != "resolved",
        "call again": record.awaits_oncall,
        "remind": record.status != "resolved",
        "nudge": bool(record.questions) and record.status == "open",
        "assigned": record.assignee == owed.who,
        "reopened": record.status != "resolved",
        "original resolved": record.status == "resolved" and not record.trial_channel,
    }
    if not still_due[owed.kind]:
        return None
    say = Words(record.language)
    report = link(permalink, say("report", id=record.id))
    said = say(
        owed.kind, who=mention(owed.who) if owed.who else "", link=report, priority=record.queue_priority
    )
    return Message(f"{_ICONS.get(owed.kind, '')} {said.strip()}".strip())


def incident(record: Record, permalink: str, *, quoted: bool) -> Message:
    """For the incident channel. A mention in a private channel may not have reached the on-call person."""
    say = Words(record.language)
    who = record.calls[0].who if record.calls else None
    top = f"{headline(record)} · {link(permalink, say('report', id=record.id))}"
    top += f" · {mention(who)}" if who and not quoted else ""
    state = say(f"state {record.status}")
    blocks = [section(mrkdwn(top)), *([section(plain(one_line(record.title, 300)))] if quoted else [])]
    return Message(top.replace("*", ""), [*blocks, context(plain(state))])


def direct_call(record: Record, permalink: str) -> Message:
    say = Words(record.language)
    return Message(f"🚨{say('call', who='', link=link(permalink, say('report', id=record.id)))}")


def filed_report(user: str, text: str) -> Message:
    """A report that the bot posts in someone's name."""
    byline = f"Reported by {mention(user)}"
    return Message(byline, [context(mrkdwn(byline)), *_in_sections(text)])


def unfiled_report(channel: str, text: str, why: str) -> Message:
    said = f"Your report could not be posted in <#{channel}>. Here is its text."
    return Message(said, [section(mrkdwn(said)), *_in_sections(text), context(plain(why))])


def _in_sections(text: str) -> list[Json]:
    return [section(plain(text[at : at + SECTION_LIMIT])) for at in range(0, len(text), SECTION_LIMIT)]
