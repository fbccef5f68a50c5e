from hypothesis import given
from hypothesis import strategies as st

from bot.mail.cards.text import markdown_sections, pieces, to_mrkdwn
from bot.sandbox.slack.markup import Reading
from bot.sandbox.slack.surface import read

TRICKS = [
    "<",
    ">",
    "|",
    "[",
    "](",
    ")",
    "!",
    "&lt;",
    "&gt;",
    "@here",
    "<!channel>",
    "<@U123>",
    "`",
    "```",
    "\n",
]
TRICKS += [
    "https://a.example/x",
    "mailto:a@b.example",
    "bank.example",
    "*",
    "\\",
    " ",
    "> ",
    "- ",
    "x" * 2980,
]


def test_markdown_becomes_mrkdwn():
    markdown = "# Today\n\n- **Jane**: *coffee*\n- ~~Bob~~ `a<b`\n\n2. [docs](https://a.example/d)\n\n|a|b|\n|-|-|\n|1|2|"
    assert to_mrkdwn(markdown) == (
        "*Today*\n\n• *Jane*: _coffee_\n• ~Bob~ `a&lt;b`\n\n2. docs (<https://a.example/d>)\n\na · b\n1 · 2"
    )


@given(st.lists(st.sampled_from(TRICKS), max_size=25).map("".join))
def test_no_answer_can_ping_or_disguise_a_link(markdown):
    reading = Reading({"@here": "<!here>"})
    read(markdown_sections(markdown), reading)
    assert reading.pings == []
    assert all(link.url == link.label for link in reading.links)


@given(st.text("ab \n", max_size=200), st.integers(4, 50))
def test_pieces_fit_and_join_to_the_text(text, limit):
    assert "".join(pieces(text, limit)) == text
    assert max(map(len, pieces(text, limit))) <= limit
