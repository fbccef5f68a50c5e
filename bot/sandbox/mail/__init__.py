"""Real IMAP and SMTP servers on loopback, for the demo and the tests."""

from bot.sandbox.mail.sandbox import MailSandbox
from bot.sandbox.mail.smtp import Faults, Received

__all__ = ["Faults", "MailSandbox", "Received"]
