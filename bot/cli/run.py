"""`gatepost run`."""


def run() -> None:
    """Run the bot until it is stopped."""
    import uvloop

    from bot.app import serve
    from bot.config import load_settings

    uvloop.run(serve(load_settings()))
