import json

import pytest

from agent.evaluation.rounds import SHIPPED_EXAMPLES
from agent.store.lessons import Lessons
from schemas.triage import Lesson
from tests.support.model_server import Failure
from tests.support.report_files import write_jsonl
from tests.support.team import CLEAR, OTHER, OUTAGE, THIRD

TYPO = "The footer of the pricing page has a typo in the word annual"
QUESTION = "How do I rotate the TLS certificate on the staging load balancer?"


@pytest.fixture
def labelled(tmp_path):
    """The scripted model calls everything a P2 bug."""
    return write_jsonl(
        tmp_path / "labelled.jsonl",
        {"id": "a", "text": OUTAGE, "problem_type": "bug", "priority": "P0", "team": "web"},
        {"id": "b", "text": TYPO, "problem_type": "bug", "priority": "P0", "team": "web"},
        {"id": "c", "text": QUESTION, "problem_type": "question", "priority": "P2", "team": "ops"},
        {"id": "d", "text": "thanks so much, all!", "problem_type": "bug", "team": "ops"},
    )


async def figures(command, *arguments, **how):
    return json.loads((await command("eval", *arguments, "--json", **how)).stdout)


async def test_the_figures_are_those_that_the_answers_give(command, model, labelled):
    model.script("extract", {"problem_type": "performance"})
    scores = await figures(command, labelled, "--by", "Team", env=model.env())
    kind = scores["fields"]["problem_type"]
    assert kind["confusion"] == {"bug": {"bug": 2, "no answer": 1}, "question": {"bug": 1}}
    assert (kind["accuracy"]["value"], kind["macro_f1"]["value"]) == (0.5, 0.3333)
    assert scores["urgent"]["missed"] == ["b"]
    assert (scores["stops"]["input"], scores["stops"]["output"]) == ({"ignored": 1}, {"classified": 3})
    assert scores["tokens"] == {"extract": 156, "judge": 156, "decide": 156, "total": 468}
    assert scores["latency_ms"]["report"]["median"] > 0
    assert scores["by"]["mean_macro_f1"]["problem_type"] == 0.5


async def test_the_figures_are_readable_by_default(command, model, labelled):
    done = await command("eval", labelled, "--by", "team", env=model.env())
    assert done.exit_code == 0
    for shown in (
        "4 reports, triaged by scripted",
        "50.0% (15.0 to 85.0)",
        "Missed urgent: b",
        "no answer",
        "web",
    ):
        assert shown in done.stdout


async def test_either_engine_can_be_chosen(command, model, labelled):
    assert (await figures(command, labelled, "--engine", "built-in", env=model.env()))["engine"] == "built-in"
    assert model.requests == []
    assert "No chat model is set" in (await command("eval", labelled, "--engine", "chat")).stderr


async def test_the_built_in_model_never_stands_in_for_the_one_being_measured(command, model, labelled):
    down = Failure(503, headers={"Retry-After": "0"})
    model.always["extract"] = lambda request: down if "footer" in str(request) else {}
    done = await command("eval", labelled, "--json", env=model.env())
    assert (done.exit_code, json.loads(done.stdout)["stops"]["extract"]) == (1, {"failed": 1})


@pytest.mark.parametrize("more", [(), ("--learn-from", "dup.csv")])
async def test_duplicates_are_scored_by_group_and_unlinked_ones_are_no_false_alarms(command, tmp_path, more):
    rows = [(CLEAR, "", ""), (OTHER, "", ""), (CLEAR, "1.0", ""), (CLEAR, "1", ""), (OTHER, "", "Duplicate")]
    rows += [(THIRD, "", ""), (THIRD, "", "")]
    lines = [f"{n};{';'.join(row)};bug" for n, row in enumerate(rows, 1)]
    (tmp_path / "dup.csv").write_text("\n".join(["id;text;duplicate_of;resolution;problem_type", *lines]))
    found = (await figures(command, "dup.csv", *more))["duplicates"]
    counts = {name: (share["count"], share["of"]) for name, share in found.items()}
    assert counts == {"recall_at_1": (2, 2), "recall_at_5": (2, 2), "marked": (2, 2), "false_alarms": (1, 4)}


async def test_a_file_is_never_tested_on_what_it_taught(command, tmp_path):
    """No model could guess these names: one that is right has seen the answer."""
    rows = [
        {"text": text, "affected_system": f"zork{n}"} for n, text in enumerate((CLEAR, OTHER, THIRD, TYPO))
    ]
    file = write_jsonl(tmp_path / "same.jsonl", *rows)
    scores = await figures(command, file, "--learn-from", file)
    assert scores["fields"]["affected_system"]["accuracy"]["count"] == 0
    reworded = write_jsonl(tmp_path / "near.jsonl", *(row | {"text": row["text"] + " again"} for row in rows))
    scores = await figures(command, reworded, "--learn-from", file)
    assert scores["fields"]["affected_system"]["accuracy"]["count"] > 0


async def test_the_shipped_examples_are_not_scored(command, tmp_path):
    examples = next(SHIPPED_EXAMPLES.glob("*.jsonl")).read_text("utf-8").splitlines()[:5]
    scores = await figures(command, write_jsonl(tmp_path / "known.jsonl", *examples))
    assert scores["fields"] == {}
    assert "own examples were not scored: 5" in scores["notes"][0]


async def test_corrections_are_replayed_in_the_order_in_which_they_were_made(command, database, storage_env):
    assert "no corrections yet" in (await command("eval", "--corrections", env=storage_env)).stderr
    labels = {"affected_system": "zork"}
    await Lessons(database).add(
        [
            Lesson(id=f"report:{n}", text=text, labels=labels, scope="C1", correction=True)
            for n, text in enumerate((THIRD, f"{THIRD} again"))
        ]
    )
    accuracy = (await figures(command, "--corrections", env=storage_env))["fields"]["affected_system"][
        "accuracy"
    ]
    assert (accuracy["count"], accuracy["of"]) == (1, 2)


@pytest.mark.shared_data
async def test_real_files_are_accepted_as_they_are(command, shared_data, tmp_path):
    files = sorted(shared_data.glob("*.jsonl"))
    assert files
    for file in files:
        (tmp_path / "head").write_bytes(b"\n".join(file.read_bytes().split(b"\n")[:15]))
        done = await command("eval", "head")
        assert (done.exit_code, done.stderr) == (0, "")
        assert done.stdout.startswith("15 reports")


async def test_rows_that_share_an_id_are_not_taken_for_duplicates(command, tmp_path):
    (tmp_path / "joined.csv").write_text(
        "id,text,duplicate_of\n"
        "1,Invoice export returns a 500 on the billing page,\n"
        "1,Avatar upload hangs for HEIC files in Safari,\n"
        "2,Search shows deleted projects since Monday,\n"
    )
    found = json.loads((await command("eval", "joined.csv", "--json")).stdout)["duplicates"]
    assert (found["recall_at_1"], found["false_alarms"]["of"]) == (None, 1)
