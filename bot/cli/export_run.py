"""Streams the store a page at a time, so that neither memory nor the running bot feels its size."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agent.errors import GatepostError
from agent.files.export import COLUMNS, as_csv, flatten
from agent.store.files import private_draft
from agent.store.reports import Reports
from bot.cli.export import JSON_SUFFIXES
from bot.cli.stored import existing_database
from bot.cli.terminal import counted, json_line, plain, progress, tell, write
from bot.config import load_settings


async def export_reports(file: Path | None, as_json: bool, only_corrected: bool) -> None:
    written = last_id = 0
    if file:
        _check_name(file)
    with (
        existing_database(load_settings()) as database,
        _destination(file) as put,
        progress("Exporting", wanted=bool(file)),
    ):
        if not as_json:
            # Without the mark, Excel reads the file in the machine's own code page.
            put("\ufeff" * bool(file) + as_csv([COLUMNS]))
        while page := await Reports(database).page(last_id):
            rows = [row for row in map(flatten, page) if row["corrected"] or not only_corrected]
            if as_json:
                put("".join(json_line(json.dumps(row, ensure_ascii=False)) for row in rows))
            else:
                put(as_csv([row[column] for column in COLUMNS] for row in rows))
            written, last_id = written + len(rows), page[-1].id
    if file:
        tell(f"Wrote {counted(written, 'report')} to {file}.", "")


def _check_name(file: Path) -> None:
    """A slip of the shell's completion must not cost the key, the database or a backup."""
    if file.exists() and not file.is_file():
        raise GatepostError(f"{file} is not a file. Name one, or leave it out for standard output.")
    if file.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise GatepostError(f"An export is not a workbook. Name it {file.stem}.csv, which spreadsheets open.")
    if file.exists() and file.stat().st_size and file.suffix.lower() not in (".csv", *JSON_SUFFIXES):
        raise GatepostError(f"{file} is there already, and is not named as an export. Choose another name.")


@contextmanager
def _destination(file: Path | None) -> Iterator[Callable[[str], object]]:
    """A file is private, and replaces an earlier one only once it is whole."""
    if file is None:
        yield (lambda text: write(plain(text.replace("\r\n", "\n")).plain)) if sys.stdout.isatty() else write
        return
    try:
        with private_draft(file) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            yield stream.write
    except OSError as error:
        raise GatepostError(f"Cannot write {file}: {error.strerror}.") from error
