"""A strict Slack on loopback, which an unmodified Bolt app connects to."""

from bot.sandbox.slack.delivery import NotAcknowledgedError
from bot.sandbox.slack.objects import Channel, Message, View
from bot.sandbox.slack.person import Person
from bot.sandbox.slack.server import LocalSlack

__all__ = ["Channel", "LocalSlack", "Message", "NotAcknowledgedError", "Person", "View"]
