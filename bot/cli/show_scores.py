"""The figures of `gatepost eval`, as tables."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from agent.evaluation.scores import Breakdown, Estimate, FieldScore, Scores, Share
from agent.text import one_line
from bot.cli.show import OUTCOMES, duration
from bot.cli.terminal import console, counted, plain

_MOST_CLASSES = 8
_MOST_IDS = 20


def show_scores(scores: Scores) -> None:
    out = console()
    out.print(plain(f"{counted(scores.reports, 'report')}, triaged by {scores.engine}", "bold"))
    for part in _parts(scores):
        out.print()
        out.print(part)


def _parts(scores: Scores) -> Iterator[RenderableType]:
    if scores.fields:
        table = _table("Field", "Right", "Accuracy", "Macro-F1")
        for name, field in scores.fields.items():
            table.add_row(name, _count(field.accuracy), _percent(field.accuracy), _decimal(field.macro_f1))
        yield table
    elif not scores.duplicates:
        yield Text("There are no labels to score, so this shows only what triage did.", "yellow")
    for name, field in scores.fields.items():
        if len(answers := _classes(field)) <= _MOST_CLASSES:
            yield _confusion(name, field, answers)
    if urgent := scores.urgent:
        yield _shares(
            "Urgency", {"urgent, caught": urgent.caught, "others, called urgent": urgent.false_alarms}
        )
        if urgent.missed:
            more = f" and {len(urgent.missed) - _MOST_IDS:,} more" if urgent.missed[_MOST_IDS:] else ""
            yield plain(f"Missed urgent: {', '.join(urgent.missed[:_MOST_IDS])}{more}", "red")
    if found := scores.duplicates:
        shares = {
            "recall at 1": found.recall_at_1,
            "recall at 5": found.recall_at_5,
            "marked as duplicates": found.marked,
            "false alarms": found.false_alarms,
        }
        yield _shares("Duplicates", shares)
    if scores.by:
        yield _groups(scores.by)
    yield _stages(scores)
    key = ["In brackets: 95% intervals. In a field's table, rows are labels and columns answers."]
    yield plain("\n".join(key * bool(scores.fields or scores.duplicates) + scores.notes), "dim")


def _table(first: str, *others: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(plain(first), overflow="fold")
    for heading in others:
        table.add_column(plain(heading), justify="right", overflow="fold")
    return table


def _count(share: Share) -> str:
    return f"{share.count:,} of {share.of:,}"


def _percent(share: Share) -> Text:
    return Text.assemble(
        (f"{share.value:.1%}", "bold"), (f" ({share.low * 100:.1f} to {share.high * 100:.1f})", "dim")
    )


def _decimal(estimate: Estimate) -> Text:
    return Text.assemble(
        (f"{estimate.value:.3f}", "bold"), (f" ({estimate.low:.3f} to {estimate.high:.3f})", "dim")
    )


def _shares(title: str, shares: dict[str, Share | None]) -> Table:
    table = _table(title, "Reports", "Share")
    for name, share in shares.items():
        if share:
            table.add_row(name, _count(share), _percent(share))
    return table


def _classes(field: FieldScore) -> list[str]:
    return list(
        dict.fromkeys([*field.confusion, *(answer for row in field.confusion.values() for answer in row)])
    )


def _confusion(name: str, field: FieldScore, answers: list[str]) -> Table:
    table = _table(name, *answers)
    for label, row in field.confusion.items():
        counts = [
            Text(f"{row[a]:,}", "green" if a == label else "") if a in row else Text("·", "dim")
            for a in answers
        ]
        table.add_row(plain(label), *counts)
    return table


def _groups(by: Breakdown) -> Table:
    table = _table(
        by.column, "Reports", "Classified", "Ignored", "Urgent", *(f"F1 {name}" for name in by.mean_macro_f1)
    )
    for value, group in by.groups.items():
        counts = (group.outcomes.get("classified", 0), group.outcomes.get("ignored", 0), group.urgent)
        scores = (
            f"{group.macro_f1[name]:.3f}" if name in group.macro_f1 else "" for name in by.mean_macro_f1
        )
        table.add_row(
            plain(one_line(value, 40)),
            f"{group.reports:,}",
            *(f"{n / group.reports:.1%}" for n in counts),
            *scores,
        )
    if by.mean_macro_f1:
        table.add_row("mean", *[""] * 4, *(f"{mean:.3f}" for mean in by.mean_macro_f1.values()), style="bold")
    return table


def _stages(scores: Scores) -> Table:
    table = _table("Stage", "Ended here", "Median", "p95", "Tokens")
    words = {str(outcome): word for outcome, (word, _) in OUTCOMES.items()}
    for stage, taken in scores.latency_ms.items():
        whole = stage == "report"
        ended = ", ".join(
            f"{count:,} {words[outcome]}" for outcome, count in scores.stops.get(stage, {}).items()
        )
        tokens = scores.tokens.get("total" if whole else stage, 0)
        times = duration(taken.median), duration(taken.p95)
        table.add_row("whole report" if whole else stage, ended, *times, f"{tokens:,}", style="bold" * whole)
    return table
