from collections import Counter

from pytest import approx

from agent.evaluation.statistics import macro_f1, share


def test_a_share_has_wilsons_interval():
    some, none = share([True] * 8 + [False] * 2), share([False] * 10)
    assert (some.value, some.low, some.high) == approx((0.8, 0.490, 0.943), abs=0.001)
    assert (none.low, none.high) == approx((0, 0.278), abs=0.001)
    assert share([]) is None


def test_macro_f1_weighs_each_label_alike_and_counts_no_answer_as_wrong():
    pairs = Counter(
        {("bug", "bug"): 8, ("bug", "no answer"): 2, ("feature", "bug"): 1, ("feature", "feature"): 1}
    )
    few, many = macro_f1(pairs), macro_f1(Counter({cell: count * 100 for cell, count in pairs.items()}))
    assert few.value == many.value == approx((16 / 19 + 2 / 3) / 2, abs=0.0001)
    assert few.low < many.low < many.value < many.high < few.high
