"""Splits a test into rounds, so that no report meets a model that has learnt from its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.files.labels import lesson_id
from agent.files.rows import Row, read_rows
from agent.triage.gate import clean
from schemas.triage import Lesson

FOLDS = 5
_REPLAY_ROUNDS = 20
SHIPPED_EXAMPLES = Path(__file__).parents[1] / "triage" / "examples"


@dataclass(frozen=True)
class Round:
    lessons: list[Lesson]
    places: list[int]
    """The rows to test, by their place in the file."""


def text_key(text: str) -> str:
    return lesson_id(clean(text).text)


def shipped_texts() -> set[str]:
    rows = (row for file in SHIPPED_EXAMPLES.glob("*.jsonl") for row in read_rows(file))
    return {text_key(row.text) for row in rows if isinstance(row, Row)}


def held_out(keys: Sequence[str], lessons: list[Lesson]) -> tuple[list[Round], list[str]]:
    """Lessons with a tested text are withheld: all at once if they are few, else a fold at a time."""
    keyed = [(lesson_id(lesson.text), lesson) for lesson in lessons]
    shared = set(keys) & {key for key, _ in keyed}
    folds = FOLDS if len(shared) * 10 > len(lessons) else 1
    fold_of = {key: place % folds for place, key in enumerate(sorted(set(keys)))}
    rounds = [
        Round(
            [lesson for key, lesson in keyed if fold_of.get(key) != fold],
            [place for place, key in enumerate(keys) if fold_of[key] == fold],
        )
        for fold in range(folds)
    ]
    notes = [f"Labelled texts to learn from: {len(lessons):,}."] if lessons else []
    if shared:
        how = f"cross-validated in {FOLDS} folds" if folds > 1 else "not learnt from"
        notes.append(f"Texts that are in both files were {how}: {len(shared):,}.")
    return [each for each in rounds if each.places], notes


def in_order(corrections: list[Lesson], history: list[Lesson]) -> tuple[list[Round], list[str]]:
    """Each correction is tested with the imported history and with corrections made before it, only."""
    keyed = [(lesson_id(lesson.text), lesson) for lesson in history + corrections]
    step = -(-len(corrections) // _REPLAY_ROUNDS)
    rounds = []
    for start in range(0, len(corrections), step):
        known = len(history) + start
        tested = {key for key, _ in keyed[known : known + step]}
        earlier = [lesson for key, lesson in keyed[:known] if key not in tested]
        rounds.append(Round(earlier, list(range(start, start + step))[: len(corrections) - start]))
    return rounds, [
        "Each correction was tested before it was learnt from.",
        "These are the reports that triage got wrong at the time, so expect less than on all reports.",
    ]
