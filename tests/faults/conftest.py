import pytest

from tests.faults.world import open_world


@pytest.fixture
async def world(tmp_path, storage_env):
    async with open_world(tmp_path, storage_env) as world:
        yield world
