"""How often the built-in model is right, measured through the pipeline that the bot uses.

    python -m tests.bench.accuracy [--data FOLDER] [MEASURE ...]

The fresh messages are in this folder. The other measures need the public data sets in FOLDER.
"""

import argparse
import asyncio
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from agent.triage.gate import clean
from agent.triage.local import LocalModel, ReportIndex
from agent.triage.pipeline import Pipeline, everything
from schemas.policy import Policy
from schemas.settings import Settings
from schemas.triage import Labels, Lesson

HERE = Path(__file__).parent
TYPES = ("bug", "feature", "question")


def rows_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def new_model():
    return LocalModel.load(Settings())


async def triage(rows, model=None, field="text"):
    pipeline, results = Pipeline(model or new_model(), Policy(), None), []
    for row in rows:
        cleaned = clean(row[field])
        results.append(await pipeline.triage("", cleaned, await pipeline.read(cleaned.text)))
    return list(zip(rows, results, strict=True))


def show(name, hits):
    hits = list(hits)
    print(f"  {name:<52} {mean(hits):6.1%}  ({sum(hits)} of {len(hits)})")


def macro_f1(pairs):
    def f1(label):
        mentions = sum((wanted == label) + (given == label) for wanted, given in pairs)
        return 2 * pairs.count((label, label)) / mentions

    return mean(map(f1, TYPES))


def type_of(result):
    return result.report and (result.report.problem_type if result.report.problem_type in TYPES else "bug")


async def fresh(_data, file="fresh.jsonl"):
    done = await triage(rows_of(HERE / file))
    show("outages urgent", (got.urgent for row, got in done if row["kind"] == "urgent"))
    show("the rest urgent", (got.urgent for row, got in done if row["kind"] != "urgent"))
    show("chatter ignored", (got.outcome == "ignored" for row, got in done if row["kind"] == "chatter"))
    reports = [(row, got) for row, got in done if row["kind"] != "chatter"]
    show("reports ignored", (got.outcome == "ignored" for _, got in reports))
    show("right on actionable", ((got.outcome == "classified") == row["actionable"] for row, got in reports))
    read = [(row, got.report) for row, got in reports if got.report]
    show("right on type, past the gate", (report.problem_type == row["problem_type"] for row, report in read))
    systems = [
        ((row["affected_system"] or "unknown").lower(), got.affected_system.lower()) for row, got in read
    ]
    show("system overlaps the label", (wanted in given or given in wanted for wanted, given in systems))


async def fresh_dev(data):
    await fresh(data, "fresh_dev.jsonl")


async def issue_type(data, model=None):
    done, projects = await triage(rows_of(data / "type_test.jsonl"), model), defaultdict(list)
    for row, result in done:
        projects[row["project"]].append((row["problem_type"], type_of(result)))
    scores = {project: round(macro_f1(pairs), 3) for project, pairs in projects.items()}
    print(f"  macro-F1 {mean(scores.values()):.3f}  {scores}")
    show("ignored", (got.outcome == "ignored" for _, got in done))
    show("urgent", (got.urgent for _, got in done))
    show("asked for more", (got.outcome == "needs_info" for _, got in done))
    for name, doubted in (("sure", False), ("unsure", True)):
        chosen = [(row, got) for row, got in done if got.report and ("problem_type" in got.unsure) == doubted]
        show(f"right when {name}", (type_of(got) == row["problem_type"] for row, got in chosen))


async def issue_type_learnt(data):
    model, rows = new_model(), rows_of(data / "type_train.jsonl")
    model.teach([Lesson(id=row["id"], text=clean(row["text"]).text, labels=Labels(**row)) for row in rows])
    await issue_type(data, model)


async def duplicates(data):
    model, groups, ranks, alarms, caught = new_model(), {}, [], [], []
    index, rows = ReportIndex(model), rows_of(data / "duplicates_hadoop.jsonl")
    for row in rows:
        reading = model.read(clean(row["text"]).text)
        matches = index.match(reading, everything)
        group = groups[row["id"]] = groups.get(row["duplicate_of"], row["duplicate_of"] or row["id"])
        if row["duplicate_of"]:
            ranks.append(next((n for n, match in enumerate(matches, 1) if groups[match.id] == group), 6))
            caught.append(any(match.duplicate and groups[match.id] == group for match in matches))
        elif row["resolution"] != "Duplicate":
            alarms.append(any(match.duplicate for match in matches))
        index.add(row["id"], reading.fingerprint, "")
    show("recall at 1", (rank <= 1 for rank in ranks))
    show("recall at 5", (rank <= 5 for rank in ranks))
    show("duplicates marked as one", caught)
    show("false alarms", alarms)


async def screen(data):
    incidents = await triage(rows_of(data / "incidents_github.jsonl"))
    for impacts in (("major", "critical"), ("minor",), ("none",)):
        show(
            f"incidents urgent: {', '.join(impacts)}",
            (got.urgent for row, got in incidents if row["impact"] in impacts),
        )
    chats = [row for row in rows_of(data / "chat_gitter.jsonl") if row["is_bug_report"]]
    sets = {
        "Hadoop reports": rows_of(data / "duplicates_hadoop.jsonl"),
        "chats that lead to a bug report": chats,
        "Chinese app reports": [
            row for row in rows_of(data / "chinese_apps.jsonl") if row["kind"] != "other"
        ],
    }
    for name, rows in sets.items():
        done = await triage(rows)
        show(f"{name} ignored", (got.outcome == "ignored" for _, got in done))
        show(f"{name} urgent", (got.urgent for _, got in done))


async def judge(data):
    done = await triage(rows_of(data / "needs_info_vscode.jsonl"))
    for label, name in ((True, "actionable issues passed"), (False, "info-needed issues passed")):
        show(name, (got.outcome == "classified" for row, got in done if row["actionable"] == label))


async def translation(data):
    rows = rows_of(data / "chinese_vscode.jsonl")
    both = zip(await triage(rows), await triage(rows, field="english"), strict=True)
    pairs = [(chinese, english) for (_, chinese), (_, english) in both]
    show("same outcome", (one.outcome == other.outcome for one, other in pairs))
    show(
        "same on actionable",
        ((one.outcome == "classified") == (other.outcome == "classified") for one, other in pairs),
    )
    show("same urgency", (one.urgent == other.urgent for one, other in pairs))
    show("same type", (type_of(one) == type_of(other) for one, other in pairs if one.report and other.report))
    show("Chinese ignored", (one.outcome == "ignored" for one, _ in pairs))


MEASURES = {
    measure.__name__: measure
    for measure in (fresh, fresh_dev, issue_type, issue_type_learnt, duplicates, screen, judge, translation)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    given = parser.parse_args()
    for name in given.measures or (MEASURES if given.data else ["fresh"]):
        if name not in MEASURES or not (given.data or name.startswith("fresh")):
            parser.error(f"{name} needs --data" if name in MEASURES else f"there is no measure {name}")
        print(name, flush=True)
        asyncio.run(MEASURES[name](given.data))


if __name__ == "__main__":
    main()
