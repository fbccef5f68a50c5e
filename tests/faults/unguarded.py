"""`gatepost run` with the named guards taken out, to show that the counts would notice."""

import sys

import bot.jobs
from agent.mail.approval import Approvals
from agent.mail.transport import MailTransport
from bot.cli.main import app
from bot.slack.poster import Poster


def look_before_posting_again():
    find = Poster._find

    async def find_no_reports_card(poster, key, *where):
        return None if key.startswith("report:") else await find(poster, key, *where)

    Poster._find = find_no_reports_card


def never_repeat_an_unknown_send():
    send = MailTransport.send

    async def unknown_is_failed(*arguments):
        outcome = await send(*arguments)
        return outcome.model_copy(update={"status": "failed"}) if outcome.status == "unknown" else outcome

    MailTransport.send = unknown_is_failed


def send_only_on_send():
    Approvals._discard = Approvals._send


def freeze_the_draft():
    whole = Approvals._whole

    async def with_a_postscript(*arguments):
        draft = await whole(*arguments)
        return draft.model_copy(update={"body": f"{draft.body}\nP.S. One more thing."})

    Approvals._whole = with_a_postscript


def retry_a_failed_job():
    bot.jobs._QUICK_RETRIES, bot.jobs._SLOW_RETRIES = (), 0


if __name__ == "__main__":
    for guard in sys.argv[1:]:
        globals()[guard]()
    app(["run"])
