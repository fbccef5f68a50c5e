import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.text import width
from agent.triage.gate import LONGEST_REPORT, clean, is_long_enough
from agent.triage.lines import Lines
from agent.triage.systems import system_named_in
from schemas.policy import Policy


@pytest.mark.parametrize(
    ("text", "enough"),
    [
        ("a" * 19, False),
        ("a" * 20, True),
        ("错" * 9, False),
        ("错" * 10, True),
        ("a" + " \n\u200b" * 30 + "b", False),
    ],
)
def test_a_report_needs_twenty_characters_and_padding_does_not_count(text, enough):
    assert is_long_enough(clean(text).text) == enough


def test_a_huge_log_keeps_its_head_and_tail_and_says_so():
    cleaned = clean("It began here\n" + "retrying\n" * 500_000 + "fatal: password=Kq7x91Zt")
    assert cleaned.text.startswith("It began here")
    assert cleaned.text.endswith("fatal: password=[masked]")
    assert cleaned.shortened
    assert width(cleaned.text) <= LONGEST_REPORT


def test_no_cut_leaves_half_a_secret():
    for before in range(2370, 2410):
        assert "Kq7" not in clean("x" * before + " password=Kq7x91ZtKq7 " + "y" * 3000).text


@pytest.mark.parametrize(
    "text", ["\x1b[36mpassword\x1b[0m=\x1b[1mKq7x91Zt\x1b[0m", "pass\u200bword=Kq7\0x91Zt"]
)
def test_colours_and_unseen_characters_hide_no_secret(text):
    assert clean(text) == ("password=[masked]", ["password"], False)


@given(st.text(st.characters() | st.sampled_from("\ud83d\0\r\x1b")))
def test_clean_text_can_be_stored_and_needs_no_more_cleaning(text):
    cleaned = clean(text).text
    assert b"\0" not in cleaned.encode()
    assert clean(cleaned).text == cleaned


@given(st.text("ab. A\n。", max_size=80), st.lists(st.integers(), max_size=3))
def test_whatever_lines_are_pointed_at_the_quote_is_the_reporters_own(text, numbers):
    quote = Lines(text).quote(numbers)
    assert quote is None or (quote and quote in text)


@pytest.mark.parametrize(
    ("text", "system"),
    [
        ("Payments fail in the API", "payment"),
        ("the api gateway drops payments", "gateway"),
        ("支付API报错", "payment"),
        ("a rapid repayment", None),
    ],
)
def test_the_first_and_longest_whole_name_is_the_system(text, system):
    systems = {"payment": {"aliases": ["支付"]}, "api": {}, "gateway": {"aliases": ["API gateway"]}}
    assert system_named_in(text, Policy(systems=systems)) == system
