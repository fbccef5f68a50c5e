"""The page is a faithful Slack client for any Bolt app."""

import pytest
from playwright.async_api import expect

from tests.bot.sandbox.browser import browsing, choose, press, say

pytestmark = [pytest.mark.chromium, pytest.mark.parametrize("bolt", ["socket"], indirect=True)]


def plain(text, **extra):
    return {"type": "plain_text", "text": text, **extra}


def options(*labels):
    return [{"text": plain(label), "value": label.lower()} for label in labels]


@pytest.fixture
async def page(bolt, url):
    async with browsing(url, timezone_id="UTC") as page:
        yield page


async def test_text_is_formatted_as_in_slack_and_never_as_html(page, client, ada, bugs):
    html = "<img src=x onerror=alert(1)> <b>bold</b>"
    marked = (
        f"*bold <https://a.example/x_y_z|link>* _it_ snake_case_name `*raw*` :fire: <@{ada.id}> &lt;b&gt; "
        "<!date^86400^{date_num}|then> <javascript:alert(1)|trap>\n&gt; quoted\n```a\n*b*```"
    )
    item = {
        "type": "rich_text_section",
        "elements": [{"type": "text", "text": html, "style": {"italic": True}}],
    }
    blocks = [
        {"type": "header", "text": plain(html)},
        {
            "type": "section",
            "text": {"type": "mrkdwn", "text": marked},
            "fields": [plain("*as is* :fire:", emoji=False)],
        },
        {
            "type": "rich_text",
            "elements": [{"type": "rich_text_list", "style": "bullet", "elements": [item]}],
        },
    ]
    await client.chat_postMessage(channel=bugs.id, text="x", blocks=blocks)
    await say(page.locator("main"), html)
    card, typed = page.locator(".from-bot .blocks"), page.locator(".message:not(.from-bot) .text")

    await expect(typed).to_have_text(html)
    await expect(card).to_contain_text("bold link it snake_case_name *raw* 🔥 @Ada <b> 1970-01-02 trap")
    shown = {
        "h3": html,
        "strong": "bold link",
        "a": "link",
        "code": "*raw*",
        "blockquote": "quoted",
        "pre": "a *b*",
    }
    for selector, text in (shown | {"li em": html, ".fields": "*as is* :fire:"}).items():
        await expect(card.locator(selector)).to_have_text(text)
    await expect(page.locator(".said :is(img, b)")).to_have_count(0)


async def test_a_message_can_be_attached_to_edited_answered_and_deleted(page, slack, bugs):
    await page.locator("input[type=file]").set_input_files(
        {"name": "app.log", "mimeType": "text/plain", "buffer": b"boom"}
    )
    await say(page.locator("main"), "a < b, @ben")
    message = page.locator("main .message")
    await choose(message, "Edit message")
    await expect(page.get_by_label("Edit message")).to_have_value("a < b, @Ben")
    await page.get_by_label("Edit message").fill("changed")
    await press(message, "Save")
    await expect(message).to_contain_text("changed (edited)")
    assert bugs.messages[0].files[0].data == b"boom"

    await message.hover()
    await press(message, "Reply in thread")
    await say(page.locator("aside"), "a reply")
    await expect(message).to_contain_text("1 reply")
    await choose(message, "Delete message")
    await press(page.get_by_role("alertdialog"), "Delete")
    await expect(message).to_contain_text("This message was deleted.")


async def test_menus_and_confirmed_buttons_act_as_the_chosen_person(page, bolt, slack, client, ben, bugs):
    clicks = []

    @bolt.app.action("act")
    async def act(ack, body, action):
        clicks.append((body["user"]["id"], action["type"]))
        await ack()

    confirm = {"title": plain("Sure?"), "text": plain("Really"), "confirm": plain("Yes"), "deny": plain("No")}
    elements = [
        {"type": "button", "text": plain("Go"), "confirm": confirm},
        {"type": "overflow", "options": options("Why")},
    ]
    blocks = [{"type": "actions", "elements": [each | {"action_id": "act"}]} for each in elements]
    await client.chat_postMessage(channel=bugs.id, text="x", blocks=blocks)
    await press(page, "Ben")
    await expect(page.locator("#people [aria-pressed]")).to_contain_text("Ben")
    for answer in ("No", "Yes"):
        await press(page, "Go")
        await press(page, answer)
    await slack.until(lambda: clicks)
    await press(page, "More options")
    await page.get_by_role("menuitem", name="Why").click()
    await slack.until(lambda: clicks[-1][1] == "overflow")
    assert clicks == [(ben.id, "button"), (ben.id, "overflow")]


async def test_a_form_keeps_what_was_entered_through_an_error(page, bolt, ben):
    elements = {
        "Name": {"type": "plain_text_input"},
        "Notes": {"type": "plain_text_input", "multiline": True, "initial_value": "given"},
        "Size": {"type": "static_select", "options": options("Small", "Large")},
        "Who": {"type": "users_select"},
        "Extras": {"type": "checkboxes", "options": options("Milk", "Sugar")},
    }
    blocks = [
        {"type": "input", "block_id": k, "label": plain(k), "element": v | {"action_id": "it"}}
        for k, v in elements.items()
    ]
    states = {}

    @bolt.app.shortcut("triage_message")
    async def open_form(ack, body, client):
        view = {
            "type": "modal",
            "callback_id": "form",
            "title": plain("Order"),
            "submit": plain("Go"),
            "blocks": blocks,
        }
        await client.views_open(trigger_id=body["trigger_id"], view=view)
        await ack()

    @bolt.app.view("form")
    async def submitted(ack, view):
        states.update({name: state["it"] for name, state in view["state"]["values"].items()})
        await ack()

    await say(page.locator("main"), "hello")
    await choose(page.locator(".message"), "Triage this")
    form = page.get_by_role("dialog")
    await form.get_by_label("Size").select_option(label="Large")
    await form.get_by_label("Who").select_option(label="Ben")
    await form.get_by_label("Sugar").check()
    await press(form, "Go")
    await expect(form.get_by_role("alert")).to_have_text("Please complete this required field.")
    await form.get_by_label("Name").fill("Ada")
    await press(form, "Go")
    await expect(form).to_be_hidden()
    assert (states["Name"]["value"], states["Notes"]["value"], states["Who"]["selected_user"]) == (
        "Ada",
        "given",
        ben.id,
    )
    assert (states["Size"]["selected_option"], states["Extras"]["selected_options"]) == (
        options("Large")[0],
        options("Sugar"),
    )
