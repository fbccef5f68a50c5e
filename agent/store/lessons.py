"""Corrections and imported history, kept for the models to learn from."""

from collections.abc import Sequence

import sqlalchemy as sa

from agent.store.database import Repository, reads, writes
from agent.store.tables.triage import lessons
from schemas.triage import Lesson


def correction_id(report_id: int) -> str:
    return f"report:{report_id}"


def write_lesson(connection: sa.Connection, lesson_id: str, lesson: Lesson | None) -> None:
    connection.execute(lessons.delete().where(lessons.c.id == lesson_id))
    connection.execute(lessons.insert(), {"id": lesson_id, "lesson": lesson})


class Lessons(Repository):
    @writes
    def add(self, connection: sa.Connection, batch: Sequence[Lesson]) -> None:
        """A lesson replaces the one with its id. Ids are stored in clear."""
        for lesson in batch:
            write_lesson(connection, lesson.id, lesson)

    @writes
    def forget_removals_up_to(self, connection: sa.Connection, seq: int) -> None:
        connection.execute(lessons.delete().where(lessons.c.lesson.is_(None), lessons.c.seq <= seq))

    @reads
    def after(self, connection: sa.Connection, seq: int) -> list[tuple[int, str, Lesson | None]]:
        """Oldest first. None stands for a lesson that was erased."""
        rows = connection.execute(sa.select(lessons).where(lessons.c.seq > seq).order_by(lessons.c.seq))
        return [(row.seq, row.id, row.lesson) for row in rows]
