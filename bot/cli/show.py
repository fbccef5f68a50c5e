"""A triage result, as a terminal shows it."""

from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from agent.text import one_line
from agent.triage.wording import missing_topics, question
from bot.cli import terminal
from bot.cli.terminal import plain
from schemas.triage import UNKNOWN_SYSTEM, Outcome, TriageResult

_WIDEST = 100
_PRIORITY_COLOURS = {"P0": "red", "P1": "dark_orange", "P2": "blue", "P3": "green"}
OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "classified": ("classified", "green"),
    "needs_info": ("needs info", "yellow"),
    "rejected": ("rejected", "magenta"),
    "ignored": ("ignored", "bright_black"),
    "failed": ("failed", "red"),
}


def show_result(result: TriageResult, text: str = "", console: Console | None = None) -> None:
    """One report in full. `text` is the report, with its secrets already masked."""
    console = console or terminal.console()
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    for name, value in _facts(result):
        if value:
            facts.add_row(name, plain(value))
    said = [plain(one_line(text, 300), "italic"), Text()] if text.strip() else []
    colour = _colour(result)
    title = Text(f"{'URGENT · ' * result.urgent}{_headline(result)}", f"bold {colour}")
    body = Group(*said, facts, Text(), _stages(result))
    tokens = sum(step.tokens for step in result.trace)
    remarks = ", provisional" * result.provisional + f", {tokens:,} tokens" * bool(tokens)
    engine = plain(one_line(result.engine, 40) + remarks, "dim")
    console.print(
        Panel(
            body,
            title=title,
            title_align="left",
            subtitle=engine,
            subtitle_align="right",
            border_style=colour,
            width=min(console.width, _WIDEST),
        )
    )


def show_row(result: TriageResult, text: str, console: Console) -> None:
    """One report of many: its verdict and opening words, then what comes next."""
    label = plain(f"{one_line(result.id, 40):<8}  ", "dim")
    verdict = Text(f"{_headline(result):<18}", _colour(result))
    urgent = Text("URGENT " * result.urgent, "bold red")
    lines = [Text.assemble(label, verdict, "  ", urgent, plain(one_line(text, 200)))]
    if result.outcome != "ignored":
        asked = " ".join(_questions(result))
        notes = [result.decision.suggested_action if result.decision else asked or result.reason]
        if result.report and result.decision:
            kind, system = result.report.problem_type, result.report.affected_system
            notes.insert(0, kind if system == UNKNOWN_SYSTEM else f"{kind} in {system}")
        notes = [
            *(f"duplicate of {similar.id}" for similar in result.similar[:1] if similar.duplicate),
            *["provisional"] * result.provisional,
            *["unsure"] * bool(result.unsure),
            *["secret masked: rotate it"] * bool(result.masked),
            *notes,
        ]
        lines.append(plain(" " * (label.cell_len + 20) + one_line(" · ".join(notes), 300), "dim"))
    for line in lines:
        if console.is_terminal:
            console.print(line, no_wrap=True, overflow="ellipsis")
        else:
            console.print(line, soft_wrap=True)


def duration(ms: float) -> str:
    return f"{ms / 1000:.1f} s" if ms >= 1000 else f"{ms:.0f} ms" if ms >= 10 else f"{ms:.1f} ms"


def _headline(result: TriageResult) -> str:
    decision = result.decision
    return f"{decision.priority} {decision.category}" if decision else OUTCOMES[result.outcome][0]


def _colour(result: TriageResult) -> str:
    if result.urgent:
        return "red"
    return _PRIORITY_COLOURS[result.decision.priority] if result.decision else OUTCOMES[result.outcome][1]


def _questions(result: TriageResult) -> list[str]:
    return [question(topic, result.language) for topic in missing_topics(result)]


def _facts(result: TriageResult) -> list[tuple[str, str | None]]:
    report, decision = result.report, result.decision
    facts: list[tuple[str, str | None]] = [
        ("Next", decision.suggested_action) if decision else ("Why", result.reason),
        ("Ask", "\n".join(_questions(result))),
    ]
    if report:
        facts += [
            ("System", report.affected_system),
            ("Type", f"{report.problem_type}, {report.severity} severity"),
            ("Steps", one_line(report.reproduction_steps or "", 300)),
            ("Context", one_line(report.context or "", 300)),
        ]
    if decision:
        facts += [
            ("Effort", decision.estimated_effort),
            ("Escalate", "yes" if decision.should_escalate else "no"),
        ]
    masked = ", ".join(result.masked)
    unsure = ", ".join(result.unsure).replace("_", " ")
    similar = [f"{s.id} ({s.score:.2f}{', duplicate' * s.duplicate})" for s in result.similar]
    return [
        *facts,
        ("Similar", ", ".join(similar)),
        ("Unsure", unsure and f"{unsure}: a person should look"),
        ("Masked", masked and f"{masked}: rotate what was pasted"),
        ("Note", "Only the head and tail of this long text were read." * result.shortened),
    ]


def _stages(result: TriageResult) -> Text:
    """A tick for each stage passed, and a cross for the one that stopped it."""
    marks = []
    for step in result.trace:
        refused_too = step.stage == "judge" and not (result.verdict and result.verdict.actionable)
        stopped = refused_too or (step.stage == result.stage and result.outcome != "classified")
        mark = ("✗", "red") if stopped else ("✓", "green")
        took = f" {duration(step.ms)}" if step.tokens else ""
        marks.append(Text.assemble(mark, f" {step.stage}", (took, "dim")))
    return Text("  ").join(marks)
