"""Stored reports as flat rows, with the columns that `--learn-from` and `eval` read."""

import csv
import io
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from agent.files.cells import to_cell
from schemas.record import Record
from schemas.triage import Labels

COLUMNS = [
    *("id", "created_at", "channel", "reporter", "text"),
    *Labels.model_fields,
    *("corrected", "duplicate_of", "outcome", "engine", "suggested_action"),
    *("status", "assignee", "taken_at", "resolved_at", "ticket"),
]


def flatten(record: Record) -> dict[str, Any]:
    result = record.result
    labels = record.labels if result else record.corrections
    return {
        "id": str(record.id),
        "created_at": _time(record.created_at),
        "channel": record.channel,
        "reporter": record.reporter,
        "text": record.text,
        **vars(labels),
        "corrected": [name for name, label in vars(record.corrections).items() if label is not None],
        "duplicate_of": record.duplicate_of and str(record.duplicate_of),
        "outcome": result and result.outcome,
        "engine": result and result.engine,
        "suggested_action": result and result.decision and result.decision.suggested_action,
        "status": record.status,
        "assignee": record.assignee,
        "taken_at": _time(record.taken_at),
        "resolved_at": _time(record.resolved_at),
        "ticket": record.ticket and record.ticket.url,
    }


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    """Every cell is quoted, or a spreadsheet that expects semicolons could split a formula off a text."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return to_cell(", ".join(value) if isinstance(value, list) else str(value))


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
