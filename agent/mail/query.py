"""Reads `/mail search from:jane since:2027-01-04 coffee`."""

import datetime as dt
import re
from typing import Any

from agent.mail.transport.errors import MailError
from schemas.mail import MAX_SEARCH_CHARS, SearchQuery

_TERM = re.compile(r'(?:(from|to|subject|since|after|before|in|is)[:：] ?)?("[^"]*"|\S+)', re.IGNORECASE)
_TEXT_FIELDS = {"": "words", "from": "sender", "to": "recipient", "subject": "subject"}


def parse_query(text: str, limit: int) -> SearchQuery:
    if len(text) > MAX_SEARCH_CHARS:
        raise MailError(f"A search can be at most {MAX_SEARCH_CHARS} characters.")
    fields: dict[str, Any] = {"limit": limit}
    for name, value in _TERM.findall(" ".join(re.sub("[“”]", '"', text).split())):
        match name.lower():
            case "in":
                fields["folder"] = value.strip('"')
            case "is" if value.lower() in ("read", "unread"):
                fields["unread"] = value.lower() == "unread"
            case "is":
                raise MailError("After is: comes read or unread.")
            case "since" | "after":
                fields["since"] = _day(value)
            case "before":
                fields["before"] = _day(value)
            case other:
                field = _TEXT_FIELDS[other]
                fields[field] = f"{fields.get(field, '')} {value}".strip()
    return SearchQuery(**fields)


def _day(text: str) -> dt.date:
    try:
        if not (parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text)):
            raise ValueError
        return dt.date(*map(int, parts.groups()))
    except ValueError:
        raise MailError("Give a date as year-month-day, like since:2027-01-31.") from None
