"""The `gatepost` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from agent.errors import GatepostError
from bot.cli.demo import demo
from bot.cli.doctor import doctor
from bot.cli.evaluate import evaluate
from bot.cli.export import export
from bot.cli.init import init
from bot.cli.learn import learn
from bot.cli.run import run
from bot.cli.triage import triage
from bot.cli.upkeep import backup, restore, rotate_key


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
app.command()(demo)
app.command()(init)
app.command()(doctor)
app.command()(run)
app.command()(triage)
app.command("eval")(evaluate)
app.command()(learn)
app.command()(export)
app.command()(backup)
app.command()(restore)
app.command()(rotate_key)


@app.callback()
def gatepost(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Triage problem reports in Slack, and handle email with a click."""
