"""`gatepost export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def export(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="By default, standard output.")] = None,
    form: Annotated[
        Literal["csv", "jsonl"] | None,
        typer.Option("--format", help="By default csv, unless FILE ends in .jsonl."),
    ] = None,
    corrected: Annotated[
        bool, typer.Option("--corrected", help="Only reports that a person has corrected.")
    ] = False,
) -> None:
    """Write the stored reports as CSV or JSON Lines."""
    import asyncio

    from bot.cli.export_run import export_reports

    as_json = form == "jsonl" if form else bool(file and file.suffix.lower() in JSON_SUFFIXES)
    asyncio.run(export_reports(None if str(file) == "-" else file, as_json, corrected))
