"""`gatepost run`."""


def run() -> None:
    """Run the bot until it is stopped."""
    import asyncio

    from bot.app import serve
    from bot.config import load_settings

    asyncio.run(serve(load_settings()))
