"""The two jobs joined."""

import pytest

from tests.support.mail_office import JANE
from tests.support.mail_servers import ME, raw_mail

PROBLEM = "Exporting invoices fails with a 500 since this morning. My token=sk-abcDEF123456789012345678"


@pytest.fixture
def bugs(slack, desk):
    slack.add_channel("secret-project", private=True)
    return slack.add_channel("bugs", members=[desk.person])


async def preview(ada, slack):
    ada.deliver(raw_mail("Export fails", PROBLEM, Message_ID="<bug@x.org>"))
    await ada.person.click(
        await ada.click(await ada.command("/mail", "Export"), "Read", "500"), "Report this"
    )
    return await slack.until(lambda: ada.person.modal.values.get("text"))


async def test_nothing_reaches_a_channel_but_the_text_its_owner_submits(bugs, ada, bot, slack):
    text = await preview(ada, slack)
    await bot.settle()
    assert (bugs.messages, ada.person.modal.options) == ([], ["#bugs"])
    assert "sk-abc" not in text
    edited = text.replace("this morning", "today")
    await ada.after(ada.person.submit(text=edited), "Reported")
    (post,) = bugs.messages
    assert edited in post.content
    assert JANE not in post.content


async def test_questions_and_the_resolution_each_draft_one_reply_to_the_sender(
    bugs, ada, bot, slack, model, mail_server
):
    model.always["judge"] = {"actionable": False, "missing_info": ["steps"]}
    await preview(ada, slack)
    asking = await ada.after(ada.person.submit(), "What steps make it happen?", "Send")
    await bot.settle()
    assert (ada.cards, mail_server.received) == ([asking], [])
    assert (await ada.send(asking)).message["In-Reply-To"] == "<bug@x.org>"

    report = bugs.messages[0].replies[0]
    resolved = await ada.click(report, "Resolve", "has been resolved", "Send")
    await bot.restart()
    await bot.settle()
    assert ada.cards == [resolved]
    assert (await ada.send(resolved)).recipients == [JANE]
    assert f"To: {JANE}" in (await ada.click(report, "Email an update", "Status: resolved", "Send")).content


async def test_email_an_update_drafts_in_the_clickers_dm_after_they_sign_in(
    bugs, bot, desk, slack, mail_server
):
    await bot.start()
    post = await desk.person.post(bugs, "Exporting invoices fails with a 500 error for every customer.")
    report = await slack.until(lambda: "Email an update" in post.replies[0].options and post.replies[0])
    await desk.click(report, "Email an update", button="Sign in")
    await desk.sign_in()
    (card,) = desk.cards
    for shown in ("Exporting invoices fails", "Priority: P2", f"To: {ME}", "Click Edit"):
        assert shown in card.content
    await bot.stop()
    assert (mail_server.received, post.replies) == ([], [report])
