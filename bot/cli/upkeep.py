"""`gatepost backup`, `restore` and `rotate-key`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer


def backup(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder to put one in.")] = Path(),
) -> None:
    """Copy all the data to one file. The bot may be running."""
    from agent.store.upkeep.backup import back_up, key_file_of
    from bot.config import load_settings

    settings = load_settings()
    if target.is_dir():
        target /= f"gatepost-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    back_up(settings, target)
    key = "GATEPOST_SECRET_KEY" if settings.secret_key else key_file_of(target)
    typer.echo(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB).")
    typer.echo(f"It cannot be restored without {key}. Keep the two in different places.")


def restore(file: Annotated[Path, typer.Argument(help="A file that `gatepost backup` wrote.")]) -> None:
    """Put a backup into an empty data directory or database."""
    from agent.store.upkeep import restore as restoring
    from bot.config import load_settings

    label = restoring.restore(load_settings(), file)
    made = datetime.fromtimestamp(label.made_at, UTC)
    typer.echo(f"Restored the data of {made:%Y-%m-%d %H:%M} UTC. Waiting work goes on at `gatepost run`.")


def rotate_key() -> None:
    """Encrypt all the data again, with a new key. Stop the bot first."""
    from agent.store.opening import KEY_FILE
    from agent.store.upkeep import rotation
    from bot.config import load_settings

    settings = load_settings()
    typer.echo(f"Values encrypted with the new key: {rotation.rotate_key(settings):,}.")
    if settings.secret_key:
        typer.echo("Now keep only the first key in GATEPOST_SECRET_KEY. Earlier backups need the old one.")
    else:
        typer.echo(f"It is in {settings.data_dir / KEY_FILE}. Earlier backups need their own .key files.")
