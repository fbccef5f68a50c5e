import pytest

from agent.triage.gate import clean
from agent.triage.local import LocalModel
from agent.triage.pipeline import Pipeline
from schemas.policy import Policy
from schemas.settings import Settings


@pytest.fixture
def local():
    model = LocalModel.load(Settings())
    assert model.embedding_size, "the embedding model could not be had"
    return model


@pytest.fixture
def words_only():
    return LocalModel.load(Settings(embedding_model="none"))


@pytest.fixture(params=["local", "words_only"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def triage(local):
    async def run(text, policy=None, model=local, **options):
        pipeline, cleaned = Pipeline(model, policy or Policy(), None), clean(text)
        return await pipeline.triage("1", cleaned, model.read(cleaned.text), **options)

    return run
