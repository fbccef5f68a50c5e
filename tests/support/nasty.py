"""Text for property tests: any characters, with plenty of what means something to Slack."""

from hypothesis import strategies as st

_MEANINGFUL = [
    *"<>&|*_~`@#!^\\\n\t \u202e\u200b\0{}",
    *("<!channel>", "<!here|here>", "@everyone", "@channel", "<@U0EVIL>", "<!subteam^S0EVIL>", "<#C1|x>"),
    *("&amp;", "&lt;", "&gt;", "&lt;!channel&gt;", "```", ":fire:", "{who}", "%s", "😀", "全"),
    *("https://evil.example/a?b=1&c=2", "<https://evil.example|here>", "evil.example", "a@evil.example"),
]
TEXT = st.lists(st.sampled_from(_MEANINGFUL) | st.text(max_size=8), max_size=8).map("".join)
LONG_TEXT = st.builds(lambda text, times: text * times, TEXT, st.sampled_from([1, 1, 30, 1000]))
