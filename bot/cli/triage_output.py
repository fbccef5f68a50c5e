"""Runs `gatepost triage`. Each function returns whether every row was read and answered."""

import json
import sys
import time
from collections import Counter
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from agent.files.rows import BadRow, FileError, Row, read_rows
from agent.model_errors import ModelSetupError
from bot.cli.show import OUTCOMES, duration, show_result, show_row
from bot.cli.terminal import console, counted, json_line, progress, tell, write
from bot.cli.triage_setup import GoodRows, count_rows, open_pipeline
from bot.config import load_settings

if TYPE_CHECKING:
    from agent.triage.batch import Triaged


async def triage_text(text: str, learn_from: Path | None, as_json: bool) -> bool:
    if text == "-":
        piped = sys.stdin.buffer.read()
        text = piped.decode(json.detect_encoding(piped), "replace")
    async with aclosing(_triaged([Row(1, "1", text)], learn_from, as_json, None)) as results:
        shown = [done async for done in results if not isinstance(done, BadRow)]
    if not as_json:
        show_result(shown[0].result, shown[0].text)
    return True


async def triage_file(path: Path, learn_from: Path | None, as_json: bool) -> bool:
    rows = read_rows(path)
    first = list(islice(rows, 1))  # A file that cannot be read is refused before the models load.
    if not first:
        raise FileError(f"{path} holds no reports.")
    out, started = console(), time.perf_counter()
    counts: Counter[str] = Counter()
    async with aclosing(_triaged(chain(first, rows), learn_from, as_json, path)) as results:
        async for done in results:
            if isinstance(done, BadRow):
                counts["skipped"] += 1
                tell(str(done))
                continue
            counts.update([done.result.outcome, *["urgent"] * done.result.urgent])
            if not as_json:
                show_row(done.result, done.text, out)
    if not as_json:
        tell(f"\n{_summary(counts, time.perf_counter() - started)}", "bold")
    return not counts["skipped"]


async def _triaged(
    rows: Iterable[Row | BadRow], learn_from: Path | None, as_json: bool, path: Path | None
) -> AsyncGenerator["Triaged | BadRow"]:
    settings = load_settings()
    lessons = GoodRows(learn_from).lessons() if learn_from else []
    told: set[str] = set()
    async with open_pipeline(settings, lessons, chat=settings.has_chat_model) as pipeline:
        from agent.triage.batch import triage_rows

        in_the_way = as_json and sys.stdout.isatty()
        with progress(
            "Triaging", lambda: count_rows(path) if path else None, wanted=not in_the_way
        ) as advance:
            async with aclosing(triage_rows(pipeline, rows)) as results:
                async for done in results:
                    advance()
                    if not isinstance(done, BadRow):
                        result = done.result
                        if as_json:
                            write(json_line(result.model_dump_json()))
                        if result.outcome == "failed":  # In an outage the built-in model would have answered.
                            raise ModelSetupError(result.reason)
                        if result.model_error and result.model_error not in told:
                            told.add(result.model_error)
                            tell(f"{result.model_error} The built-in model stands in.")
                    yield done


def _summary(counts: Counter[str], seconds: float) -> str:
    total = sum(counts[outcome] for outcome in OUTCOMES)
    outcomes = ", ".join(
        f"{counts[outcome]:,} {words}" for outcome, (words, _) in OUTCOMES.items() if counts[outcome]
    )
    parts = [
        f"{counted(total, 'report')} in {duration(seconds * 1000)}{': ' * bool(total)}{outcomes}.",
        f"{counts['urgent']:,} urgent." * bool(counts["urgent"]),
        f"{counted(counts['skipped'], 'row')} skipped." * bool(counts["skipped"]),
    ]
    return " ".join(filter(None, parts))
