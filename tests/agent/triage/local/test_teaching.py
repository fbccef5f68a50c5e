import random
from concurrent.futures import ThreadPoolExecutor

from agent.triage.pipeline import everything
from schemas.triage import Labels, Lesson

EXPORT = "The CSV export on the reports page drops the last row"
SIMILAR = "last row is missing when I export a report as CSV"
UNRELATED = "Avatar upload rejects PNG files larger than 2 MB"


def correction(text=EXPORT, id="report:1", **labels):
    return Lesson(id=id, text=text, labels=Labels(**labels), scope="C1", correction=True)


def history(count=120):
    """A team for which anything about invoices is P1, and anything about themes P3."""
    chance = random.Random(0)
    faults = ["shows an old date", "is cut off", "has the wrong logo", "loads twice", "ignores the language"]
    for number in range(count):
        thing, priority = [("invoice", "P1"), ("theme", "P3")][number % 2]
        text = f"The {thing} {chance.choice(['list', 'preview', 'editor', 'page'])} {chance.choice(faults)}"
        yield Lesson(id=str(number), text=text, labels=Labels(kind="report", priority=priority))


async def test_a_correction_changes_the_next_similar_report_and_no_other(triage, either):
    before = [await triage(text, model=either) for text in (SIMILAR, UNRELATED)]
    either.teach([correction(priority="P1", problem_type="security", estimated_effort="> 1 day")])
    similar, unrelated = [await triage(text, model=either) for text in (SIMILAR, UNRELATED)]
    assert before[0].report.problem_type == "bug"
    assert (similar.report.problem_type, similar.report.severity) == ("security", "high")
    assert (similar.decision.priority, similar.decision.estimated_effort) == ("P1", "> 1 day")
    assert (unrelated.report, unrelated.decision) == (before[1].report, before[1].decision)


async def test_the_newest_correction_wins_and_a_forgotten_one_leaves_no_mark(triage, local):
    before = (await triage(SIMILAR)).decision
    local.teach([correction(priority="P1"), correction(id="report:2", priority="P3")])
    assert (await triage(SIMILAR)).decision.priority == "P3"
    local.teach([], forget=["report:1", "report:2", "never taught"])
    assert (await triage(SIMILAR)).decision == before
    assert local.nearest_lessons(local.read(EXPORT), everything) == []


async def test_a_correction_can_silence_or_raise_similar_reports(triage, local):
    local.teach([correction(kind="chatter")])
    assert (await triage(SIMILAR)).outcome == "ignored"
    local.teach([correction(priority="P0")])
    assert (await triage(SIMILAR)).urgent
    assert not (await triage("The CSV import on the reports page drops the last row")).urgent


def test_calming_one_alarm_does_not_silence_another(local):
    calmed = "the sandbox API is down for everyone, all requests fail"
    local.teach([correction(calmed, priority="P3")])
    assert local.screen(local.read(calmed)) == "report"
    for real in ("the payments API is down for everyone, all requests fail", "the API is down for everyone"):
        assert local.screen(local.read(real)) == "urgent"


async def test_a_taught_system_is_told_only_to_those_who_may_see_the_lesson(triage, local):
    local.teach([correction(affected_system="Project Kestrel")])
    assert (await triage(SIMILAR)).report.affected_system == "Project Kestrel"
    assert "Kestrel" not in (await triage(SIMILAR, visible=lambda scope: scope != "C1")).model_dump_json()


async def test_it_never_closes_a_report_even_when_taught_to(triage, local):
    local.teach([correction(category="wont-fix")])
    result = await triage(EXPORT)
    assert result.decision.category != "wont-fix"
    assert "category" in result.unsure


async def test_history_teaches_a_rule_but_cannot_unteach_outages(triage, either):
    either.teach(list(history()))
    for thing, priority in (("invoice", "P1"), ("theme", "P3")):
        result = await triage(f"Searching for an old {thing} by name finds nothing", model=either)
        assert result.decision.priority == priority
    assert either.screen(either.read("prod is down")) == "urgent"


async def test_a_correction_outranks_history(triage, local):
    text = "The invoice preview has the wrong logo"
    local.teach([*history(), correction(text, priority="P2")])
    assert (await triage(text)).decision.priority == "P2"


def test_reports_are_screened_while_it_learns(local):
    with ThreadPoolExecutor(1) as pool:
        learning, kinds = pool.submit(local.teach, list(history(300))), set()
        while not kinds or not learning.done():
            kinds.add(local.screen(local.read(f"prod is down, error {random.random()}")))
        learning.result()
    assert "chatter" not in kinds
    assert local.chances(local.read("The invoice tab is empty"), "priority")["P1"] > 0.5
