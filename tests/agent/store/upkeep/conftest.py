import pytest

from bot.config.settings import settings_from
from tests.support.stores import empty_storage, fill  # noqa: F401


@pytest.fixture
def settings(storage_env):
    return settings_from(storage_env)


@pytest.fixture
def stored(settings):
    return fill(settings)
