"""From trials to figures."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any, get_args

from agent.evaluation.duplicates import score_duplicates
from agent.evaluation.scores import Breakdown, FieldScore, Group, Latency, Scores, Urgency
from agent.evaluation.statistics import latency, macro_f1, share
from agent.evaluation.trial import Trial
from agent.files.rows import as_id
from schemas.triage import Effort, Labels, Severity, Stage, TriageResult

NO_ANSWER = "no answer"
FIELDS = [name for name in Labels.model_fields if name != "missing_info"]
_KINDS_OF_BUG = ("performance", "security")
_IN_ORDER = [*get_args(Severity), *get_args(Effort)]

Pairs = dict[str, Counter[tuple[str, str]]]


def score(engine: str, trials: list[Trial], by: str | None, notes: list[str]) -> Scores:
    types = {trial.labels.problem_type for trial in trials}
    coarse = "bug" in types and not types & set(_KINDS_OF_BUG)
    if coarse:
        notes = [*notes, "No report is labelled performance or security, so those answers count as bug."]
    tokens: Counter[str] = Counter()
    for step in (step for trial in trials for step in trial.result.trace if step.tokens):
        tokens[step.stage] += step.tokens
    stops = {
        stage: Counter(str(t.result.outcome) for t in trials if t.result.stage == stage)
        for stage in get_args(Stage)
    }
    return Scores(
        engine=engine,
        reports=len(trials),
        fields={name: _field_score(pairs) for name, pairs in _pairs(trials, coarse).items()},
        urgent=_urgency(trials),
        duplicates=score_duplicates(trials),
        stops={stage: dict(outcomes) for stage, outcomes in stops.items()},
        latency_ms=_latencies(trials),
        tokens={**tokens, "total": tokens.total()},
        by=_breakdown(trials, by, coarse) if by else None,
        notes=notes,
    )


def _answers(result: TriageResult, coarse: bool) -> dict[str, Any]:
    answers: dict[str, Any] = {"actionable": False} if result.stage == "input" else {}
    for contract in (result.report, result.verdict, result.decision):
        answers |= vars(contract) if contract else {}
    answers["kind"] = "urgent" if result.urgent else "chatter" if result.outcome == "ignored" else "report"
    if coarse and answers.get("problem_type") in _KINDS_OF_BUG:
        answers["problem_type"] = "bug"
    return answers


def _pairs(trials: list[Trial], coarse: bool) -> Pairs:
    """For each field, counts by label and answer. A field not reached is wrong, unless stopping was right."""
    pairs: Pairs = {name: Counter() for name in FIELDS}
    for trial in trials:
        answers = _answers(trial.result, coarse)
        rightly_held = trial.labels.actionable is False and answers.get("actionable") is False
        for name in FIELDS:
            if (label := getattr(trial.labels, name)) is not None and (name in answers or not rightly_held):
                pairs[name][_word(name, label), _word(name, answers.get(name, NO_ANSWER))] += 1
    return {name: counts for name, counts in pairs.items() if counts}


def _word(field: str, value: object) -> str:
    return str(value) if field == "priority" else str(value).casefold()


def _field_score(pairs: Counter[tuple[str, str]]) -> FieldScore:
    confusion: dict[str, dict[str, int]] = defaultdict(dict)
    for (label, answer), count in sorted(pairs.items(), key=lambda cell: [_place(word) for word in cell[0]]):
        confusion[label][answer] = count
    accuracy = share(label == answer for label, answer in pairs.elements())
    assert accuracy
    return FieldScore(accuracy=accuracy, macro_f1=macro_f1(pairs), confusion=confusion)


def _place(word: str) -> tuple[int, str]:
    return _IN_ORDER.index(word) if word in _IN_ORDER else len(_IN_ORDER), word


def _is_urgent(labels: Labels) -> bool | None:
    if labels.kind:
        return labels.kind == "urgent"
    if labels.priority:
        return labels.priority == "P0"
    return labels.severity == "critical" if labels.severity else None


def _urgency(trials: list[Trial]) -> Urgency | None:
    urgent = [trial.result for trial in trials if _is_urgent(trial.labels)]
    others = [trial.result for trial in trials if _is_urgent(trial.labels) is False]
    if not urgent and not others:
        return None
    return Urgency(
        caught=share(result.urgent for result in urgent),
        false_alarms=share(result.urgent for result in others),
        missed=[result.id for result in urgent if not result.urgent],
    )


def _latencies(trials: list[Trial]) -> dict[str, Latency]:
    times: dict[str, list[float]] = {stage: [] for stage in get_args(Stage)}
    for step in (step for trial in trials for step in trial.result.trace):
        times[step.stage].append(step.ms)
    times["report"] = [trial.ms for trial in trials]
    return {stage: latency(taken) for stage, taken in times.items() if taken}


def _breakdown(trials: list[Trial], column: str, coarse: bool) -> Breakdown:
    members = defaultdict(list)
    for trial in trials:
        members[as_id(trial.row.columns.get(column))].append(trial)
    groups = {
        value: Group(
            reports=len(group),
            outcomes=Counter(str(trial.result.outcome) for trial in group),
            urgent=sum(trial.result.urgent for trial in group),
            macro_f1={name: macro_f1(pairs).value for name, pairs in _pairs(group, coarse).items()},
        )
        for value, group in sorted(members.items())
    }
    scored = {name: [g.macro_f1[name] for g in groups.values() if name in g.macro_f1] for name in FIELDS}
    means = {name: round(fmean(values), 4) for name, values in scored.items() if values}
    return Breakdown(column=column, groups=groups, mean_macro_f1=means)
