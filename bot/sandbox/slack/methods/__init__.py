"""The Web API's methods. Each takes the workspace and the call's arguments."""

from bot.sandbox.slack.methods import chat, conversations, lookups, views
from bot.sandbox.slack.methods.arguments import METHODS

__all__ = ["METHODS", "chat", "conversations", "lookups", "views"]
