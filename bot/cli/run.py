"""`gatepost run`."""


def run() -> None:
    """Run the bot until it is stopped."""
    import uvloop

    from bot.app import serve
    from bot.config import load_settings, policy_path

    settings = load_settings()
    policy_path(settings)  # Refuses a file that is named and not there.
    uvloop.run(serve(settings))
