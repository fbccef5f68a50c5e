from hypothesis import given
from hypothesis import strategies as st

from agent.evaluation.rounds import held_out, in_order, text_key
from schemas.triage import Lesson

TEXTS = st.lists(st.integers(0, 60).map("report {}".format), max_size=50)


def lessons_of(texts, prefix=""):
    return [Lesson(id=f"{prefix}{n}", text=text.upper(), labels={}) for n, text in enumerate(texts)]


@given(TEXTS.filter(len), TEXTS)
def test_each_row_is_tested_once_and_never_after_its_text_was_learnt(tested, learnt):
    lessons = lessons_of(learnt)
    rounds, _ = held_out([*map(text_key, tested)], lessons)
    assert sorted(place for each in rounds for place in each.places) == [*range(len(tested))]
    for each in rounds:
        assert not {tested[place] for place in each.places} & {lesson.text.lower() for lesson in each.lessons}
        assert all(lesson in each.lessons for lesson in lessons if lesson.text.lower() not in tested)


@given(TEXTS.filter(len), TEXTS)
def test_a_correction_is_replayed_with_earlier_lessons_only(corrected, imported):
    corrections, history = lessons_of(corrected), lessons_of(imported, "history")
    rounds, _ = in_order(corrections, history)
    assert [place for each in rounds for place in each.places] == [*range(len(corrected))]
    for each in rounds:
        tested = {corrections[place].text for place in each.places}
        earlier = history + corrections[: each.places[0]]
        assert each.lessons == [lesson for lesson in earlier if lesson.text not in tested]
