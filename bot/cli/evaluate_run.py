"""Gathers the rows and lessons for `gatepost eval`, and runs them."""

from pathlib import Path

from agent.errors import GatepostError
from agent.evaluation.rounds import held_out, in_order, shipped_texts, text_key
from agent.evaluation.scores import Scores
from agent.files.labels import LabelReader
from agent.files.rows import FileError, Row, as_id, column_name
from bot.cli.terminal import progress
from bot.cli.triage_setup import GoodRows, open_pipeline
from bot.config import load_settings
from schemas.settings import Settings
from schemas.triage import Labels, Lesson

_MOST_GROUPS = 100


async def measure(
    file: Path | None, learn_from: Path | None, engine: str | None, by: str | None
) -> tuple[Scores, bool]:
    """The figures, and whether every row was read and answered. No file means the corrections."""
    settings = load_settings()
    if engine == "chat" and not settings.has_chat_model:
        raise GatepostError(
            "No chat model is set: set OPENAI_API_KEY, or OPENAI_BASE_URL and GATEPOST_MODEL."
        )
    lessons = GoodRows(learn_from).lessons() if learn_from else []
    reader, skipped = LabelReader(), 0
    if file:
        rows = list(source := GoodRows(file))
        if not rows:
            raise FileError(f"{file} holds no reports.")
        labels, skipped = [reader.labels(row) for row in rows], source.skipped
        keys = [text_key(row.text) for row in rows]
        rounds, notes = held_out(keys, lessons)
    else:
        corrections, history = await _stored_lessons(settings)
        rows = [Row(n, c.id, c.text, {"channel": c.scope}) for n, c in enumerate(corrections, 1)]
        labels = [correction.labels for correction in corrections]
        keys = [text_key(row.text) for row in rows]
        rounds, notes = in_order(corrections, list({each.id: each for each in history + lessons}.values()))
    by = by and _checked_column(by, rows)
    shipped = shipped_texts()
    labels = [Labels() if key in shipped else given for key, given in zip(keys, labels, strict=True)]
    if known := sum(key in shipped for key in keys):
        notes.append(f"Texts that are among the built-in model's own examples were not scored: {known:,}.")

    async with open_pipeline(settings, [], chat=settings.has_chat_model and engine != "built-in") as pipeline:
        from agent.evaluation.scoring import score
        from agent.evaluation.trial import run_trials

        with progress("Measuring", lambda: len(rows)) as advance:
            trials = await run_trials(pipeline, rows, labels, rounds, advance)
    failures = [trial.result.reason for trial in trials if trial.result.outcome == "failed"]
    if failures:
        notes.append(
            f"Reports that the model did not answer count as wrong: {len(failures):,}. {failures[0]}"
        )
    return score(pipeline.engine.name, trials, by, notes + reader.notes()), not (skipped or failures)


async def _stored_lessons(settings: Settings) -> tuple[list[Lesson], list[Lesson]]:
    from agent.store.lessons import Lessons
    from bot.cli.stored import existing_database

    with existing_database(settings) as database:
        stored = [lesson for _, _, lesson in await Lessons(database).after(0) if lesson]
    corrections = [lesson for lesson in stored if lesson.correction]
    if not corrections:
        raise GatepostError("There are no corrections yet: they come from the Correct button on a card.")
    return corrections, [lesson for lesson in stored if not lesson.correction]


def _checked_column(given: str, rows: list[Row]) -> str:
    column = column_name(given)
    if not any(column in row.columns for row in rows):
        raise GatepostError(f"There is no column {given!r} to break down by: there are {[*rows[0].columns]}.")
    if len({as_id(row.columns.get(column)) for row in rows}) > _MOST_GROUPS:
        raise GatepostError(f"{given!r} has over {_MOST_GROUPS} values: choose a column with fewer.")
    return column
