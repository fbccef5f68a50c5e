import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.text import clip, head_and_tail, language_of, one_line, width

MIXED = st.text("ab \n支付，😀é", max_size=300)


def test_wide_characters_count_double():
    assert [width(text) for text in ("", "abc", "é", "支付", "ａ，")] == [0, 3, 1, 4, 4]


@given(MIXED, st.integers(10, 200))
def test_a_long_text_keeps_both_ends_within_the_limit(text, limit):
    kept = head_and_tail(text, limit)
    if width(text) <= limit:
        assert kept == text
    else:
        head, tail = kept.split("\n[…]\n")
        assert head and text.startswith(head)
        assert tail and text.endswith(tail)
        assert limit - 2 <= width(kept) <= limit


@given(st.text(), st.integers(1, 50))
def test_a_line_is_one_line_within_its_limit(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit
    assert len(line.splitlines()) <= 1


def test_a_cut_is_shown_and_leading_space_hides_nothing():
    assert (clip("abcdef", 6), clip("abcdefg", 6)) == ("abcdef", "abcde…")
    assert one_line(" " * 1000 + "disk\n full", 20) == "disk full"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "en"),
        ("checkout is down", "en"),
        ("支付全挂了", "zh"),
        ("checkout API 返回 502 了", "zh"),
        ("登录报错\n" + "at com.example.Login.run(Login.java:12)\n" * 30, "zh"),
        ("```\nTypeError: x is not a function at main\n```\n页面白屏了", "zh"),
        ("The button labelled 提交 does nothing when I click it", "en"),
        ("ログイン画面が表示されません", "en"),
    ],
)
def test_the_language_is_that_of_the_persons_own_words(text, language):
    assert language_of(text) == language
