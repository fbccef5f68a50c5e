"""Makes docs/images from the running demo: `make pictures`. The fonts are Inter and Noto, if installed."""

import asyncio
import base64

from playwright.async_api import expect

from bot.config.settings import settings_from
from bot.logs import configure_logs
from bot.sandbox.demo import demonstration
from tests.bot.sandbox.browser import browsing
from tests.support.bots import ROOT
from tests.support.tour import draft_a_reply, post_example

IMAGES = ROOT / "docs/images"
_SIDE_BY_SIDE = """
<style>
  body { margin: 0 }
  main { display: inline-flex; gap: 20px; padding: 20px 24px 24px; border-radius: 16px; background: #1f3b36 }
  figure { display: flex; flex-direction: column; gap: 10px; margin: 0 }
  figcaption { color: #f4efe2; font: 600 15px Inter, sans-serif }
  div { flex: 1; padding: 10px 0; border-radius: 10px; background: white }
  img { display: block; width: 500px }
</style>
<main>%s</main>
"""
_FIGURE = '<figure><figcaption>%s</figcaption><div><img src="data:image/png;base64,%s"></div></figure>'


async def _photograph(page, first, last):
    """The messages from `first` to `last`."""
    await page.mouse.move(0, 0)
    await first.scroll_into_view_if_needed()
    top, bottom = await first.bounding_box(), await last.bounding_box()
    shot = await page.screenshot(clip=top | {"height": bottom["y"] + bottom["height"] - top["y"]})
    return base64.b64encode(shot).decode()


async def main():
    configure_logs("warning")
    IMAGES.mkdir(exist_ok=True)
    async with demonstration(settings_from({})) as demo, browsing(demo.url, device_scale_factor=2) as page:
        await page.set_viewport_size({"width": 1193, "height": 760})  # The thread is then 500 wide.
        card = await post_example(page, "Clear report")
        await expect(page.locator("aside .reaction")).not_to_contain_text("👀")
        triage = await _photograph(page, page.locator("aside .message").first, card)
        await page.set_viewport_size({"width": 1280, "height": 640})
        for label in ("Its duplicate", "Urgent"):
            await post_example(page, label)
        await expect(page.locator("aside .reaction")).not_to_contain_text("👀")
        await page.mouse.move(0, 0)
        await page.screenshot(path=IMAGES / "demo.png", scale="css")

        draft = await draft_a_reply(page)
        await page.set_viewport_size({"width": 1048, "height": 900})  # And so is the conversation.
        mail = await _photograph(page, draft, draft)

        figures = {"A report is triaged in its thread": triage, "No mail leaves without your click": mail}
        sheet = await page.context.browser.new_page(device_scale_factor=1.5)
        await sheet.set_content(_SIDE_BY_SIDE % "".join(_FIGURE % each for each in figures.items()))
        await sheet.locator("main").screenshot(path=IMAGES / "cards.png", omit_background=True)


if __name__ == "__main__":
    asyncio.run(main())
