"""A calendar invitation in words: its own part often holds the only mention of when and where."""

import re

_LABELS = {"SUMMARY": "Event", "DTSTART": "Starts", "DTEND": "Ends", "LOCATION": "Where"}
_EVENT = re.compile(r"^BEGIN:VEVENT(.*?)(?:^BEGIN:|^END:VEVENT|\Z)", re.MULTILINE | re.DOTALL)
_PROPERTY = re.compile(rf'^({"|".join(_LABELS)})((?:"[^"\n]*"|[^":\n])*):(.*)', re.MULTILINE)
_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z)?)?")


def describe_invite(calendar: str) -> str:
    event = _EVENT.search(re.sub(r"\r?\n[ \t]|\r", "", calendar))
    found = {
        name: _value(options, value) for name, options, value in _PROPERTY.findall(event[1] if event else "")
    }
    lines = [f"{label}: {found[name]}" for name, label in _LABELS.items() if found.get(name)]
    if re.search(r"^METHOD:CANCEL", calendar, re.MULTILINE):
        lines.insert(0, "This event is cancelled.")
    return "\n".join(lines)


def _value(options: str, value: str) -> str:
    time = _TIME.fullmatch(value.strip())
    if not time:
        return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nN" else escape[1], value).strip()
    year, month, day, hour, minute, utc = time.groups()
    zone = re.search(r'TZID="?([^";]+)', options)
    clock = f" {hour}:{minute} {'UTC' if utc else zone[1] if zone else ''}" if hour else ""
    return f"{year}-{month}-{day}{clock}".strip()
