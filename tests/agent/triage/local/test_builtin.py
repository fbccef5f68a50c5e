import pytest

from schemas.policy import Policy
from tests.bench.accuracy import HERE, rows_of

ISSUE = """\
Saving a draft loses its attachments

<!-- Please search for an existing issue first. Say which version: 1.2.3 -->

### Steps to reproduce
1. Write a draft and attach a file
2. Press Save, then reopen it

### Expected
The file is still there.

Version: 4.2.0
OS: Windows 11"""


async def test_a_short_complaint_stops_at_the_input_gate(triage, either):
    result = await triage("接口有时候报错。", model=either)
    assert (result.outcome, result.stage, result.urgent) == ("rejected", "input", False)


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("交易平台性能下降，但不知道具体在哪", "没有说明"),
        ("Trading platform performance has degraded, but I don't know where exactly", "It does not say"),
    ],
)
async def test_the_judge_refuses_a_vague_report_in_its_language(triage, either, text, opening):
    result = await triage(text, model=either)
    assert (result.outcome, result.stage, result.urgent, result.decision) == (
        "needs_info",
        "judge",
        False,
        None,
    )
    assert result.report.problem_type == "performance"
    assert result.reason.startswith(opening)
    assert result.verdict.missing_info


async def test_description_steps_and_context_are_the_reporters_own_lines(triage):
    result = await triage(ISSUE)
    assert result.outcome == "classified"
    assert result.report.description == "Saving a draft loses its attachments"
    assert (
        result.report.reproduction_steps
        == "1. Write a draft and attach a file\n2. Press Save, then reopen it"
    )
    assert result.report.context == "Version: 4.2.0\nOS: Windows 11"
    assert result.decision.suggested_action.startswith("Follow the steps")


async def test_a_greeting_is_no_description_and_a_trace_is_context(triage):
    trace = "```\nKeyError: 'vat'\n  in render_invoice\n```"
    report = (await triage(f"Hi everyone!\nThe invoice preview fails for Irish customers\n{trace}")).report
    assert report.description == "The invoice preview fails for Irish customers"
    assert (report.reproduction_steps, report.context) == (None, trace)


async def test_the_system_is_mostly_found_among_the_reports_words(triage):
    rows = [row for row in rows_of(HERE / "fresh_dev.jsonl") if row.get("affected_system")][::2]
    reports = [(row["affected_system"], (await triage(row["text"], requested=True)).report) for row in rows]
    pairs = [(wanted.lower(), report.affected_system.lower()) for wanted, report in reports if report]
    assert sum(wanted in given or given in wanted for wanted, given in pairs) > 0.65 * len(pairs)


async def test_chinese_steps_are_found(triage):
    report = (
        await triage("修改收货地址后页面没有刷新\n复现步骤：\n1、编辑地址\n2、点击保存\n预期结果：显示新地址")
    ).report
    assert report.reproduction_steps == "1、编辑地址\n2、点击保存"


async def test_a_listed_system_is_named_and_not_asked_for(triage):
    result = await triage(
        "something is a bit off with stripe", Policy(systems={"Payments": {"aliases": ["stripe"]}})
    )
    assert (result.outcome, result.report.affected_system) == ("needs_info", "Payments")
    assert "system" not in result.verdict.missing_info


async def test_the_teams_meaning_of_a_priority_is_used(triage):
    policy = Policy(priorities={"P1": "anything that affects invoices or payroll", "P3": "internal tools"})
    invoice, other = "The invoice footer shows last year's address", "The profile page shows the old avatar"
    assert (await triage(invoice)).decision.priority != "P1"
    assert (await triage(invoice, policy)).decision.priority == "P1"
    assert (await triage(other, policy)).decision == (await triage(other)).decision


async def test_a_policy_does_not_call_someone_for_a_shared_word(triage):
    policy = Policy(priorities={"P0": "production is down, or customers lose data"})
    for text in (
        "The data table on the customers page sorts names wrongly",
        "Tooltip is broken in production",
    ):
        assert not (await triage(text, policy)).urgent


async def test_labels_agree_with_each_other(triage):
    results = [await triage(row["text"]) for row in rows_of(HERE / "fresh_dev.jsonl")]
    decided = [result for result in results if result.decision]
    assert {result.decision.priority for result in decided} == {"P0", "P1", "P2", "P3"}
    for result in decided:
        report, decision = result.report, result.decision
        grave = (report.severity == "critical", decision.priority == "P0", decision.category == "incident")
        assert {*grave, decision.should_escalate} == {result.urgent}
        assert (decision.category == "documentation") == (report.problem_type == "question")
        assert decision.category != "wont-fix"


async def test_it_is_sure_of_a_plain_report_and_says_when_it_guesses(triage):
    assert "problem_type" not in (await triage(ISSUE)).unsure
    assert (
        await triage("Die Rechnungsübersicht verhält sich seit gestern merkwürdig", requested=True)
    ).unsure
