"""The `gatepost` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import typer

from bot.cli.run import run

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(run)


@app.callback()
def gatepost() -> None:
    """Triage problem reports in Slack, and handle email with a click."""
