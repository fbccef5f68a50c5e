"""How well `similar` finds the duplicates that a file names."""

import re
from collections import Counter

from agent.evaluation.scores import Duplicates
from agent.evaluation.statistics import share
from agent.evaluation.trial import Trial
from agent.files.rows import as_id


def score_duplicates(trials: list[Trial]) -> Duplicates | None:
    """Any earlier member of a report's group is a hit. Rows that share an id cannot be scored."""
    if not any("duplicate_of" in trial.row.columns for trial in trials):
        return None
    group_of = _groups(trials)
    uses = Counter(trial.row.id for trial in trials)
    seen: set[str] = set()
    first, top_five, marked, false_alarms = [], [], [], []
    for trial in trials:
        group, similar = group_of[trial.row.id], trial.result.similar
        if uses[trial.row.id] > 1:
            pass
        elif group in seen:
            hits = [match for match in similar if group_of[match.id] == group]
            first.append(bool(hits) and hits[0] is similar[0])
            top_five.append(bool(hits))
            marked.append(any(match.duplicate for match in hits))
        elif not _originals(trial) and not _closed_as_duplicate(trial):
            false_alarms.append(any(match.duplicate for match in similar))
        seen.add(group)
    return Duplicates(
        recall_at_1=share(first),
        recall_at_5=share(top_five),
        marked=share(marked),
        false_alarms=share(false_alarms),
    )


def _originals(trial: Trial) -> list[str]:
    given = trial.row.columns.get("duplicate_of")
    named = given if isinstance(given, list) else [given]
    return [found for found in map(as_id, named) if not re.fullmatch("|null|none|nan", found.lower())]


def _closed_as_duplicate(trial: Trial) -> bool:
    """With no link to its original, such a report can be neither a hit nor a false alarm."""
    return str(trial.row.columns.get("resolution")).strip().lower() == "duplicate"


def _groups(trials: list[Trial]) -> dict[str, str]:
    leader: dict[str, str] = {}

    def find(member: str) -> str:
        while (above := leader.setdefault(member, member)) != member:
            leader[member], member = leader[above], above
        return member

    for trial in trials:
        for original in _originals(trial):
            leader[find(_whole(trial.row.id))] = find(_whole(original))
    return {trial.row.id: find(_whole(trial.row.id)) for trial in trials}


def _whole(row_id: str) -> str:
    """A data frame writes 12 as 12.0 in a column that has blanks."""
    return row_id.removesuffix(".0")
