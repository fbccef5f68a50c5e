"""Runs labelled rows through the pipeline, round by round."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from agent.evaluation.rounds import Round
from agent.files.rows import Row
from agent.model_errors import ModelError
from agent.triage.batch import EarlierRows, Triaged, triage_rows
from agent.triage.gate import clean
from agent.triage.pipeline import Pipeline
from schemas.triage import Labels, TriageResult


@dataclass
class Trial:
    row: Row
    labels: Labels
    result: TriageResult
    ms: float


async def run_trials(
    pipeline: Pipeline,
    rows: list[Row],
    labels: list[Labels],
    rounds: list[Round],
    advance: Callable[[], None],
) -> list[Trial]:
    """In the order of the rows."""
    trials: dict[int, Trial] = {}
    taught: set[str] = set()
    for current in rounds:
        wanted = {lesson.id for lesson in current.lessons}
        if wanted != taught:
            new = [lesson for lesson in current.lessons if lesson.id not in taught]
            await asyncio.to_thread(pipeline.local.teach, new, taught - wanted)
            taught = wanted
        places = iter(current.places)
        tested = (rows[place] for place in current.places)
        async with aclosing(triage_rows(pipeline, tested, stand_in="never")) as results:
            async for done in results:
                assert isinstance(done, Triaged)
                if pipeline.model and pipeline.model.setup_error:
                    raise pipeline.model.setup_error
                place = next(places)
                trials[place] = Trial(done.row, labels[place], done.result, done.ms)
                advance()
    ordered = [trials[place] for place in range(len(rows))]
    asked = [trial.result for trial in ordered if trial.result.stage != "input"]
    if asked and all(result.outcome == "failed" for result in asked):
        raise ModelError(asked[0].reason)
    if len(rounds) > 1 and any("duplicate_of" in row.columns for row in rows):
        await _match_across_rounds(pipeline, ordered)
    return ordered


async def _match_across_rounds(pipeline: Pipeline, trials: list[Trial]) -> None:
    earlier = EarlierRows(pipeline.local)
    for trial in trials:
        similar = earlier.match_and_add(trial.row.id, await pipeline.read(clean(trial.row.text).text))
        trial.result = trial.result.model_copy(update={"similar": similar})
