"""The Why view: what each stage found, and who did what."""

from collections.abc import Iterator

from agent.text import clip
from bot.slack.api import Json
from bot.slack.blocks import DIVIDER, context, escape, mention, modal, mrkdwn, plain, section, when
from schemas.record import Event, Record
from schemas.triage import Stage, TriageResult

_NEWEST_EVENTS = 60
_TITLES = {"input": "Screen and input gate", "output": "Output gate"}
_DONE = {
    "triaged": "Triaged",
    "alerted": "Alerted",
    "alerted again": "Alerted again",
    "take": "Taken",
    "assign": "Assigned to",
    "resolve": "Resolved",
    "reopen": "Reopened",
    "separate": "Marked as no duplicate",
    "correct": "Corrected",
    "ticket": "Filed as",
}


def why_view(record: Record) -> Json:
    blocks = [*_stages(record.result), DIVIDER] if record.result else []
    blocks += [section(mrkdwn("*History*")), context(mrkdwn(f"{when(record.created_at)}  Reported"))]
    blocks += map(_event, record.history[-_NEWEST_EVENTS:])
    return modal(f"Why #{record.id}", blocks)


def _stages(result: TriageResult) -> Iterator[Json]:
    order = ["input", "extract", "judge", "decide", "output"]
    for step in sorted(result.trace, key=lambda step: order.index(step.stage)):
        cost = f"{step.ms:,.0f} ms" + (f", {step.tokens:,} tokens" if step.tokens else "")
        yield section(mrkdwn(f"*{_TITLES.get(step.stage, step.stage.title())}*  ·  {cost}"))
        lines = _findings(result, step.stage)
        if step.stage == result.stage and result.outcome != "needs_info":
            lines.append(result.reason)
        yield context(plain("\n".join(lines) or "No valid answer."))
    yield context(plain(" ".join(filter(None, [f"Answered by: {result.engine}.", result.model_error]))))


def _findings(result: TriageResult, stage: Stage) -> list[str]:
    if stage == "input":
        return ["Urgent." if result.urgent else "A report, not urgent."]
    found = {"extract": result.report, "judge": result.verdict, "decide": result.decision}.get(stage)
    fields = found.model_dump() if found else {}
    return [
        f"{name.replace('_', ' ').capitalize()}: {clip(_spelled(value), 400)}"
        for name, value in fields.items()
        if value not in (None, [])
    ]


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)


def _event(event: Event) -> Json:
    names_someone = event.what in ("assign", "alerted", "alerted again")
    line = [when(event.at), escape(_DONE[event.what])]
    line += [mention(event.detail)] if names_someone and event.detail else []
    detail = [plain(event.detail, 300)] if event.detail and not names_someone else []
    by = [mrkdwn(f"by {mention(event.who)}")] if event.who else []
    return context(mrkdwn("  ".join(line)), *detail, *by)
