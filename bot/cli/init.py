"""`gatepost init`."""

from typing import Annotated

import typer


def init(
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Receive events by HTTP at this address, not by Socket Mode."),
    ] = None,
    print_manifest: Annotated[
        bool, typer.Option("--manifest", help="Only print the Slack app's manifest, as JSON.")
    ] = False,
) -> None:
    """Set up Slack and a model, and write .env."""
    import json

    from bot.admin.interview import Interview
    from bot.slack.manifest import manifest

    interview = Interview(public_url)
    if print_manifest:
        typer.echo(json.dumps(manifest(interview.public_url), indent=2))
    else:
        interview.run()
