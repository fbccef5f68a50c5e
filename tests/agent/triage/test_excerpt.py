from hypothesis import given
from hypothesis import strategies as st

from agent.triage.excerpt import GAP, Excerpt

OPENING = "The nightly export dies halfway since Tuesday."
CLOSE = "Finance cannot close the month without it."
FAILURE = "2027-01-04 02:10:07 ERROR pool exhausted after 30s"
LOG = [f"2027-01-04 02:{n:02}:00 INFO wrote batch {n} of the ledger to the bucket" for n in range(40)]
REPORT = "\n".join([OPENING, "```", *LOG[:20], FAILURE, *LOG[20:], "```", CLOSE])


def views(text):
    excerpt = Excerpt(text)
    return excerpt.for_extract(), excerpt.for_judge(), excerpt.for_decide(excerpt.description(1))


def test_a_short_report_is_read_whole():
    text = "Login loops.\n\n<!-- a note -->\n**Safari** only"
    assert views(text) == ("1|Login loops.\n2|<!-- a note -->\n3|**Safari** only", text, text)


def test_a_long_log_is_cut_to_its_ends_and_its_failure_for_every_stage():
    for view in views(REPORT):
        assert all(line in view for line in (OPENING, LOG[0], FAILURE, LOG[-1], CLOSE, GAP))
        assert len(view) < len(REPORT) / 4


def test_a_quote_has_the_lines_that_the_model_was_spared():
    excerpt = Excerpt(REPORT)
    numbers = [int(line.partition("|")[0]) for line in excerpt.for_extract().splitlines() if "2027-" in line]
    assert excerpt.quote([numbers[0], numbers[-1]]) == "\n".join([*LOG[:20], FAILURE, *LOG[20:]])


def test_extract_and_the_judge_read_every_sentence_and_step_even_in_a_code_block():
    written = [f"Customer {name} says that the totals on the page are wrong" for name in "ABCDEFGHIJKL"]
    written += [f"{n}. ./run --shard={n} --dry_run=0" for n in range(1, 9)]
    written += [f"第{n}个仓库的库存数量和后台显示的对不上" for n in range(9)]
    for fence in ("", "```"):
        for view in views("\n".join([fence, *written, fence]))[:2]:
            assert all(line in view for line in written)


def test_a_forms_comments_go_but_those_in_code_stay():
    form = "<!-- Please search for duplicates first.\nDo not delete this. -->\n" * 9
    text = f"{form}Hydration adds a node:\n```\n<!-- -->\n```\n<!-- why --> my own words <!-- end -->"
    for view in views(text):
        assert "duplicates" not in view
        assert "<!-- -->" in view
        assert "my own words" in view


PIECES = st.sampled_from(["```", "<!--", "-->", "\n", "\n", " ", "**", "。", OPENING, FAILURE, "x=1;" * 150])


@given(st.lists(PIECES, max_size=40).map("".join).filter(str.strip))
def test_no_stage_is_left_with_nothing_to_read(text):
    assert all(view.strip() for view in views(text))
