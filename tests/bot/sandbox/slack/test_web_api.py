"""The Web API refuses what Slack refuses, and shows what a message would really do."""

import aiohttp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.errors import SlackApiError

from bot.sandbox.slack import markup


def section(text, kind="mrkdwn", **extra):
    return {"type": "section", "text": {"type": kind, "text": text, **extra}}


def actions(*labels, **extra):
    buttons = [{"type": "button", "text": {"type": "plain_text", "text": each}, **extra} for each in labels]
    return {"type": "actions", "elements": buttons}


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response["error"]


@pytest.mark.parametrize(
    ("at_the_limit", "past_it"),
    [
        ([section("x")] * 50, [section("x")] * 51),
        ([section("x" * 3000)], [section("x" * 3001)]),
        ([section("x")], [section("")]),
        ([section("x", verbatim=True)], [section("x", "plain_text", verbatim=True)]),
        ([actions("x" * 75)], [actions("x" * 76)]),
        ([actions("x", value="v" * 2000)], [actions("x", value="v" * 2001)]),
        ([actions(*"x" * 25)], [actions(*"x" * 26)]),
        ([actions("a", action_id="same")] * 2, [actions("a", "b", action_id="same")]),
        ([{"type": "divider", "block_id": "same"}], [{"type": "divider", "block_id": "same"}] * 2),
        ([{"type": "markdown", "text": "x" * 6000}] * 2, [{"type": "markdown", "text": "x" * 6001}] * 2),
    ],
)
async def test_blocks_pass_at_a_limit_and_are_refused_past_it(slack, client, bugs, at_the_limit, past_it):
    await client.chat_postMessage(channel=bugs.id, text="x", blocks=at_the_limit)
    assert (
        await refusal(client.chat_postMessage(channel=bugs.id, text="x", blocks=past_it)) == "invalid_blocks"
    )
    assert (len(bugs.messages), len(slack.violations)) == (1, 1)


@pytest.mark.parametrize(
    ("text", "block", "pings"),
    [
        ("x", section("<!channel>", verbatim=True), ["channel"]),
        ("x", section("hi @everyone"), ["everyone"]),
        ("x", section("hi @everyone &lt;!here&gt;", verbatim=True), []),
        ("x", section("<!channel> @here", "plain_text"), []),
        ("<!subteam^S1> <@U1|ada>", section("x"), ["S1", "U1"]),
        ("x", {"type": "markdown", "text": "**@here** <@U1>"}, ["U1", "here"]),
    ],
)
async def test_pings_are_the_mentions_that_would_fire(client, bugs, text, block, pings):
    await client.chat_postMessage(channel=bugs.id, text=text, blocks=[block])
    assert bugs.messages[0].pings == pings


async def test_links_show_their_labels_and_unfurl_unless_both_switches_are_off(client, bugs):
    blocks = [
        section("<https://a.example|bank> b.com"),
        {"type": "markdown", "text": "[safe](https://c.example)"},
    ]
    await client.chat_postMessage(channel=bugs.id, text="x", blocks=blocks, unfurl_links=False)
    await client.chat_postMessage(
        channel=bugs.id, text="x", blocks=blocks, unfurl_links=False, unfurl_media=False
    )
    assert [message.unfurls for message in bugs.messages] == [True, False]
    assert bugs.messages[0].links == [
        ("https://a.example", "bank"),
        ("http://b.com", "b.com"),
        ("https://c.example", "safe"),
    ]


async def test_an_update_drops_unrepeated_blocks_notifies_no_one_and_has_a_lower_limit(client, ada, bugs):
    where = {"channel": bugs.id}
    where["ts"] = (await client.chat_postMessage(**where, text="x" * 4001, blocks=[actions("Send")]))["ts"]
    assert await refusal(client.chat_update(**where, text="x" * 4001)) == "msg_too_long"
    await client.chat_update(**where, text="<!here>")
    card = bugs.messages[0]
    assert (card.buttons, card.pings, card.notified) == ([], ["here"], [])
    theirs = await ada.post(bugs, "mine")
    assert await refusal(client.chat_update(channel=bugs.id, ts=theirs.ts, text="x")) == "cant_update_message"


async def test_scopes_and_membership_are_enforced(slack, client, bugs):
    public, private = slack.add_channel("a", bot=False), slack.add_channel("b", private=True, bot=False)
    assert await refusal(client.chat_postMessage(channel=public.id, text="x")) == "not_in_channel"
    assert await refusal(client.conversations_info(channel=private.id)) == "channel_not_found"
    assert [each["name"] for each in (await client.users_conversations())["channels"]] == ["bugs"]
    slack.scopes = ["chat:write"]
    assert (await client.auth_test()).headers["x-oauth-scopes"] == "chat:write"
    assert await refusal(client.conversations_history(channel=bugs.id)) == "missing_scope"


async def test_history_pages_newest_first_and_hides_metadata_until_asked(client, ada, bugs):
    posts = [await ada.post(bugs, str(number)) for number in range(6)]
    pages = await client.conversations_history(channel=bugs.id, oldest=posts[0].ts, limit=2)
    assert [message["text"] async for page in pages for message in page["messages"]] == list("54321")
    tag = {"event_type": "card", "event_payload": {"id": 1}}
    await client.chat_postMessage(channel=bugs.id, thread_ts=posts[0].ts, text="card", metadata=tag)
    for asked in (False, True):
        thread = await client.conversations_replies(
            channel=bugs.id, ts=posts[0].ts, include_all_metadata=asked
        )
        assert thread["messages"][0]["reply_count"] == 1
        assert thread["messages"][1].get("metadata") == (tag if asked else None)


async def test_a_trigger_works_once_and_not_for_long(bolt, slack, client, ada, bugs):
    triggers = []

    @bolt.app.command("/mail")
    async def remember(ack, command):
        triggers.append(command["trigger_id"])
        await ack()

    view = {"type": "modal", "title": {"type": "plain_text", "text": "Form"}, "blocks": []}
    await ada.command(bugs, "/mail")
    await ada.command(bugs, "/mail")
    await client.views_open(trigger_id=triggers[0], view=view)
    assert await refusal(client.views_open(trigger_id=triggers[0], view=view)) == "exchanged_trigger_id"
    slack.delivery.deadline = 0
    assert await refusal(client.views_open(trigger_id=triggers[1], view=view)) == "expired_trigger_id"


@pytest.mark.parametrize("after", [False, True])
async def test_a_connection_drops_before_or_after_the_call_takes_effect(slack, client, bugs, after):
    seen = []
    slack.on_call("chat.postMessage", lambda: seen.append(len(bugs.messages)), drop=True, after=after)
    with pytest.raises(aiohttp.ClientError):
        await client.chat_postMessage(channel=bugs.id, text="x")
    assert seen == [len(bugs.messages)] == [int(after)]
    assert slack.violations == []


@pytest.mark.parametrize(
    ("how", "status"), [({"status": 429}, 429), ({"status": 500}, 500), ({"error": "fatal_error"}, 200)]
)
async def test_a_fault_strikes_as_often_as_asked(slack, client, how, status):
    slack.fail("auth.test", **how)
    with pytest.raises(SlackApiError) as caught:
        await client.auth_test()
    assert caught.value.response.status_code == status
    assert (await client.auth_test())["ok"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*"<>&|; .*`\n", "&lt;", "a", "https://x.io/", "a@b.com", "x.org", "中"])).map(
        "".join
    )
)
def test_whatever_is_typed_reads_back_the_same(text):
    reading = markup.Reading({})
    reading.mrkdwn(markup.typed(text, {}), bare_links=False, bare_names=False)
    assert reading.lines == [text]
