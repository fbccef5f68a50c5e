"""`gatepost doctor`."""

import typer


def doctor() -> None:
    """Check the set-up, and say how to mend each fault."""
    import asyncio

    from bot.admin.doctor import examine
    from bot.logs import configure_logs

    async def count_failures() -> int:
        failures = 0
        async for finding in examine():
            finding.show()
            failures += finding.state == "fail"
        return failures

    configure_logs("error")
    if failures := asyncio.run(count_failures()):
        typer.echo(f"\n{failures} to mend. Then run `gatepost doctor` again.")
        raise typer.Exit(1)
    typer.echo("\nReady for `gatepost run`.")
