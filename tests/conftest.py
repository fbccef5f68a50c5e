import os
import signal

import pytest
from hypothesis import settings

from bot.logs import configure_logs
from tests.support import postgres
from tests.support.bots import ROOT, Bot, clean_environment, settings_from
from tests.support.model_server import ModelServer

# A shell that starts the tests in the background has Ctrl-C ignored, and commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    configure_logs("info")


@pytest.fixture
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture
def storage_env(tmp_path):
    """SQLite, or a new Postgres database when the suite is run on Postgres."""
    env = {"GATEPOST_DATA_DIR": str(tmp_path / "data")}
    if not postgres.SERVER:
        yield env
        return
    with postgres.fresh_database() as url:
        yield env | {"GATEPOST_DATABASE_URL": url}


@pytest.fixture
def database(storage_env):
    from agent.store.opening import open_database

    database = open_database(settings_from(storage_env))
    yield database
    database.close()


@pytest.fixture
async def model():
    async with ModelServer() as server:
        yield server


@pytest.fixture
async def slack():
    from bot.sandbox.slack import LocalSlack

    async with LocalSlack(rate_limits=False, deadline=30) as slack:
        yield slack
    assert slack.violations == []


@pytest.fixture
async def bot(slack, model, storage_env, tmp_path):
    """Not started yet."""
    bot = Bot(slack, tmp_path, slack.env() | model.env() | storage_env)
    yield bot
    await bot.stop()
