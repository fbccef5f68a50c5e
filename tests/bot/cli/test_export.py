import csv
import io
import json

import pytest

from agent.files.rows import read_rows
from agent.store.reports import Reports
from schemas.record import Part, Record
from tests.support.report_files import json_lines
from tests.support.team import CLEAR, Team

FORMULA = '=HYPERLINK("http://example.com";"x"), 支付页面打不开\nsecond line'


async def store(database, texts, **fields):
    def add(ledger):
        for text in texts:
            place = {"channel": "C1", "ts": "1.0", "thread": "1.0", "reporter": "U1", "created_at": 86400}
            ledger.add(Record(**place, parts=[Part(ts="1.0", text=text)], **fields), b"")

    await Reports(database).change(add)


async def test_the_reports_of_a_running_bot_come_out_with_their_labels(command, slack, bot):
    team = Team(slack)
    await bot.start()
    await team.report(saying="P2")
    (row,) = csv.DictReader(io.StringIO((await command("export", env=bot.env)).stdout))
    wanted = {
        "id": "1",
        "text": CLEAR,
        "priority": "P2",
        "actionable": "true",
        "status": "open",
        "assignee": "",
    }
    assert {name: row[name] for name in wanted} == wanted


async def test_a_spreadsheet_gets_text_and_never_a_formula(command, database, storage_env, tmp_path):
    await store(database, [FORMULA], corrections={"affected_system": "@cmd"})
    await command("export", "out.csv", env=storage_env)
    content = (tmp_path / "out.csv").read_bytes()
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (row["text"], row["affected_system"]) == (f"'{FORMULA}", "'@cmd")
    assert row["created_at"] == "1970-01-02T00:00:00Z"
    assert content.startswith(b"\xef\xbb\xbf")
    assert (tmp_path / "out.csv").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
async def test_an_export_can_be_learnt_from_and_measured(command, database, storage_env, tmp_path, name):
    await store(database, [FORMULA, CLEAR], corrections={"priority": "P1", "actionable": True})
    await command("export", name, env=storage_env)
    assert [row.text for row in read_rows(tmp_path / name)] == [FORMULA, CLEAR]
    done = await command("eval", name, "--learn-from", name, "--json")
    assert (done.exit_code, done.stderr) == (0, "")
    assert json.loads(done.stdout)["fields"]["priority"]["accuracy"]["of"] == 2


async def test_every_page_is_written_once_and_corrected_reports_can_be_picked(command, database, storage_env):
    await store(database, map(str, range(600)))
    await store(database, ["600"], corrections={"priority": "P1"})
    everything = json_lines((await command("export", "--format", "jsonl", env=storage_env)).stdout)
    assert [row["text"] for row in everything] == [*map(str, range(601))]
    picked = json_lines((await command("export", "--format", "jsonl", "--corrected", env=storage_env)).stdout)
    assert [(row["text"], row["corrected"]) for row in picked] == [("600", ["priority"])]


async def test_the_wrong_folder_is_named_and_no_store_is_made_there(command, tmp_path):
    done = await command("export")
    assert done.exit_code == 1
    assert "GATEPOST_DATA_DIR" in done.stderr
    assert list(tmp_path.iterdir()) == []


async def test_a_file_that_cannot_be_written_is_named(command, database, storage_env):
    done = await command("export", "absent/out.csv", env=storage_env)
    assert (done.exit_code, done.stderr) == (
        1,
        "gatepost: Cannot write absent/out.csv: No such file or directory.\n",
    )


async def test_an_export_replaces_only_an_export(command, database, storage_env, tmp_path):
    for name, replaced in (("secret.key", False), ("backup.zip", False), ("old.CSV", True)):
        (tmp_path / name).write_text("precious")
        done = await command("export", name, env=storage_env)
        assert (done.exit_code == 0, (tmp_path / name).read_text() != "precious") == (replaced, replaced)


async def test_csv_is_not_written_under_a_workbooks_name(command, database, storage_env, tmp_path):
    assert "Name it out.csv" in (await command("export", "out.xlsx", env=storage_env)).stderr
    assert not (tmp_path / "out.xlsx").exists()
