import pytest

from agent.model_errors import ModelError, ModelSetupError, RequestRefused
from tests.support.chat_models import connected, fill
from tests.support.model_server import Failure, ModelServer


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ({"OPENAI_API_KEY": "wrong-key"}, "refused the key: set OPENAI_API_KEY"),
        ({"OPENAI_API_KEY": "wrong-key…"}, "OPENAI_API_KEY holds a space or a stray character"),
        ({"GATEPOST_MODEL": "gpt-0"}, "no model named 'gpt-0': set GATEPOST_MODEL"),
        ({"OPENAI_BASE_URL": "127.0.0.1/v1"}, "OPENAI_BASE_URL must look like"),
        ({"OPENAI_BASE_URL": "http://127.0.0.1:port/v1"}, "OPENAI_BASE_URL must look like"),
    ],
)
async def test_a_wrong_setting_gives_its_remedy_in_one_line_without_the_key(model, setting, remedy):
    with pytest.raises(ModelSetupError, match=remedy) as raised:
        async with connected(model.env() | setting) as chat:
            await fill(chat)
    assert "\n" not in str(raised.value)
    assert "wrong-key" not in str(raised.value)


async def test_an_address_without_its_version_says_so(model):
    async with connected(model.env() | {"OPENAI_BASE_URL": model.url.removesuffix("/v1")}) as chat:
        with pytest.raises(ModelSetupError, match="usually ends in /v1"):
            await fill(chat)


@pytest.mark.parametrize("ending", ["/", "/chat/completions"])
async def test_the_address_and_key_may_be_pasted_with_what_comes_after_them(model, ending):
    pasted = {"OPENAI_BASE_URL": model.url + ending, "OPENAI_API_KEY": "test-key\n"}
    async with connected(model.env() | pasted) as chat:
        assert (await fill(chat)).text == "Hello."


@pytest.mark.parametrize(
    ("failure", "kind", "remedy"),
    [
        (Failure(402, "Insufficient Balance"), ModelSetupError, "top it up"),
        (Failure(429, "insufficient_quota"), ModelSetupError, "top it up"),
        (Failure(400, "Model Not Exist"), ModelSetupError, "set GATEPOST_MODEL"),
        (Failure(404, 'model "x" not found, try pulling it first'), ModelSetupError, "set GATEPOST_MODEL"),
        (Failure(400, "API key not valid"), ModelSetupError, "set OPENAI_API_KEY"),
        (Failure(400, "requires --enable-auto-tool-choice"), ModelSetupError, "Start vLLM with"),
        (Failure(400, "exceeds the available context size"), RequestRefused, "too long"),
        (Failure(400, "No, because of: the report's words"), RequestRefused, "gatepost doctor"),
    ],
)
async def test_what_waiting_cannot_mend_is_not_tried_again(model, failure, kind, remedy):
    model.script("chat", failure)
    async with connected(model.env()) as chat:
        with pytest.raises(kind, match=remedy) as raised:
            await fill(chat)
        assert (chat.setup_error is raised.value) == (kind is ModelSetupError)
        await fill(chat)
        assert chat.setup_error is None
    assert len(model.requests) == 2
    assert failure.message not in str(raised.value)


async def test_a_server_that_has_stopped_is_named():
    async with ModelServer() as server:
        env = server.env()
    async with connected(env) as chat:
        with pytest.raises(ModelError, match=r"Cannot reach 127\.0\.0\.1:\d+: check OPENAI_BASE_URL"):
            await fill(chat)
