"""Both jobs, driven through the page, with the real bot behind it."""

import pytest
from playwright.async_api import expect

from bot.sandbox.demo import demonstration
from schemas.settings import Settings
from tests.bot.sandbox.browser import browsing, press, say
from tests.support.tour import REPLY, draft_a_reply, post_example

pytestmark = pytest.mark.chromium


@pytest.fixture
async def demo():
    async with demonstration(Settings()) as demo:
        yield demo
    assert demo.slack.violations == []


@pytest.fixture
async def page(demo):
    async with browsing(demo.url) as page:
        yield page


async def test_each_example_does_what_its_label_says_when_clicked_in_a_row(page):
    expected = {
        "Clear report": "✓ output",
        "Its duplicate": "Duplicate of",
        "Vague": "Which",
        "Urgent": "Urgent",
        "中文": "✓ 输出",
    }
    await press(page, "Chatter")
    for label, saying in expected.items():
        await expect(await post_example(page, label)).to_contain_text(saying)
    await expect(page.locator("main .replies")).to_have_count(len(expected))


async def test_a_report_is_taken_by_a_colleague_and_resolved(page):
    card = await post_example(page, "Clear report")
    await press(page, "Ben Osei")
    await press(card, "Take")
    await expect(card).to_contain_text("@Ben Osei")
    await say(page.locator("main"), "/triage list")
    await expect(page.locator("main .ephemeral")).to_contain_text("Invoice export fails")
    await press(page, "Home")
    await press(page.locator("main"), "Resolve")
    await press(page, "bugs")
    await expect(page.locator("main .reaction").first).to_contain_text("✅")


async def test_a_reply_reaches_the_smtp_server_only_after_the_click(page, demo):
    card = await draft_a_reply(page)
    assert demo.mail.received == []

    await press(card, "Send")

    await expect(page.locator("aside .received")).to_contain_text("Re: Coffee next week?")
    (mail,) = demo.mail.received
    assert list(mail.recipients) == ["jane@example.org"]
    assert mail.message.get_body(("plain",)).get_content().replace("\r\n", "\n").startswith(REPLY)
    await press(page, "Ben Osei")
    await expect(page.locator("main .message")).to_have_count(0)
