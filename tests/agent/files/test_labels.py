import pytest

from agent.files.labels import LabelReader
from agent.files.rows import Row
from schemas.triage import Labels


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"problem_type": " Bug.", "priority": "p1"}, {"problem_type": "bug", "priority": "P1"}),
        (
            {"category": "Won't fix", "estimated_effort": "<1h"},
            {"category": "wont-fix", "estimated_effort": "< 1h"},
        ),
        ({"actionable": "FALSE", "should_escalate": 1}, {"actionable": False, "should_escalate": True}),
        ({"missing_info": "Steps; error"}, {"missing_info": ["steps", "error"]}),
        ({"urgent": "yes"}, {"kind": "urgent"}),
        ({"report": {"severity": "low"}, "decision": None}, {"severity": "low"}),
        ({"priority": "", "severity": None, "category": "N/A"}, {}),
    ],
)
def test_labels_are_read_however_they_are_spelt(given, meant):
    reader = LabelReader()
    assert reader.labels(Row(1, "1", "text", given)) == Labels(**meant)
    assert reader.notes() == []


def test_a_label_of_another_scheme_is_left_out_and_told_of_once():
    reader = LabelReader()
    labels = [reader.labels(Row(n, "", "", {"priority": "Major", "severity": "low"})) for n in range(2, 9)]
    assert set(labels) == {Labels(severity="low")}
    assert reader.notes() == [
        "`priority` is left out in rows 2, 3, 4, 5, 6 and 2 more: 'Major' is not one of P0, P1, P2, P3."
    ]


def test_only_the_start_of_an_overlong_label_is_read():
    row = Row(1, "1", "text", {"priority": "P1" + " " * 200 + "\u0301\u0316" * 1000})
    assert LabelReader().labels(row) == Labels(priority="P1")


def test_one_text_is_one_lesson_with_the_later_labels_on_top():
    rows = [
        Row(1, "a", "Export fails", {"priority": "P2", "severity": "low"}),
        Row(2, "b", "export  fails", {"priority": "P1"}),
        Row(3, "c", "Unlabelled"),
    ]
    (lesson,) = LabelReader().lessons(rows)
    assert lesson.labels == Labels(priority="P1", severity="low")
