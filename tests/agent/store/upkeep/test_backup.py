import itertools
import zipfile

import pytest

from agent.errors import GatepostError
from agent.store.encryption import WrongKeyError
from agent.store.upkeep.backup import back_up, key_file_of
from agent.store.upkeep.restore import restore
from agent.store.upkeep.rotation import rotate_key
from bot.config.settings import settings_from
from tests.support.mishaps import killed_at, with_room_for
from tests.support.stores import contents, fill

KEY = {"GATEPOST_SECRET_KEY": "a key of some length"}


@pytest.fixture
def backup(settings, stored, tmp_path):
    back_up(settings, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def elsewhere(empty_storage):
    return settings_from(empty_storage("elsewhere"))


def test_a_backup_restores_everything_even_after_the_key_has_changed(settings, stored, backup, elsewhere):
    rotate_key(settings)
    restore(elsewhere, backup)
    assert contents(elsewhere) == stored


def test_a_backup_is_private_and_holds_neither_text_nor_its_key(backup, elsewhere):
    restore(elsewhere, backup)

    assert b"private" not in backup.read_bytes()
    assert key_file_of(backup).read_bytes() not in backup.read_bytes()
    for path in (backup, key_file_of(backup), elsewhere.data_dir, *elsewhere.data_dir.iterdir()):
        assert path.stat().st_mode & 0o077 == 0, path


def test_a_key_from_the_settings_is_not_written_down(storage_env, empty_storage, tmp_path):
    first, second = settings_from(storage_env | KEY), settings_from(empty_storage("second") | KEY)
    stored = fill(first)
    back_up(first, tmp_path / "backup.zip")
    restore(second, tmp_path / "backup.zip")

    assert contents(second) == stored
    assert list(tmp_path.rglob("*.key")) == []


def test_neither_data_nor_an_earlier_backup_is_replaced(settings, stored, backup):
    with pytest.raises(GatepostError, match="already"):
        restore(settings, backup)
    with pytest.raises(GatepostError, match="already"):
        back_up(settings, backup)
    assert contents(settings) == stored


def test_a_wrong_key_is_refused_before_anything_is_written(storage_env, backup, elsewhere, tmp_path):
    with pytest.raises(WrongKeyError):
        back_up(settings_from(storage_env | KEY), tmp_path / "second.zip")
    key_file_of(backup).unlink()
    with pytest.raises(GatepostError, match=r"another key.*backup\.zip\.key"):
        restore(elsewhere, backup)
    assert not elsewhere.data_dir.exists()
    assert list(tmp_path.glob("second*")) == []


def test_backing_up_nothing_is_an_error(settings, tmp_path):
    with pytest.raises(GatepostError, match="no data"):
        back_up(settings, tmp_path / "backup.zip")


def test_a_damaged_backup_is_refused(stored, backup, elsewhere):
    sound = backup.read_bytes()
    middle = len(sound) // 2
    for damaged in (b"", sound[:middle], sound[:middle] + b"flipped" + sound[middle + 7 :]):
        backup.write_bytes(damaged)
        with pytest.raises(GatepostError, match="damaged"):
            restore(elsewhere, backup)
    backup.write_bytes(sound)
    restore(elsewhere, backup)
    assert contents(elsewhere) == stored


def test_only_databases_are_taken_from_a_backup(backup, elsewhere, tmp_path):
    with zipfile.ZipFile(backup, "a") as archive:
        archive.writestr("../stray.db", "")
        archive.writestr("stray.sh", "")
    restore(elsewhere, backup)
    assert list(tmp_path.rglob("stray*")) == []


def test_a_killed_backup_leaves_a_whole_one_or_none(settings, stored, elsewhere, tmp_path):
    target = tmp_path / "backup.zip"
    for step in itertools.count(1):
        if not killed_at(step, back_up, settings, target):
            break
        assert not target.exists()
    restore(elsewhere, target)
    assert step > 2
    assert contents(elsewhere) == stored


def test_a_killed_restore_can_be_run_again(stored, backup, elsewhere):
    kills = next(step for step in itertools.count() if not killed_at(step + 1, restore, elsewhere, backup))
    assert kills > 2
    assert contents(elsewhere) == stored


def test_a_full_disk_is_named_and_nothing_is_left_half_done(settings, stored, backup, elsewhere, tmp_path):
    with pytest.raises(GatepostError, match=r"has room|pg_dump failed"):
        with_room_for(100_000, back_up, settings, tmp_path / "second.zip")
    with pytest.raises(GatepostError, match="has room"):
        with_room_for(100_000, restore, elsewhere, backup)

    assert list(tmp_path.glob("second*")) == []
    restore(elsewhere, backup)
    assert contents(settings) == contents(elsewhere) == stored
