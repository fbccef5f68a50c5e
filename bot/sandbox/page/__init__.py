"""The demo's web page: a small Slack client for the local Slack."""

from bot.sandbox.page.server import serving

__all__ = ["serving"]
