import asyncio

from agent.store.lessons import Lessons
from schemas.triage import Labels
from tests.support.report_files import write_jsonl
from tests.support.team import CLEAR, OTHER, Team


async def test_history_is_stored_masked_and_once_however_often_it_is_imported(
    command, database, storage_env, tmp_path
):
    rows = [
        {"id": "ada@example.com", "text": f"{CLEAR} password=Kq7x91Zt", "priority": "P1"},
        {"text": OTHER},
    ]
    file = write_jsonl(tmp_path / "history.jsonl", *rows)
    assert "Imported 1 labelled report " in (await command("learn", file, env=storage_env)).stdout
    stored = await Lessons(database).after(0)
    assert "1 had been imported before" in (await command("learn", file, env=storage_env)).stdout
    assert await Lessons(database).after(0) == stored
    ((_, stored_id, lesson),) = stored
    assert lesson.text == f"{CLEAR} password=[masked]"
    assert "ada" not in stored_id


async def test_new_labels_go_on_top_and_files_that_share_ids_lose_nothing(
    command, database, storage_env, tmp_path
):
    for row in (
        {"id": 1, "text": CLEAR, "priority": "P1", "severity": "high"},
        {"id": 1, "text": OTHER, "priority": "P3"},
        {"id": 2, "text": CLEAR, "priority": "P2"},
    ):
        await command("learn", write_jsonl(tmp_path / "history.jsonl", row), env=storage_env)
    stored = {lesson.text: lesson.labels for _, _, lesson in await Lessons(database).after(0)}
    assert stored == {CLEAR: Labels(priority="P2", severity="high"), OTHER: Labels(priority="P3")}


async def test_a_bad_row_is_reported_and_the_rest_are_imported(command, database, storage_env, tmp_path):
    file = write_jsonl(
        tmp_path / "history.jsonl", {"text": CLEAR, "priority": "P1", "severity": "Major"}, "{"
    )
    done = await command("learn", file, env=storage_env)
    assert done.exit_code == 1
    assert "Row 2 is skipped" in done.stderr
    assert "'Major' is not one of" in done.stderr
    assert len(await Lessons(database).after(0)) == 1


async def test_a_running_bot_uses_it_with_no_restart(command, slack, bot, model, tmp_path):
    team = Team(slack)
    await bot.start()
    file = write_jsonl(tmp_path / "history.jsonl", {"text": f"{CLEAR} at Initech", "priority": "P1"})
    await command("learn", file, env=bot.env)
    async with asyncio.timeout(60):
        while "Initech" not in str(model.asked("decide")):  # The bot looks for lessons every few seconds.
            channel = slack.add_channel(f"bugs-{len(model.requests)}", members=[team.ada])
            await team.report(where=channel, saying="P2")
            await asyncio.sleep(0.5)
    assert '"priority":"P1"' in model.asked("decide")[-1]["messages"][-1]["content"]
