"""The steps through the demo's page that its test and the README's pictures share."""

from playwright.async_api import expect

from tests.bot.sandbox.browser import press

REPLY = "Hi Jane,\n\nTuesday at ten works for me. The usual place?\n\nAda"


async def post_example(page, label):
    """Returns the card that answers it."""
    await press(page, label)
    text = (await page.locator(".chip", has_text=label).get_attribute("title")).partition(": ")[2]
    await expect(page.locator("aside .message").first).to_contain_text(text[:25])
    return page.locator("aside .from-bot").first


async def draft_a_reply(page):
    """Signs in, and answers the newest mail. Returns the draft's card."""
    await press(page, "Messages")
    await press(page, "/mail login")
    await press(page, "Fill in the demo login")
    await press(page.locator("#modal"), "Sign in")
    await page.locator("main").get_by_role("button", name="Reply", exact=True).first.click()
    await page.locator("#modal [data-block=body] textarea").fill(REPLY)
    await page.locator("#modal .primary").click()
    card = page.locator("main .from-bot", has_text="The usual place?")
    await expect(card).to_be_visible()
    return card
