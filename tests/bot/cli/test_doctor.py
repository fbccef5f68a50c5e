import pytest

from agent.store.opening import open_database
from bot.admin.doctor import examine
from bot.sandbox.slack import LocalSlack
from bot.slack.manifest import SCOPES
from tests.support.bots import settings_from
from tests.support.commands import gatepost
from tests.support.model_server import calls
from tests.support.trackers import GitHubServer


@pytest.fixture
def env(slack, model, storage_env):
    storage_env |= {"GATEPOST_SECRET_KEY": "a key of some length"}
    open_database(settings_from(storage_env)).close()
    slack.add_channel("bugs")
    model.always["chat"] = lambda request: calls(("check_inbox", {})) if "tools" in request else "OK"
    return slack.env() | model.env() | storage_env


@pytest.fixture
def faults(env, tmp_path, monkeypatch):
    """The failures, by subject, under these changes to a sound set-up."""
    monkeypatch.chdir(tmp_path)

    async def found(policy="", **changes):
        (tmp_path / "gatepost.toml").write_text(policy)
        for name, value in (env | changes).items():
            monkeypatch.setenv(name, value)
        failures = {}
        async for finding in examine():
            if finding.state == "fail":
                failures[finding.subject] = failures.get(finding.subject, "") + finding.text
        return failures

    return found


async def test_a_sound_set_up_passes_and_nothing_is_posted(env, slack, tmp_path):
    done = await gatepost("doctor", cwd=tmp_path, env=env)

    assert done.returncode == 0, done.stdout
    passed = {line[6:23].strip() for line in done.stdout.splitlines() if line.startswith("ok")}
    assert passed >= {"Scopes", "Channels", "Events", "Structured output", "Tool calls", "Database", "Key"}
    assert not any(call.method.startswith("chat.") for call in slack.calls)


async def test_with_nothing_set_it_fails_and_says_where_the_tokens_are(tmp_path):
    done = await gatepost("doctor", cwd=tmp_path)

    assert done.returncode == 1
    assert "SLACK_BOT_TOKEN is not set. Copy it from" in done.stdout
    assert "SLACK_APP_TOKEN is not set. Copy it from" in done.stdout
    assert not (tmp_path / "gatepost-data").exists()


async def test_one_fault_does_not_hide_the_next(faults, slack):
    found = await faults("[timer]", SLACK_BOT_TOKEN="xoxb-no", SLACK_APP_TOKEN="xapp-no", GATEPOST_MODEL="no")

    assert found.keys() == {"Policy", "Slack", "Events", "Chat model"}
    assert "set GATEPOST_MODEL" in found["Chat model"]
    slack.calls.clear()


async def test_a_missing_scope_is_named(faults):
    async with LocalSlack(scopes=SCOPES.keys() - {"reactions:write"}) as slack:
        found = await faults(**slack.env())
    assert found.keys() == {"Scopes"}
    assert found["Scopes"].startswith("Missing reactions:write (to show a report's state).")


async def test_channels_and_people_in_the_policy_must_be_there(faults, slack):
    slack.add_channel("incidents", bot=False)
    slack.add_channel("trial")
    policy = f"""
        channels.Bugs = {{ mode = "trial", trial_channel = "trial" }}
        escalation = {{ oncall = "U0NOBODY", incident_channel = "#incidents" }}
        systems.billing.owner = "{slack.add_person("Ada").id}"
    """
    found = await faults(policy)

    assert "not in #incidents" in found["Channels"]
    assert "#trial is a trial channel" in found["Channels"]
    assert "Bugs" not in found["Channels"]
    assert found["People"].count("is nobody") == found["People"].count("U0NOBODY") == 1
    slack.calls.clear()


async def test_a_model_that_only_chats_fails_both_checks(faults, model):
    model.always |= {"extract": "Sure!", "chat": "I have no tools."}
    assert (await faults()).keys() == {"Structured output", "Tool calls"}


async def test_a_wrong_key_is_found(faults):
    assert await faults() == {}
    found = await faults(GATEPOST_SECRET_KEY="another key of some length")
    assert found.keys() == {"Key"}


async def test_the_trackers_token_is_tried_and_nothing_is_filed(faults):
    async with GitHubServer() as github:
        assert await faults(github.policy_toml(), **github.env()) == {}
        assert (await faults(github.policy_toml(), GATEPOST_TRACKER_TOKEN="no")).keys() == {"Tracker"}
    assert github.issues == []


async def test_files_that_are_named_must_be_there(faults):
    found = await faults(GATEPOST_POLICY_FILE="gone.toml", GATEPOST_MAIL_CA_FILE="gone.pem")
    assert found.keys() == {"Policy", "Mail"}


async def test_half_an_oauth_client_is_found(faults):
    assert "GATEPOST_PUBLIC_URL" in (await faults(GATEPOST_GOOGLE_CLIENT_ID="id"))["Mail"]
    assert (
        await faults(GATEPOST_GOOGLE_CLIENT_SECRET="s", GATEPOST_PUBLIC_URL="https://bot.example.com") == {}
    )
