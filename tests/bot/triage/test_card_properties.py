"""Whatever a person or a model wrote, Slack takes the message, and it pings and links to no one new."""

from copy import deepcopy
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.sandbox.slack import blockkit
from bot.sandbox.slack.objects import Channel, Message
from bot.triage import forms
from bot.triage.card import Setting, card
from bot.triage.notices import filed_report, incident
from bot.triage.why import why_view
from schemas.policy import SystemPolicy
from schemas.record import Call, Part, Record, Status
from schemas.triage import Decision, Labels, Priority, Report, TriageResult, Verdict
from tests.support.nasty import LONG_TEXT, TEXT

ONCALL, PERMALINK = "U0ONCALL", "https://team.slack.com/archives/C1/p1"
WORDS = LONG_TEXT.map(lambda text: f"{text}.")


def maybe(strategy):
    return st.none() | strategy


RESULTS = st.builds(
    TriageResult,
    id=st.just("1"),
    reason=LONG_TEXT,
    engine=TEXT,
    report=maybe(
        st.builds(
            Report,
            affected_system=WORDS,
            description=WORDS.map(lambda text: f"{text} and some more"),
            reproduction_steps=maybe(LONG_TEXT),
            context=maybe(LONG_TEXT),
            problem_type=st.just("bug"),
        )
    ),
    verdict=maybe(
        st.builds(Verdict, actionable=st.booleans(), reason=WORDS, missing_info=st.lists(WORDS, max_size=4))
    ),
    decision=maybe(
        st.builds(
            Decision, suggested_action=LONG_TEXT.map(lambda t: f"{t[:199]}."), should_escalate=st.booleans()
        )
    ),
    provisional=st.booleans(),
    model_error=maybe(TEXT),
    language=st.sampled_from(["en", "zh"]),
)
RECORDS = st.builds(
    Record,
    id=st.just(1),
    channel=st.just("C1"),
    ts=st.just("1.0"),
    thread=st.just("1.0"),
    reporter=st.just("U0ADA"),
    parts=st.lists(st.builds(Part, ts=st.just("1.0"), text=LONG_TEXT), min_size=1, max_size=2),
    result=RESULTS,
    found_urgent=st.booleans(),
    trial_channel=maybe(st.just("trial")),
    corrections=st.builds(
        Labels, affected_system=maybe(WORDS), priority=maybe(st.sampled_from(get_args(Priority)))
    ),
    questions=st.lists(WORDS | st.just("system"), max_size=4),
    status=st.sampled_from(get_args(Status)),
    calls=st.sampled_from([[], [Call(at=0, level=0, who=ONCALL)]]),
)


def check(message, may_ping):
    blocks = blockkit.message_blocks(deepcopy(message.blocks))  # The sandbox writes ids into them.
    shown = Message(Channel("C1", "bugs", []), "2.0", {}, text=message.text, blocks=blocks)
    assert set(shown.pings) <= set(may_ping)
    assert {link.url for link in shown.links} <= {PERMALINK}


@settings(max_examples=200)
@given(RECORDS, st.lists(RECORDS, max_size=1), st.booleans())
def test_a_card_is_valid_and_pings_only_whoever_was_called(record, related, shared):
    setting = Setting(shared, SystemPolicy(), related, lambda _: PERMALINK, tracker=True, email=True)
    check(card(record, setting), may_ping=[call.who for call in record.calls])
    if record.calls:
        check(incident(record, PERMALINK, quoted=not shared), may_ping=[ONCALL])


@given(RECORDS)
def test_the_views_behind_a_card_are_valid(record):
    for view in (why_view(record), forms.correct_form(record, "C1"), forms.assign_form(record, "C1")):
        assert blockkit.view(deepcopy(view), "modal")["blocks"]


@given(WORDS)
def test_a_report_filed_in_someones_name_pings_only_them(text):
    check(filed_report("U0ADA", text[:40_000]), may_ping=["U0ADA"])
