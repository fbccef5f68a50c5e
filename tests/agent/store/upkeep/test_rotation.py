import itertools

import pytest

from agent.errors import GatepostError
from agent.store.encryption import WrongKeyError
from agent.store.opening import KEY_FILE, open_database
from agent.store.upkeep.rotation import rotate_key
from bot.config.settings import settings_from
from tests.support.mishaps import killed_at, with_room_for
from tests.support.stores import contents, fill

OLD, NEW = "the old key of some length", "the new key of some length"


@pytest.fixture
def with_key(storage_env):
    return lambda key: settings_from(storage_env | {"GATEPOST_SECRET_KEY": key})


def test_afterwards_the_new_key_alone_opens_everything_and_the_old_nothing(settings, with_key):
    stored = fill(settings, reports=1200)
    old = (settings.data_dir / KEY_FILE).read_text()

    assert rotate_key(settings) > 1200

    assert old not in (settings.data_dir / KEY_FILE).read_text()
    assert contents(settings) == stored
    with pytest.raises(WrongKeyError):
        contents(with_key(old))


def test_a_key_in_the_settings_is_rotated_by_giving_both(with_key):
    stored = fill(with_key(OLD))
    with pytest.raises(GatepostError, match="NEW,OLD"):
        rotate_key(with_key(OLD))
    rotate_key(with_key(f"{NEW},{OLD}"))
    assert contents(with_key(NEW)) == stored


def test_a_kill_at_any_step_loses_nothing(settings, stored):
    for step in itertools.count(1):
        killed = killed_at(step, rotate_key, settings)
        assert contents(settings) == stored
        if not killed:
            break
    assert step > 10
    assert "," not in (settings.data_dir / KEY_FILE).read_text()


def test_the_bot_will_not_start_without_the_old_key_while_some_data_needs_it(with_key):
    fill(with_key(OLD))
    assert killed_at(8, rotate_key, with_key(f"{NEW},{OLD}"))
    with pytest.raises(WrongKeyError):
        open_database(with_key(NEW))


def test_a_wrong_key_changes_nothing(settings, stored, with_key):
    with pytest.raises(WrongKeyError):
        rotate_key(with_key(f"{NEW},{OLD}"))
    assert contents(settings) == stored


@pytest.mark.parametrize("room", [10, 100_000])
def test_a_full_disk_is_named_and_loses_nothing(tmp_path, room):
    settings = settings_from({"GATEPOST_DATA_DIR": str(tmp_path)})
    stored = fill(settings)
    with pytest.raises(GatepostError, match="has room"):
        with_room_for(room, rotate_key, settings)
    assert contents(settings) == stored
