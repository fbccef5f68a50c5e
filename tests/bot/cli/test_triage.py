import asyncio
import os
import pty
from contextlib import suppress

import pytest

from tests.support.commands import gatepost, start
from tests.support.report_files import json_lines, write_jsonl
from tests.support.team import CLEAR, NOT_ENOUGH, OTHER, THIRD

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e"


@pytest.fixture
def reports(tmp_path):
    rows = [{"id": "a", "text": CLEAR}, "{oops", {"id": "b", "text": "thanks!"}, {"id": "c", "text": CLEAR}]
    return write_jsonl(tmp_path / "reports.jsonl", *rows)


async def test_one_report_is_shown_with_its_verdict_and_stages(command, model):
    done = await command("triage", f"{CLEAR}, password=Kq7x91Zt", env=model.env())
    assert done.exit_code == 0
    for shown in ("P2 task", "Check the export job's logs", "invoices", "✓ output", "156 tokens", "rotate"):
        assert shown in done.stdout
    assert "Kq7x91Zt" not in done.output


async def test_a_vague_report_is_shown_with_what_to_ask(command, model):
    model.always["judge"] = NOT_ENOUGH
    done = await command("triage", CLEAR, env=model.env())
    for shown in ("needs info", "It names no place.", "Which service, page or feature is it?", "✗ judge"):
        assert shown in done.stdout


async def test_standard_input_is_one_report_and_the_built_in_model_needs_no_key(command):
    done = await command("triage", "-", "--json", typed=f"{CLEAR}\n支付".encode("utf-16"))
    (result,) = json_lines(done.stdout)
    assert (result["engine"], result["outcome"]) == ("built-in", "classified")
    assert result["report"]["description"].startswith("Invoice export")
    fixed = "id outcome stage reason urgent engine report verdict decision similar trace"
    assert list(result)[:11] == fixed.split()


async def test_a_bad_row_is_reported_by_number_and_the_rest_go_on(command, model, reports):
    done = await command("triage", "--file", reports, "--json", env=model.env())
    results = json_lines(done.stdout)
    assert [(r["id"], r["outcome"]) for r in results] == [
        ("a", "classified"),
        ("b", "ignored"),
        ("c", "classified"),
    ]
    assert results[2]["similar"] == [{"id": "a", "score": 1, "duplicate": True}]
    assert done.stderr.startswith("Row 2 is skipped: it is not valid JSON")
    assert done.exit_code == 1


async def test_a_file_is_listed_and_summed_up(command, model, reports):
    done = await command("triage", "--file", reports, env=model.env())
    assert "duplicate of a" in done.stdout
    assert "2 classified, 1 ignored." in done.stderr


@pytest.mark.parametrize(("name", "value"), [("OPENAI_API_KEY", "wrong"), ("GATEPOST_MODEL", "wrong")])
@pytest.mark.parametrize("subcommand", [("triage", "--file"), ("eval",)])
async def test_a_wrong_key_or_model_is_one_line_however_long_the_file(
    command, model, tmp_path, name, value, subcommand
):
    file = write_jsonl(tmp_path / "many.jsonl", *[{"text": CLEAR}] * 200)
    done = await command(*subcommand, file, env=model.env() | {name: value})
    (line,) = done.stderr.splitlines()
    assert f"set {name}" in line
    assert (done.exit_code, done.stdout) == (1, "")


async def test_an_outage_is_told_once_and_the_built_in_model_answers(command, model, tmp_path):
    model.down = True
    file = write_jsonl(tmp_path / "some.jsonl", *({"text": text} for text in (CLEAR, OTHER, THIRD)))
    done = await command("triage", "--file", file, "--json", env=model.env())
    assert [(r["engine"], r["provisional"]) for r in json_lines(done.stdout)] == [("built-in", True)] * 3
    assert (done.exit_code, done.stderr.count("HTTP 503")) == (0, 1)


async def test_history_changes_the_answer(command, tmp_path):
    (history := tmp_path / "history.csv").write_text(f"Text;Problem type\n{THIRD};Question\n")
    answers = [await command("triage", THIRD, "--json", *more) for more in ((), ("--learn-from", history))]
    before, after = (json_lines(done.stdout)[0]["report"]["problem_type"] for done in answers)
    assert before != after == "question"


@pytest.mark.parametrize(
    "how", [("--file", "odd.jsonl"), ("--file", "odd.jsonl", "--json"), (f"{CLEAR} {ESCAPES}",)]
)
async def test_no_text_can_drive_the_terminal_or_its_markup(command, model, tmp_path, how):
    write_jsonl(tmp_path / "odd.jsonl", {"id": ESCAPES, "text": f"{CLEAR} {ESCAPES}"})
    model.always["decide"] = {"suggested_action": f"[/oops][red]:fire: {ESCAPES}"}
    done = await command("triage", *how, env=model.env())
    assert "[/oops][red]:fire:" in done.stdout
    assert not set(done.output) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((), 2, "give one report"),
        (("text", "--file", "empty"), 2, "give one report"),
        (("--file", "absent"), 1, "Cannot read absent: No such file"),
        (("--file", "empty"), 1, "holds no reports"),
        (("text", "--learn-from", "reports.jsonl"), 1, "no labels to learn from"),
    ],
)
async def test_a_mistake_is_named(command, tmp_path, reports, arguments, status, message):
    (tmp_path / "empty").touch()
    done = await command("triage", *arguments)
    assert (done.exit_code, done.stdout) == (status, "")
    assert message in done.stderr


async def test_a_piped_file_gives_only_json_and_loads_nothing_unused(tmp_path):
    env = {"GATEPOST_EMBEDDING_MODEL": "none", "GATEPOST_LOG_LEVEL": "debug", "PYTHONPROFILEIMPORTTIME": "1"}
    done = await gatepost(
        "triage", "--file", "-", "--json", typed=["id,text", "7,支付全挂了"], cwd=tmp_path, env=env
    )
    assert [(result["id"], result["urgent"]) for result in json_lines(done.stdout)] == [("7", True)]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "langgraph" in imported
    assert not imported & {"openai", "sqlalchemy", "dbos", "slack_bolt", "aiohttp"}
    assert not (tmp_path / "gatepost-data").exists()


async def test_a_terminal_gets_a_progress_bar_and_the_pipe_gets_none(tmp_path, reports):
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "PYTHONIOENCODING": "ascii"}
    process = await start("triage", "--file", reports, cwd=tmp_path, env=env, stderr=theirs)
    os.close(theirs)

    def watch():
        seen = b""
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # noqa: PTH123
            while chunk := terminal.read(4096):
                seen += chunk
        return seen

    seen, (out, _) = await asyncio.gather(asyncio.to_thread(watch), process.communicate())
    assert b"4/4" in seen
    assert b"duplicate of a" in out
    assert b"\x1b" not in out


async def test_a_list_that_is_piped_is_not_cut_to_a_screens_width(command, reports):
    assert len(CLEAR) > 50
    assert CLEAR in (await command("triage", "--file", reports)).stdout


async def test_a_files_name_is_not_taken_for_a_report(command, reports):
    done = await command("triage", reports)
    assert (done.exit_code, "--file" in done.stderr) == (2, True)


async def test_standard_input_is_not_read_twice(command):
    done = await command("triage", "--file", "-", "--learn-from", "-")
    assert (done.exit_code, "cannot hold both" in done.stderr) == (2, True)


async def test_a_policy_that_is_named_and_not_there_stops_triage(command):
    done = await command("triage", CLEAR, env={"GATEPOST_POLICY_FILE": "typo.toml"})
    assert (done.exit_code, "There is no typo.toml" in done.stderr) == (1, True)
