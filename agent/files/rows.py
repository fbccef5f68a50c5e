"""Reads reports from JSON Lines or CSV, a row at a time."""

import csv
import io
import json
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from agent.errors import GatepostError
from agent.files.cells import from_cell
from schemas.triage import Labels

LONGEST_ROW = 20_000_000
_LINES_ABOVE_HEADER = 50
_ID_COLUMNS = ("id", "issue_key", "key", "number")
# Trackers export a title and a body. Together they are the text.
_TEXT_PARTS = ("title", "summary", "subject", "description", "body")
_KNOWN_COLUMNS = {*_ID_COLUMNS, *_TEXT_PARTS, *Labels.model_fields, "urgent"}
_NOTHING = ("", "\x1a", "```", "```json", "```jsonl")
# A list, or objects spread over lines, as `jq` prints them.
_WHOLE_JSON = re.compile(r"\s*(\[\s*[{\]]|\{\s*\n)")
_VALUE = re.compile(r"\S")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_UTF8 = "it is not UTF-8: save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)"


class FileError(GatepostError):
    """Nothing in the file can be read."""


@dataclass(frozen=True)
class Row:
    number: int
    """The line of a JSON Lines file, or the row as a spreadsheet numbers it."""
    id: str
    text: str
    columns: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class BadRow:
    number: int
    problem: str

    def __str__(self) -> str:
        return f"Row {self.number} is skipped: {self.problem}."


def read_rows(path: Path) -> Iterator[Row | BadRow]:
    """`-` is standard input. The content tells the format, whatever the file is called."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) if str(path) == "-" else path.open("rb") as file:
            start = file.peek(4)
            if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise FileError(f"{path} is a workbook or an archive: save it as CSV UTF-8.")
            text = io.TextIOWrapper(file, json.detect_encoding(start), "surrogateescape")
            yield from _rows(_lines(text, path), path)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise FileError(f"Cannot read {path}: {_NOT_UTF8}.") from error


def column_name(given: str) -> str:
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", given.strip("\ufeff").strip())).lower()


def as_id(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else str(int(value) if whole else value).strip()


def _lines(text: io.TextIOWrapper, path: Path) -> Iterator[str]:
    while line := text.readline(LONGEST_ROW + 1):
        if len(line) > LONGEST_ROW:
            raise FileError(f"{path} has a line of over {LONGEST_ROW:,} characters: shorten or remove it.")
        yield line


def _rows(lines: Iterator[str], path: Path) -> Iterator[Row | BadRow]:
    head: list[str] = []
    for line in islice(lines, _LINES_ABOVE_HEADER):
        head.append(line)
        if _WHOLE_JSON.match(_unfenced(head)):
            return _whole_json(_unfenced(chain(head, lines)), path)
        if line.lstrip().startswith("{"):
            return _json_lines(chain(head, lines))
        if header := _header(line):
            return _table(lines, *header, first=len(head) + 1)
    if "".join(head).strip():
        raise FileError(f"{path} is neither JSON Lines nor CSV with a header that has a `text` column.")
    return iter([])


def _unfenced(lines: Iterable[str]) -> str:
    return "".join("\n" if line.strip() in _NOTHING else line for line in lines)


def _whole_json(text: str, path: Path) -> Iterator[Row | BadRow]:
    items: list[Any] = []
    end = 0
    try:
        while start := _VALUE.search(text, end):
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            items += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not valid JSON: {error}.") from error
    return (_json_row(number, item) for number, item in enumerate(items, 1))


def _json_lines(lines: Iterator[str]) -> Iterator[Row | BadRow]:
    for number, line in enumerate(lines, 1):
        if (line := line.strip().strip("\ufeff\x1a")) in _NOTHING:
            continue
        try:
            yield (
                BadRow(number, _NOT_UTF8) if _UNDECODED.search(line) else _json_row(number, json.loads(line))
            )
        except (ValueError, RecursionError) as error:
            yield BadRow(number, f"it is not valid JSON ({getattr(error, 'msg', 'too deep or too large')})")


def _json_row(number: int, item: Any) -> Row | BadRow:
    if not isinstance(item, dict):
        return BadRow(number, "it is not a JSON object")
    return _row(number, {column_name(name): value for name, value in item.items()})


def _header(line: str) -> tuple[list[str], str] | None:
    """The columns and their separator, if this line names a text column."""
    found = []
    for separator in ",;\t|":
        names = [
            *map(
                column_name,
                next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), []),
            )
        ]
        known = _KNOWN_COLUMNS.intersection(names)  # One alone may be a word in a title row.
        if "text" in names or (known.intersection(_TEXT_PARTS) and len(known) > 1):
            found.append((names, separator))
    return max(found, key=lambda header: len(header[0]), default=None)


def _table(lines: Iterator[str], names: list[str], separator: str, first: int) -> Iterator[Row | BadRow]:
    for number, cells in enumerate(_records(lines, separator), first):
        if cells is None:
            yield BadRow(number, 'a quote is not closed, or one inside a cell is not doubled ("")')
        elif "".join(cells).strip() in _NOTHING or [column_name(cell[:100]) for cell in cells] == names:
            continue
        elif any(map(_UNDECODED.search, cells)):
            yield BadRow(number, _NOT_UTF8)
        elif "".join(cells[len(names) :]).strip():
            counts = f"it has {len(cells)} cells and the header has {len(names)}"
            yield BadRow(number, f"{counts}: put quotes around a text that holds {separator!r}")
        else:
            yield _row(number, dict(zip(names, map(from_cell, cells), strict=False)))


def _records(lines: Iterator[str], separator: str) -> Iterator[list[str] | None]:
    """None stands for a broken record. The lines that its open quote swallowed are read once more."""
    csv.field_size_limit(LONGEST_ROW)
    again: deque[str] = deque()
    fresh: list[str] = []

    def source() -> Iterator[str]:
        while again:
            yield again.popleft()
        for line in lines:
            fresh.append(line)
            yield line

    while True:
        replaying = bool(again)
        fresh.clear()
        try:
            yield next(csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error:
            again.extend(fresh if replaying else fresh[1:])
            yield None


def _row(number: int, columns: dict[str, Any]) -> Row | BadRow:
    names = ["text"] if columns.get("text") else [*_TEXT_PARTS, "text"]
    parts = [columns[name] for name in names if columns.get(name) is not None]
    if not parts:
        return BadRow(number, "it has no `text`")
    if not all(isinstance(part, str) for part in parts):
        return BadRow(number, "its `text` is not a string")
    title = columns.get("title") or columns.get("subject")
    if columns.get("text") and isinstance(title, str) and title.strip() not in parts[0]:
        parts.insert(0, title)
    given = next(filter(None, (as_id(columns.get(name)) for name in _ID_COLUMNS)), str(number))
    return Row(number, given.encode(errors="replace").decode(), "\n\n".join(parts).strip(), columns)
