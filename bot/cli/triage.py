"""`gatepost triage`."""

import os
from pathlib import Path
from typing import Annotated

import typer

LearnFrom = Annotated[
    Path | None, typer.Option(metavar="FILE", help="First learn from labelled history, as JSON Lines or CSV.")
]


def triage(
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="One report; - is standard input.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file", "-f", metavar="FILE", help="Many reports: JSON Lines or CSV with id and text."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each report.")] = False,
    learn_from: LearnFrom = None,
) -> None:
    """Triage one report, or a file of them."""
    if (text is None) == (file is None):
        raise typer.BadParameter("give one report as TEXT, or - for standard input, or many with --file.")
    if text and os.path.isfile(text):  # noqa: PTH113 (pathlib's raises for a long text)
        raise typer.BadParameter(f"{text} is a file. Use --file for many reports, or pipe one in with -.")
    if str(learn_from) == "-" and "-" in (text, str(file)):
        raise typer.BadParameter("standard input cannot hold both the reports and the history.")
    import asyncio

    from bot.cli.triage_output import triage_file, triage_text

    work = triage_file(file, learn_from, as_json) if file else triage_text(text or "", learn_from, as_json)
    raise typer.Exit(0 if asyncio.run(work) else 1)
