"""A calendar invitation in words: its own part often holds the only mention of when and where."""

import datetime as dt
from collections.abc import Iterator
from contextlib import suppress

from icalendar.parser import Contentline, Contentlines

_LABELS = {"SUMMARY": "Event", "DTSTART": "Starts", "DTEND": "Ends", "LOCATION": "Where"}
_MAX_LINES = 2000


def describe_invite(calendar: str) -> str:
    found: dict[str, str] = {}
    inside, cancelled = "", False
    for name, value, zone in _properties(calendar):
        if name in ("BEGIN", "END"):
            if found:  # An alarm, or a later occurrence, has a summary and times of its own.
                break
            inside = value.upper()
        elif inside == "VEVENT" and name in _LABELS:
            found[name] = _time(value, zone) if name.startswith("DT") else " ".join(value.split())
        cancelled |= (name, value) == ("METHOD", "CANCEL")
    lines = [f"{label}: {found[name]}" for name, label in _LABELS.items() if found.get(name)]
    return "\n".join(["This event is cancelled."] * cancelled + lines)


def _properties(calendar: str) -> Iterator[tuple[str, str, str]]:
    # Line by line: `Calendar` would put a stranger's time zone rules in a cache that all mailboxes share.
    for line in Contentlines.from_ical(calendar)[:_MAX_LINES]:  # type: ignore[no-untyped-call]
        with suppress(ValueError):
            name, options, value = Contentline(line).parts()
            yield name.upper(), value.strip(), options.get("TZID", "")


def _time(value: str, zone: str) -> str:
    try:
        time = dt.datetime.fromisoformat(value)
    except ValueError:
        return value
    return f"{time:%Y-%m-%d %H:%M} {time.tzname() or zone}".strip() if "T" in value else f"{time:%Y-%m-%d}"
