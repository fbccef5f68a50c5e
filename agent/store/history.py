"""Imports labelled history beside a running bot."""

from agent.store.database import Database
from agent.store.lessons import Lessons
from schemas.triage import Labels, Lesson

_BATCH = 200  # The bot's own writes wait for each batch.


async def import_history(database: Database, history: list[Lesson]) -> int:
    """Stores what is new or labelled anew, and returns how many. Earlier labels of other fields stay."""
    lessons = Lessons(database)
    stored = {lesson_id: lesson.labels for _, lesson_id, lesson in await lessons.after(0) if lesson}
    changed = []
    for lesson in history:
        earlier = stored.get(lesson.id, Labels())
        labels = earlier.model_copy(update=lesson.labels.model_dump(exclude_none=True))
        if labels != earlier:
            changed.append(lesson.model_copy(update={"labels": labels}))
    for start in range(0, len(changed), _BATCH):
        await lessons.add(changed[start : start + _BATCH])
    return len(changed)
