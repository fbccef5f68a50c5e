"""`gatepost demo`."""

from typing import Annotated

import typer


def demo(
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the page's address, and serve until Ctrl-C.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The page's port.", show_default=False)
    ] = 0,
) -> None:
    """Try both jobs locally, with no account or key."""
    from bot.cli.terminal import progress

    with progress("Loading"):
        from bot.cli.demo_run import run_demo

    run_demo(no_browser=no_browser, port=port)
