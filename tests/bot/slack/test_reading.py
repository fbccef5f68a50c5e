"""Whatever Slack sends can be read, and what a person typed comes back as typed."""

from hypothesis import given
from hypothesis import strategies as st

from bot.sandbox.slack import markup
from bot.slack.reading import decode, raw_text
from tests.support.nasty import TEXT

PLAIN = st.fixed_dictionaries({"type": st.just("plain_text"), "text": TEXT})
WORDS = PLAIN | st.fixed_dictionaries({"type": st.just("mrkdwn"), "text": TEXT})
LEAF = st.one_of(
    st.fixed_dictionaries({"type": st.just("text"), "text": TEXT}),
    st.fixed_dictionaries({"type": st.just("link"), "url": TEXT}, optional={"text": TEXT}),
    st.sampled_from([{"type": "user", "user_id": "U1"}, {"type": "emoji", "name": "fire"}]),
)


def node(kind, **optional):
    return st.fixed_dictionaries({"type": st.just(kind)}, optional=optional)


def holding(kind, child):
    return st.fixed_dictionaries({"type": st.just(kind), "elements": st.lists(child, max_size=3)})


SECTION = holding("rich_text_section", LEAF)
RICH = holding("rich_text", SECTION | holding("rich_text_list", SECTION) | holding("rich_text_quote", LEAF))
BLOCKS = st.lists(
    st.one_of(
        RICH,
        node("section", text=WORDS, fields=st.lists(WORDS, max_size=2), accessory=node("button", text=PLAIN)),
        node("header", text=PLAIN),
        node("markdown", text=TEXT),
        node("table", rows=st.lists(st.lists(RICH | node("raw_text", text=TEXT) | st.none(), max_size=2))),
        node("a block of next year", text=st.none() | st.integers(), elements=st.lists(TEXT, max_size=2)),
        holding("context", WORDS | node("image")),
    ),
    max_size=3,
)
# Apps fill these in themselves, and some put a number or nothing where text belongs.
LOOSE = TEXT | st.none() | st.integers()
ATTACHMENT = st.fixed_dictionaries(
    {},
    optional=dict.fromkeys(("pretext", "title", "text", "fallback", "from_url"), TEXT | st.none())
    | {"fields": st.lists(st.fixed_dictionaries({}, optional={"title": LOOSE, "value": LOOSE}), max_size=2)}
    | {"blocks": BLOCKS, "is_share": st.booleans()},
)
MESSAGE = st.fixed_dictionaries(
    {},
    optional={
        "text": TEXT | st.none(),
        "bot_id": st.just("B1"),
        "blocks": BLOCKS | st.none(),
        "attachments": st.lists(ATTACHMENT, max_size=2),
    },
)


@given(MESSAGE)
def test_any_message_can_be_read_and_keeps_its_own_text(message):
    read = raw_text(message)
    assert (message.get("text") or "").strip() in read
    assert len(decode(read)) <= 2 * len(read)


@given(TEXT)
def test_escaped_text_comes_back_as_it_was(text):
    assert decode(markup.escape(text)) == text


# Slack spells emoji out, and the sandbox takes a typed `<@U1>` for a mention.
@given(TEXT.map(lambda text: text.encode("ascii", "ignore").decode().replace("<@", "< @")))
def test_what_a_person_typed_comes_back_with_its_links_as_typed(text):
    assert decode(markup.typed(text, {})) == text


@given(TEXT)
def test_an_apps_literal_text_is_not_taken_for_markup(text):
    leaves = [{"type": "text", "text": text}]
    rich = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": leaves}]}
    assert decode(raw_text({"bot_id": "B1", "blocks": [rich]})) == text.strip()
