"""A small, made-up mailbox with one of each kind of mail."""

import datetime as dt
from collections.abc import Iterator
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

JANE = "Jane Okafor <jane@example.org>"

_COFFEE = """\
Hi!

I'm in town next week. Would you like to get coffee on Tuesday or Wednesday morning?

Jane
"""
_BUG = """\
Hello,

Since this morning, exporting invoices fails for everyone on our team.

1. Open Billing, then Invoices.
2. Choose last month and click Export CSV.
3. The page shows "500 Internal Server Error".

We use Chrome, and need the export for month-end on Friday.

Marco Ruiz
"""
_NEWSLETTER = """\
<h1>The Weekly Build</h1>
<p>This week: faster test suites, and what a queue owes its callers.</p>
<p><a href="https://news.example.com/42">Read it online</a> or
<a href="https://news.example.com/unsubscribe">unsubscribe</a>.</p>
"""
_BUDGET = "Here is the first-quarter budget. Could you look over the travel line by Thursday?\n\nPriya\n"
_MEETING = "你好，\n\n下周三下午三点开项目评审会，你方便参加吗？请在周一前回复。\n\n李伟\n"


def demo_mails(address: str) -> Iterator[tuple[str, dt.datetime, bytes]]:
    """Each mail's folder, date and source, oldest first."""

    def mail(
        name: str, sender: str, subject: str, text: str, subtype: str = "plain", to: str = address
    ) -> EmailMessage:
        message = EmailMessage(SMTP)
        message["From"], message["To"], message["Subject"] = sender, to, subject
        message["Message-ID"] = f"<{name}@demo.example>"
        message.set_content(text, subtype=subtype)
        return message

    thanks = mail(
        "thanks", address, "Good to see you", "Thanks for dinner. Tell me when you're back!\n", to=JANE
    )
    newsletter = mail(
        "weekly", "The Weekly Build <news@example.com>", "Faster test suites", _NEWSLETTER, "html"
    )
    newsletter["List-Unsubscribe"] = "<https://news.example.com/unsubscribe>"
    budget = mail("budget", "Priya Nair <priya@example.com>", "Q1 budget", _BUDGET)
    budget.add_attachment("item,amount\ntravel,4200\nsoftware,1800\n", subtype="csv", filename="budget.csv")
    mails = [
        (200, "Sent", thanks),
        (20, "INBOX", newsletter),
        (6, "INBOX", budget),
        (4, "INBOX", mail("review", "李伟 <li.wei@example.com>", "下周的项目评审会", _MEETING)),
        (
            2,
            "INBOX",
            mail("export", "Marco Ruiz <marco@example.net>", "Invoice export fails with a 500", _BUG),
        ),
        (1, "INBOX", mail("coffee", JANE, "Coffee next week?", _COFFEE)),
    ]
    for hours_ago, folder, message in mails:
        date = dt.datetime.now(dt.UTC) - dt.timedelta(hours=hours_ago)
        message["Date"] = format_datetime(date)
        yield folder, date, bytes(message)
