"""`gatepost learn`."""

from pathlib import Path
from typing import Annotated

import typer


def learn(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Labelled history: JSON Lines or CSV.")],
) -> None:
    """Import labelled history for the bot to learn from."""
    import asyncio
    from contextlib import closing

    from agent.store.history import import_history
    from agent.store.opening import open_database
    from bot.cli.terminal import counted
    from bot.cli.triage_setup import GoodRows
    from bot.config import load_settings

    settings, rows = load_settings(), GoodRows(file)
    lessons = rows.lessons()
    with closing(open_database(settings)) as database:
        changed = asyncio.run(import_history(database, lessons))
    where = "the database" if settings.database_url else settings.data_dir.resolve()
    known = f" {len(lessons) - changed:,} had been imported before." if changed < len(lessons) else ""
    typer.echo(
        f"Imported {counted(changed, 'labelled report')} into {where}.{known} The bot needs no restart."
    )
    raise typer.Exit(1 if rows.skipped else 0)
