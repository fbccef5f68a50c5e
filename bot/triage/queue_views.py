"""The queue as people see it: lists, search results, figures and App Home."""

from collections.abc import Callable

from agent.store.ledger import UNRANKED
from agent.store.queue import Listing, Stats, View
from agent.text import one_line
from bot.slack.api import Json
from bot.slack.blocks import Message, context, header, link, mention, mrkdwn, plain, section, when
from bot.triage.card import DOTS
from bot.triage.controls import next_step
from schemas.record import Record

Permalink = Callable[[Record], str]

_TITLES: dict[View, tuple[str, str]] = {
    "open": ("Open", "Nothing is open."),
    "mine": ("Mine", "You have taken nothing."),
    "unowned": ("Unowned", "Every report has an owner."),
    "overdue": ("Overdue", "Nothing is overdue."),
}


def listed(view: View, listing: Listing, permalink: Permalink) -> Message:
    return Message(
        f"{_TITLES[view][0]}: {listing.total:,}", _listing(view, listing, permalink, buttons=False)
    )


def found(records: list[Record], permalink: Permalink) -> Message:
    if not records:
        return Message("No report that you can see matches that.")
    return Message("Reports found", [block for each in records for block in _row(each, permalink, False)])


def home(listings: dict[View, Listing], permalink: Permalink) -> list[Json]:
    parts = (_listing(view, listing, permalink, buttons=True) for view, listing in listings.items())
    return [header("Reports"), *(block for part in parts for block in part)]


def stats(figures: Stats, days: int) -> Message:
    title = f"The last {days} days" if days > 1 else "The last day"
    if not (total := sum(figures.by_rank.values())):
        return Message(f"{title}: no reports in your channels.")
    ranks = sorted(figures.by_rank.items())
    spread = " · ".join(
        f"{'unranked' if rank == UNRANKED else f'P{rank}'} {count:,}" for rank, count in ranks
    )
    fields = {
        "Reports": f"{total:,}\n{spread}",
        "Resolved": f"{figures.resolved:,} ({figures.resolved / total:.0%})",
        "Time to take, median": _duration(figures.median_to_take),
        "Time to resolve, median": _duration(figures.median_to_resolve),
        "Corrected by a person": f"{figures.corrected:,} ({figures.corrected / total:.0%})",
        "Duplicates": f"{figures.duplicates:,}",
        "Model tokens": f"{figures.tokens:,}",
    }
    table = {"type": "section", "fields": [mrkdwn(f"*{name}*\n{value}") for name, value in fields.items()]}
    return Message(f"{title}: {total:,} reports", [section(mrkdwn(f"*{title}*, in your channels")), table])


def _listing(view: View, listing: Listing, permalink: Permalink, *, buttons: bool) -> list[Json]:
    title, empty = _TITLES[view]
    blocks = [section(mrkdwn(f"*{title}*  ·  {listing.total:,}"))]
    blocks += [block for record in listing.first for block in _row(record, permalink, buttons)]
    if more := listing.total - len(listing.first):
        blocks.append(context(plain(f"And {more:,} more, of lower priority or newer.")))
    return blocks if listing.total else [*blocks, context(plain(empty))]


def _row(record: Record, permalink: Permalink, buttons: bool) -> list[Json]:
    resolved, priority = record.status == "resolved", record.queue_priority
    label = " ".join(filter(None, ["✅" if resolved else DOTS[priority], priority]))
    facts = [link(permalink(record), f"#{record.id}"), f"<#{record.channel}>", when(record.created_at)]
    if resolved:
        facts.append("resolved")
    elif record.assignee:
        facts.append(f"taken by {mention(record.assignee)}")
    elif record.questions:
        facts.append("waiting for details")
    if record.duplicates:
        facts.append(f"reported {record.duplicates + 1} times")
    title = plain(f"{label}  {one_line(record.title, 120) or '(a picture)'}")
    return [section(title, next_step(record) if buttons else None), context(mrkdwn("  ·  ".join(facts)))]


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "none yet"
    units = [(2 * 86400, 86400, "days"), (2 * 3600, 3600, "hours"), (120, 60, "minutes"), (0, 1, "seconds")]
    size, name = next((size, name) for least, size, name in units if max(seconds, 0) >= least)
    return f"{seconds / size:.0f} {name}"
