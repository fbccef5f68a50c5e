import tracemalloc

import pytest

from agent.triage.local import ReportIndex
from agent.triage.local.postings import BLOCK
from agent.triage.pipeline import everything
from tests.agent.triage.local.pairs import CHECKOUT_OUTAGE, OTHER_OUTAGES, OTHER_PROBLEM, SAME_PROBLEM

EXPORT, PARAPHRASE = SAME_PROBLEM[0]


def index_of(model, *texts):
    index = ReportIndex(model)
    for number, text in enumerate(texts):
        index.add(str(number), model.read(text).fingerprint, "C1")
    return index


def matches(model, earlier, later):
    return index_of(model, earlier).match(model.read(later), everything)


def ids(index, reading, visible=everything, **options):
    return [match.id for match in index.match(reading, visible, **options) if match.related]


def test_nine_in_ten_paraphrases_are_duplicates(local):
    found = [matches(local, *pair)[0].duplicate for pair in SAME_PROBLEM]
    assert sum(found) >= 0.9 * len(found)


@pytest.mark.parametrize(("one", "other"), OTHER_PROBLEM)
def test_reports_that_differ_in_what_matters_are_not_duplicates(either, one, other):
    assert not any(match.duplicate for match in matches(either, one, other) + matches(either, other, one))


def test_an_alert_repeats_though_its_numbers_and_ids_change(either):
    alert = "[FIRING] queue depth {} on billing-worker-{} at 2026-03-0{}T10:15:00Z, trace {}"
    first, second = (
        alert.format(912, "7f9c8d6b", 1, "a41f09c2e7"),
        alert.format(1450, "5d2e7a1c", 2, "9be2d4f1a0"),
    )
    assert matches(either, first, second)[0].duplicate


def test_fifty_wordings_of_one_outage_hang_together(local):
    index = index_of(local, *CHECKOUT_OUTAGE)
    for number, text in list(enumerate(CHECKOUT_OUTAGE))[1:]:
        assert any(match.same_outage for match in index.match(local.read(text), everything, str(number))), (
            text
        )


@pytest.mark.parametrize(("one", "other"), OTHER_OUTAGES)
def test_two_outages_stay_two(either, one, other):
    assert not any(match.same_outage for match in matches(either, one, other))


def test_texts_in_a_script_that_the_model_cannot_read_are_not_all_alike(local):
    assert not any(
        match.related for match in matches(local, "ログインできません", "ダウンロードがとてもおそい")
    )


def test_an_edited_report_keeps_its_place_and_a_removed_one_is_gone(local):
    index, reading = index_of(local, "the logo is blurry", PARAPHRASE, EXPORT), local.read(EXPORT)
    assert ids(index, reading, before="1") == []
    index.add("0", reading.fingerprint, "C1")
    assert ids(index, reading, before="1") == ["0"]
    index.remove("0")
    assert ids(index, reading, before="2") == ["1"]


def test_one_visible_report_is_found_among_thousands_of_nearer_hidden_ones(either):
    index, reading = index_of(either, PARAPHRASE), either.read(EXPORT)
    for number in range(1, 2 * BLOCK + 100):
        index.add(str(number), reading.fingerprint, "private")
    assert ids(index, reading, lambda scope: scope == "C1") == ["0"]
    assert index.search("csv export", lambda scope: scope == "C1") == ["0"]
    assert ids(index, reading)[0] == str(2 * BLOCK + 99)


def test_search_finds_by_a_word_a_name_or_the_meaning(local):
    texts = [
        EXPORT,
        "POST /api/refunds throws LedgerLockedError",
        "用户收不到短信验证码",
        "the app is very slow",
    ]
    index = index_of(local, *texts)
    for query, wanted in {"exports": "0", "LedgerLockedError": "1", "验证码": "2", "sluggish": "3"}.items():
        assert index.search(query, everything) == [wanted]
    assert index.search("kubernetes", everything) == index.search("", everything) == []


def test_fingerprints_survive_a_change_of_embedding_model(local, words_only):
    for writer, reader in ((local, words_only), (words_only, local)):
        index = ReportIndex(reader)
        index.add("1", writer.read(EXPORT).fingerprint, "C1")
        index.add("from a later release", b"\x09 unknown", "C1")
        assert ids(index, reader.read(PARAPHRASE)) == ["1"]


def test_the_stored_format_does_not_drift(words_only):
    stored = "0100000000c539441535cc9216ff070099d4852b9a168c429d9c6e5a988ed26d492b278609d805adc9d287d7"
    assert words_only.read("Exports to /api/v2 fail 3 times 导出").fingerprint.hex() == stored


def test_a_block_of_removed_reports_hides_none_of_the_rest(local):
    index, reading = ReportIndex(local), local.read(EXPORT)
    for number in range(BLOCK + 100):
        index.add(str(number), reading.fingerprint, "C1")
    for number in range(BLOCK + 99):
        index.remove(str(number))
    assert ids(index, reading) == [str(BLOCK + 99)]


def test_an_index_that_reports_have_passed_through_keeps_its_order_and_does_not_grow(words_only):
    index, reading = index_of(words_only, PARAPHRASE), words_only.read(EXPORT)

    def size_after(numbers):
        for number in numbers:
            index.add(str(number), reading.fingerprint, "C1")
            index.remove(str(number))
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        size_after(range(1, BLOCK))
        early, late = size_after(range(BLOCK, 2 * BLOCK)), size_after(range(2 * BLOCK, 6 * BLOCK))
    finally:
        tracemalloc.stop()
    assert late - early < 50_000
    index.add("new", reading.fingerprint, "C1")
    assert ids(index, reading) == ["new", "0"]
    assert ids(index, reading, before="new") == ["0"]
