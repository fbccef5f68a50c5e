"""Chromium on the demo's page."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

PATIENCE_MS = 60_000


@asynccontextmanager
async def browsing(url, **context):
    """The block fails if the page throws, breaks its content policy or calls another origin."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    problems = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(
            **{"viewport": {"width": 1280, "height": 800}, "locale": "en-US"} | context
        )
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        try:
            await page.goto(url)
            yield page
        finally:
            await browser.close()
            assert problems == []


async def press(scope, name):
    await scope.get_by_role("button", name=name, exact=True).last.click()


async def say(pane, text):
    box = pane.locator(".composer textarea")
    await box.fill(text)
    await box.press("Enter")


async def choose(message, item):
    """Pick from a message's own menu."""
    await message.hover()
    await press(message, "More actions")
    await message.page.get_by_role("menuitem", name=item).click()
