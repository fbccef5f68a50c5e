import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.triage.local import LocalModel, ReportIndex
from agent.triage.local.shipped import EXAMPLES
from agent.triage.pipeline import everything
from schemas.settings import Settings
from schemas.triage import Labels
from tests.agent.triage.local.pairs import FOLLOW_UPS, NEW_MATTERS
from tests.bench.accuracy import HERE, rows_of


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("prod is down", "urgent"),
        ("支付全挂了", "urgent"),
        ("is the download link down the page?", "report"),
        ("接口有时候报错。", "report"),
        ("订单页面点击导出按钮后返回 500 错误，从今天早上开始每次都这样", "report"),
        ("Не могу войти в личный кабинет со вчерашнего дня", "report"),
        ("thanks!", "chatter"),
        ("大家早上好", "chatter"),
    ],
)
def test_the_screen_tells_outages_from_reports_and_chatter(either, text, kind):
    assert either.screen(either.read(text)) == kind


@pytest.mark.parametrize("wrapping", ["heads up, {}", "FYI {}", "good morning! {} thanks", "{} :joy:"])
def test_small_talk_around_an_outage_does_not_hide_it(local, wrapping):
    assert local.screen(local.read(wrapping.format("checkout is down for everyone"))) == "urgent"


@pytest.mark.parametrize(
    "status",
    ["[RESOLVED] ", "Recovered: ", ":ok: *Resolved* - ", "OK: ", "【已恢复】", "告警恢复："],
)
def test_an_all_clear_that_repeats_the_alert_calls_nobody(local, status):
    alert = "checkout is down, all requests are failing in production"
    assert local.screen(local.read(status + alert)) == "chatter"
    assert local.screen(local.read(f"{status}for a minute, but now {alert} again")) != "chatter"


def test_messages_that_it_has_not_seen_are_screened_well(either):
    pairs = [
        (row["kind"], either.screen(either.read(row["text"]))) for row in rows_of(HERE / "fresh_dev.jsonl")
    ]

    def share(given, *kinds):
        screened = [got for kind, got in pairs if kind in kinds]
        return screened.count(given) / len(screened)

    assert share("urgent", "urgent") >= 0.95
    assert share("urgent", "report", "chatter") < 0.05
    assert share("chatter", "chatter") >= (0.9 if either.embedding_size else 0.8)
    assert share("chatter", "report", "urgent") < 0.02


def test_most_fragments_join_the_report_before_them(local):
    missed = [
        later for first, later in FOLLOW_UPS if not local.continues(local.read(first), local.read(later))
    ]
    assert set(missed) <= {"the export did work on Friday"}


@pytest.mark.parametrize(("first", "later"), NEW_MATTERS)
def test_a_new_matter_does_not_join(either, first, later):
    assert not either.continues(either.read(first), either.read(later))


@settings(max_examples=60)
@given(st.text(st.characters(), max_size=60) | st.text("`#<!->\n 1.挂/", max_size=60))
def test_any_text_can_be_read_screened_and_found_again(text):
    model = LocalModel.load(Settings())
    reading, index = model.read(text), ReportIndex(model)
    index.add("1", reading.fingerprint, "")
    assert model.screen(reading) in ("chatter", "report", "urgent")
    assert index.match(reading, everything)[0].score == 1


def test_the_examples_are_valid_a_third_chinese_and_apart_from_the_test_messages():
    rows = [row for file in EXAMPLES.glob("*.jsonl") for row in rows_of(file)]
    texts = {row["text"] for row in rows}
    for row in rows:
        assert row["kind"] == "detail" or Labels.model_validate_json(json.dumps(row)).kind
    assert len(rows_of(EXAMPLES / "chinese.jsonl")) >= len(rows) / 3
    fresh = {row["text"] for file in HERE.glob("fresh*.jsonl") for row in rows_of(file)}
    assert len(texts & fresh) == 0
