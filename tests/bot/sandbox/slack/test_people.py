"""What people do reaches a Bolt app in Slack's shapes."""

import aiohttp
import pytest


def plain(text):
    return {"type": "plain_text", "text": text}


def field(block_id, optional=False, **element):
    element = {"type": "plain_text_input", "action_id": "it"} | element
    return {
        "type": "input",
        "block_id": block_id,
        "label": plain(block_id),
        "optional": optional,
        "element": element,
    }


def form(*blocks):
    return {
        "type": "modal",
        "callback_id": "form",
        "title": plain("Form"),
        "submit": plain("Go"),
        "blocks": list(blocks),
    }


async def test_typed_text_arrives_escaped_and_linkified(bolt, ada, bugs):
    await ada.post(bugs, "a < b & c, see https://x.example/?a=1&b=2. Ask bo@example.com or @ada 🔥")
    assert bolt.events[0]["text"] == (
        "a &lt; b &amp; c, see <https://x.example/?a=1&amp;b=2>. "
        f"Ask <mailto:bo@example.com|bo@example.com> or <@{ada.id}> :fire:"
    )


async def test_a_mention_fires_two_events_in_a_channel_and_one_in_a_dm(bolt, ada, bugs):
    await ada.post(bugs, "@gatepost look")
    await ada.post(ada.dm, "@gatepost look")
    assert sorted((event["type"], event["channel"]) for event in bolt.events) == sorted(
        [("message", bugs.id), ("app_mention", bugs.id), ("message", ada.dm.id)]
    )


async def test_a_deleted_parent_is_a_tombstone_until_its_last_reply_goes(bolt, ada, bugs):
    parent = await ada.post(bugs, "parent")
    reply = await ada.post(bugs, "reply", thread=parent)
    await ada.delete(parent)
    assert bolt.events[-1]["message"]["subtype"] == "tombstone"
    await ada.delete(reply)
    assert {event["deleted_ts"] for event in bolt.events[-2:]} == {parent.ts, reply.ts}
    assert bugs.messages == []


async def test_only_a_persons_edit_is_marked_as_edited(bolt, slack, ada, bugs):
    message = await ada.post(bugs, "see https://x.example")
    await slack.preview_link(message)
    await ada.edit(message, "new")
    assert ["edited" in event["message"] for event in bolt.events[1:]] == [False, True]


async def test_the_app_hears_a_channel_only_once_invited(bolt, slack, ada):
    quiet = slack.add_channel("quiet", members=[ada], bot=False)
    await ada.post(quiet, "before")
    assert bolt.events == []
    await ada.invite_bot(quiet)
    await ada.post(quiet, "after")
    assert [event.get("text", event["type"]) for event in bolt.events] == ["member_joined_channel", "after"]
    assert quiet.messages[1].subtype == "channel_join"


async def test_a_file_needs_the_token(bolt, client, ada, bugs):
    await ada.post(bugs, files={"app.log": b"boom"})
    url = bolt.events[0]["files"][0]["url_private"]
    async with aiohttp.ClientSession() as http:
        assert (
            await (await http.get(url, headers={"Authorization": f"Bearer {client.token}"})).read() == b"boom"
        )
        assert (await http.get(url)).content_type == "text/html"


async def test_a_command_is_answered_privately_and_its_button_replaces_the_answer(bolt, ada, bugs):
    @bolt.app.command("/mail")
    async def ask(ack, command):
        button = {"type": "button", "action_id": "yes", "text": plain("Yes"), "value": command["text"]}
        await ack(blocks=[{"type": "actions", "elements": [button]}])

    @bolt.app.action("yes")
    async def yes(ack, action, respond):
        await respond(f"Chose {action['value']}")
        await ack()

    await ada.command(bugs, "/mail tea")
    await ada.click(ada.ephemerals[0], "Yes")
    assert [message.content for message in ada.ephemerals] == ["Chose tea"]
    assert bugs.messages == []


async def test_a_form_checks_required_fields_shows_errors_and_keeps_what_was_typed(bolt, ada, bugs):
    size = field(
        "size", type="static_select", options=[{"text": plain("Large"), "value": "l"}], optional=True
    )
    received = []

    @bolt.app.shortcut("open")
    async def open_form(ack, body, client):
        await client.views_open(
            trigger_id=body["trigger_id"], view=form(field("name"), field("town", initial_value="Ely"), size)
        )
        await ack()

    @bolt.app.view("form")
    async def submitted(ack, view):
        received.append({block: state["it"] for block, state in view["state"]["values"].items()})
        await (ack(response_action="errors", errors={"name": "Again"}) if len(received) == 1 else ack())

    await ada.shortcut(await ada.post(bugs, "hello"), "open")
    assert list(await ada.submit()) == ["name"]
    assert received == []
    assert await ada.submit(name="Ada") == {"name": "Again"}
    assert await ada.submit(size="Large") == {}
    assert ada.modal is None
    assert (received[1]["name"]["value"], received[1]["town"]["value"]) == ("Ada", "Ely")
    assert received[1]["size"]["selected_option"]["value"] == "l"


async def test_app_home_takes_menu_choices_and_people(bolt, slack, client, ada):
    menu = {"type": "overflow", "action_id": "act", "options": [{"text": plain("Why"), "value": "why"}]}
    people = {"type": "users_select", "action_id": "act"}
    blocks = [{"type": "actions", "elements": [element]} for element in (menu, people)]
    actions = []

    @bolt.app.action("act")
    async def act(ack, action):
        actions.append(action)
        await ack()

    await client.views_publish(user_id=ada.id, view={"type": "home", "blocks": blocks})
    await ada.click(ada.home, "Why")
    await ada.click(ada.home, ada)
    assert (actions[0]["selected_option"]["value"], actions[1]["selected_user"]) == ("why", ada.id)
    with pytest.raises(LookupError, match="Nothing to click"):
        await ada.click(ada.home, "Send")


async def test_redelivery_repeats_an_event_and_going_offline_loses_one(bolt, slack, ada, bugs):
    await slack.redeliver(await ada.post(bugs, "twice"))
    with slack.offline():
        await ada.post(bugs, "lost")
    await ada.post(bugs, "once")
    assert [event["text"] for event in bolt.events] == ["twice", "twice", "once"]
    assert [ack.attempt for ack in slack.acks] == [0, 1, 0]
