"""The `gatepost` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from agent.errors import GatepostError
from bot.cli.run import run
from bot.cli.triage import triage


class _Gatepost(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except GatepostError as error:
            typer.echo(f"gatepost: {' '.join(str(error).split())}", err=True)
            raise typer.Exit(1) from None


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"gatepost {version('gatepost')}")
        raise typer.Exit


# Help is plain text: importing rich to draw boxes would double the time that it takes.
app = typer.Typer(
    cls=_Gatepost,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(run)
app.command()(triage)


@app.callback()
def gatepost(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Triage problem reports in Slack, and handle email with a click."""
