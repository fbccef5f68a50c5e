"""`gatepost run`."""

from agent.errors import GatepostError


def run() -> None:
    """Run the bot until it is stopped."""
    import uvloop

    from bot.app import serve
    from bot.config import load_settings

    settings = load_settings()
    if "policy_file" in settings.model_fields_set and not settings.policy_file.exists():
        raise GatepostError(f"There is no {settings.policy_file}. Mend GATEPOST_POLICY_FILE, or unset it.")
    uvloop.run(serve(settings))
