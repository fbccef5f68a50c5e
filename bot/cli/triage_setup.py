"""What the commands that triage have in common: the pipeline, and files of rows and of lessons."""

import gc
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from agent.files.labels import LabelReader
from agent.files.rows import BadRow, FileError, Row, read_rows
from bot.cli.terminal import progress, tell
from bot.config import load_policy, policy_path
from bot.logs import configure_logs
from schemas.settings import Settings
from schemas.triage import Labels, Lesson

if TYPE_CHECKING:
    from agent.triage.pipeline import Pipeline


@asynccontextmanager
async def open_pipeline(
    settings: Settings, lessons: list[Lesson], *, chat: bool
) -> AsyncIterator["Pipeline"]:
    configure_logs("debug" if settings.log_level == "debug" else "warning")
    policy = load_policy(policy_path(settings))
    model = None
    with progress("Loading the models"), _without_collecting():
        from agent.triage.local import LocalModel
        from agent.triage.pipeline import Pipeline

        local = LocalModel.load(settings)
        if chat:
            from agent.llm import ChatModel

            model = ChatModel(settings)
    try:
        if lessons:
            with progress("Learning"):
                local.teach(lessons)
        yield Pipeline(local, policy, model)
    finally:
        if model:
            await model.close()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Imports make many objects and no garbage: searching them, then and at exit, is time lost."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def count_rows(path: Path) -> int | None:
    """A pipe can be read only once."""
    return sum(1 for _ in read_rows(path)) if path.is_file() else None


class GoodRows:
    """A file's rows. Each bad one is told of, and counted."""

    def __init__(self, path: Path) -> None:
        self.path, self.skipped = path, 0

    def __iter__(self) -> Iterator[Row]:
        for row in read_rows(self.path):
            if isinstance(row, BadRow):
                self.skipped += 1
                tell(f"{self.path}: {row}")
            else:
                yield row

    def lessons(self) -> list[Lesson]:
        reader = LabelReader()
        lessons = reader.lessons(self)
        for note in reader.notes():
            tell(f"{self.path}: {note}")
        if not lessons:
            raise FileError(
                f"{self.path} has no labels to learn from: give it any of {', '.join(Labels.model_fields)}."
            )
        return lessons
