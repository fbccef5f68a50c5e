"""`gatepost eval`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.triage import LearnFrom


def evaluate(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="Labelled reports: JSON Lines or CSV.")
    ] = None,
    corrections: Annotated[
        bool, typer.Option("--corrections", help="Replay the team's own corrections instead of a file.")
    ] = False,
    learn_from: LearnFrom = None,
    engine: Annotated[
        Literal["built-in", "chat"] | None, typer.Option(help="By default the chat model, if one is set.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Break the figures down by a column.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure how often triage is right."""
    if (file is not None) == corrections:
        raise typer.BadParameter("give either a FILE of labelled reports or --corrections.")
    import asyncio

    from bot.cli.evaluate_run import measure
    from bot.cli.show_scores import show_scores
    from bot.cli.terminal import json_line, write

    scores, complete = asyncio.run(measure(file, learn_from, engine, by))
    if as_json:
        write(json_line(scores.model_dump_json()))
    else:
        show_scores(scores)
    raise typer.Exit(0 if complete else 1)
