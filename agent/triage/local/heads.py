"""The labels that are learnt, laid side by side as the columns of one score vector."""

from collections.abc import Mapping
from itertools import accumulate
from typing import get_args

import numpy as np

from agent.triage.local.embedding import Floats
from schemas.triage import Category, Effort, Kind, Priority, ProblemType, Severity, Topic

CHOICES: dict[str, tuple[object, ...]] = {
    "kind": (*get_args(Kind), "detail"),  # A detail only adds to the message before it.
    "problem_type": get_args(ProblemType),
    "severity": get_args(Severity),
    "actionable": (False, True),
    "missing_info": get_args(Topic),
    "category": get_args(Category),
    "priority": get_args(Priority),
    "estimated_effort": get_args(Effort),
    "should_escalate": (False, True),
}
_ENDS = list(accumulate(map(len, CHOICES.values())))
COLUMNS = {name: slice(end - len(CHOICES[name]), end) for name, end in zip(CHOICES, _ENDS, strict=True)}
WIDTH = _ENDS[-1]
UNSEEN = -50
"""The bias of a choice that no fitted row has."""


def targets(labels: Mapping[str, object]) -> Floats:
    """Each head's columns sum to one, or to zero where the labels do not say."""
    row = np.zeros(WIDTH, np.float32)
    for name, choices in CHOICES.items():
        given = labels.get(name)
        marks = [choice in given if isinstance(given, list) else choice == given for choice in choices]
        row[COLUMNS[name]] = np.array(marks) / max(1, sum(marks))
    return row


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), np.float32)
