import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from dotenv import dotenv_values

from bot.admin.interview import POLICY_TEMPLATE
from bot.config import load_policy
from bot.slack.manifest import manifest
from schemas.policy import Policy
from tests.support.bots import free_port
from tests.support.commands import gatepost


@pytest.fixture
def init(slack, tmp_path):
    async def run(*typed, options=(), env=None):
        env = {"GATEPOST_SLACK_API_URL": f"{slack.url}/api/"} | (env or {})
        return await gatepost("init", *options, typed=typed, cwd=tmp_path, env=env)

    return run


@pytest.fixture
def tokens(slack):
    return {"SLACK_BOT_TOKEN": slack.api.bot_token, "SLACK_APP_TOKEN": slack.api.app_token}


def linked_manifest(output):
    link = urlsplit(re.search(r"https://api\.slack\.com/apps\S+", output)[0])
    return json.loads(parse_qs(link.query)["manifest_json"][0])


async def test_checked_answers_become_a_private_env_file(init, tokens, model, tmp_path):
    done = await init(*tokens.values(), model.url, "test-key", model.model)

    assert done.returncode == 0
    assert linked_manifest(done.stdout) == manifest()
    assert dotenv_values(tmp_path / ".env") == tokens | model.env()
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert load_policy(tmp_path / "gatepost.toml") == Policy()
    assert len(model.requests) == 1
    assert not any(secret in done.stdout for secret in [*tokens.values(), "test-key"])


async def test_a_public_url_sets_up_http(init, slack, tokens, tmp_path):
    (tmp_path / ".env").write_text(f"SLACK_APP_TOKEN={slack.api.app_token}\n")
    url, secret = "https://bot.example.com", "0123456789abcdef" * 2

    done = await init(slack.api.bot_token, "too short", secret, "none", options=["--public-url", url])

    assert linked_manifest(done.stdout) == manifest(url)
    assert dotenv_values(tmp_path / ".env") == {
        "SLACK_BOT_TOKEN": slack.api.bot_token,
        "SLACK_SIGNING_SECRET": secret,
        "GATEPOST_PUBLIC_URL": url,
    }
    assert json.loads((await init(options=["--manifest"])).stdout) == manifest(url)


async def test_a_wrong_answer_is_explained_and_asked_for_again(init, slack, tokens, model, tmp_path):
    wrong_tokens = ["sk-meant-for-the-model", "xoxb-revoked"]
    wrong_key = [model.url, "wrong-key", model.model]

    done = await init(*wrong_tokens, *tokens.values(), *wrong_key, model.url, "test-key", model.model)

    assert "should start with xoxb-" in done.stdout
    assert "refused by Slack (invalid_auth)" in done.stdout
    assert "refused the key" in done.stdout
    assert dotenv_values(tmp_path / ".env") == tokens | model.env()
    assert [call.error for call in slack.calls_to("auth.test")] == ["invalid_auth", None]
    slack.calls.clear()


async def test_nothing_that_was_there_is_lost(init, tokens, model, tmp_path):
    before = "# mine\nOTHER='a b'\nexport SLACK_BOT_TOKEN=xoxb-old\nGATEPOST_SECRET_KEY=0123456789abcdef"
    (tmp_path / ".env").write_text(before)
    (tmp_path / "gatepost.toml").write_text("[channels.mine]\n")

    await init(*tokens.values(), model.url, "test-key", model.model)
    written = (tmp_path / ".env").read_text()
    again = await init("", "", "", "", "")

    assert written.startswith(before.replace("export", "# export") + "\n")
    assert dotenv_values(tmp_path / ".env").items() >= tokens.items()
    assert (again.returncode, (tmp_path / ".env").read_text()) == (0, written)
    assert (tmp_path / "gatepost.toml").read_text() == "[channels.mine]\n"


async def test_answers_that_end_early_are_kept(init, slack, tmp_path):
    done = await init(slack.api.bot_token)

    assert done.returncode == 1
    assert "ended early" in done.stderr
    assert dotenv_values(tmp_path / ".env") == {"SLACK_BOT_TOKEN": slack.api.bot_token}


async def test_a_model_that_is_not_up_yet_can_be_kept(init, tokens, tmp_path):
    url = f"http://127.0.0.1:{free_port()}/v1"

    done = await init(*tokens.values(), url, "", "it's #1", "yes")

    assert "Cannot reach" in done.stdout
    assert dotenv_values(tmp_path / ".env") == tokens | {"OPENAI_BASE_URL": url, "GATEPOST_MODEL": "it's #1"}


async def test_one_servers_key_is_not_tried_on_another(init, tokens, model):
    elsewhere = {"OPENAI_BASE_URL": f"http://127.0.0.1:{free_port()}/v1", "OPENAI_API_KEY": "test-key"}

    done = await init(*tokens.values(), model.url, "", model.model, "none", env=elsewhere)

    assert model.requests == []
    assert "OPENAI_API_KEY in your environment comes before .env" in done.stdout


def test_every_example_in_the_commented_policy_is_valid(tmp_path):
    examples = POLICY_TEMPLATE.read_text().partition("\n\n")[2]
    (tmp_path / "gatepost.toml").write_text(re.sub(r"(?m)^# ", "", examples))
    assert load_policy(tmp_path / "gatepost.toml").model_fields_set == set(Policy.model_fields)
