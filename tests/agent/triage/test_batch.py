import asyncio
from contextlib import aclosing

from agent.files.rows import BadRow, Row
from agent.triage import batch
from agent.triage.batch import triage_rows
from tests.support.chat_models import connected, pipeline_with
from tests.support.team import CLEAR, OTHER


def rows_of(*texts):
    return [Row(number, f"r{number}", text) for number, text in enumerate(texts)]


async def test_results_keep_the_order_of_the_rows_though_the_first_is_slowest(model):
    others_decided = asyncio.Event()

    async def decide(request):
        if OTHER in str(request):
            await others_decided.wait()
        elif len(model.asked("decide")) >= 20:
            others_decided.set()
        return {}

    model.always["decide"] = decide
    rows = [*rows_of(OTHER, *[CLEAR] * 20), BadRow(21, "it is bad")]
    async with connected(model.env()) as chat, asyncio.timeout(60):
        *results, bad = [done async for done in triage_rows(pipeline_with(chat), rows)]
    assert [done.result.id for done in results] == [row.id for row in rows[:-1]]
    assert bad == rows[-1]


async def test_similar_holds_up_to_five_earlier_rows_best_first():
    rows = rows_of(OTHER, *[CLEAR] * 8, "thanks!", "thanks!")
    results = [done.result async for done in triage_rows(pipeline_with(None), rows)]
    for place, result in enumerate(results):
        assert all(int(similar.id[1:]) < place for similar in result.similar)
        scores = [similar.score for similar in result.similar]
        assert scores == sorted(scores, reverse=True)
    assert (results[2].similar[0].id, results[2].similar[0].duplicate) == ("r1", True)
    assert len(results[8].similar) == 5
    assert not any(similar.duplicate for place in (1, 10) for similar in results[place].similar)


async def test_a_stuck_row_stops_the_reading_of_an_endless_file(model, monkeypatch):
    monkeypatch.setattr(batch, "_MOST_WAITING", 10)
    read = 0

    def endless():
        nonlocal read
        while True:
            read += 1
            yield Row(read, str(read), CLEAR if read == 1 else "hi")

    model.delay = 0.2
    async with (
        connected(model.env()) as chat,
        aclosing(triage_rows(pipeline_with(chat), endless())) as results,
    ):
        assert (await anext(results)).result.id == "1"
    assert read <= 10
