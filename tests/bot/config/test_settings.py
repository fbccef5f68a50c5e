from pathlib import Path

import pytest

from bot.config import load_settings
from bot.config.reading import ConfigError


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


def refusal():
    with pytest.raises(ConfigError) as raised:
        load_settings()
    return str(raised.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("GATEPOST_MODLE", "GATEPOST_MODEL"),
        ("GATEPOST_DATADIR", "GATEPOST_DATA_DIR"),
        ("GATEPOST_DB_URL", "GATEPOST_DATABASE_URL"),
        ("GATEPOST_SLACK_BOT_TOKEN", "SLACK_BOT_TOKEN"),
        ("GATEPOTS_MODEL", "GATEPOST_MODEL"),
        ("SLACK_BOT_TOKN", "SLACK_BOT_TOKEN"),
        ("OPENAI_APIKEY", "OPENAI_API_KEY"),
        ("OPENAI_API_BASE", "OPENAI_BASE_URL"),
    ],
)
def test_a_mistyped_setting_is_named_with_the_nearest_right_one(env_file, typed, meant):
    env_file.write_text(f"{typed}=hunter2\n")
    assert refusal() == f"{typed} in .env is not a setting. Did you mean {meant}?"


def test_a_mistyped_setting_in_the_environment_is_named_too(env_file, monkeypatch):
    monkeypatch.setenv("GATEPOST_PROT", "80")
    assert refusal() == "GATEPOST_PROT in the environment is not a setting. Did you mean GATEPOST_PORT?"


def test_a_variable_that_may_be_another_programs_is_only_pointed_out(env_file, monkeypatch, capsys):
    monkeypatch.setenv("SLACK_API_TOKEN", "hunter2")
    assert load_settings().slack_app_token is None
    assert "Did you mean SLACK_APP_TOKEN?" in capsys.readouterr().err


def test_other_programs_variables_are_left_alone(env_file, monkeypatch, capsys):
    env_file.write_text("POSTGRES_PASSWORD=x\nOPENAI_ORG_ID=x\nSLACK_WEBHOOK_URL=x\nPORT=1\n")
    monkeypatch.setenv("GATEPOST_SERVICE_HOST", "10.0.0.1")
    monkeypatch.setenv("GATEPOST_PORT", "tcp://10.0.0.1:3000")
    monkeypatch.setenv("GATEPOST_PORT_3000_TCP_PROTO", "tcp")
    assert load_settings().port == 3000
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfGATEPOST_MODEL=small\r\nGATEPOST_LOG_LEVEL=debug\r\n",
        b"export GATEPOST_MODEL='small'\n\n# a note\nGATEPOST_LOG_LEVEL=DEBUG",
        b'gatepost_model = "small"  # why\n  GATEPOST_LOG_LEVEL=debug \nGATEPOST_PORT=\n',
    ],
)
def test_the_file_works_as_people_save_it(env_file, saved):
    env_file.write_bytes(saved)
    settings = load_settings()
    assert (settings.model, settings.log_level, settings.port) == ("small", "debug", 3000)


def test_the_environment_comes_before_the_file(env_file, monkeypatch):
    env_file.write_text("GATEPOST_MODEL=small\nGATEPOST_DATA_DIR=~/data\n")
    monkeypatch.setenv("GATEPOST_MODEL", "large")
    settings = load_settings()
    assert (settings.model, settings.data_dir) == ("large", Path.home() / "data")


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"GATEPOST_PORT=hunter2", "GATEPOST_PORT should be a valid integer."),
        (b"GATEPOST_RETENTION_DAYS=0", "GATEPOST_RETENTION_DAYS should be greater than 0."),
        (
            b"GATEPOST_LOG_LEVEL=hunter2",
            "GATEPOST_LOG_LEVEL should be 'debug', 'info', 'warning' or 'error'.",
        ),
        (b"OPENAI_BASE_URL=hunter2:11434/v1", "OPENAI_BASE_URL should be a web address"),
        (b"SLACK_BOT_TOKEN=Bearer hunter2", "SLACK_BOT_TOKEN has a space"),
        (b'GATEPOST_TRACKER_TOKEN="hunter2\\nb"', "GATEPOST_TRACKER_TOKEN has a space"),
        (b"GATEPOST_MODEL=a\n\n\nSLACK_BOT_TOKEN: hunter2\n", ".env, line 4: write NAME=value"),
        (b"hunter2\n", ".env, line 1: write NAME=value"),
        (b'GATEPOST_SECRET_KEY="hunter2\n', ".env, line 1: write NAME=value"),
        ("GATEPOST_SECRET_KEY=“hunter2”".encode(), ".env, line 1: write NAME=value"),
        ("GATEPOST_MODEL=hunter2".encode("utf-16"), ".env is not UTF-8 text."),
    ],
)
def test_a_bad_value_is_explained_and_never_repeated(env_file, saved, message):
    env_file.write_bytes(saved)
    assert refusal().startswith(message)
    assert "hunter2" not in refusal()
