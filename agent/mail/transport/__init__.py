"""IMAP, SMTP and OAuth. Nothing here knows of the database, a model or Slack."""

from agent.mail.transport.mailbox import Mailbox
from agent.mail.transport.service import MailTransport

__all__ = ["MailTransport", "Mailbox"]
