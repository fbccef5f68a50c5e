import os
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from agent.errors import GatepostError
from agent.store.encryption import WrongKeyError
from agent.store.locks import Locks
from agent.store.opening import KEY_FILE, open_database
from agent.store.running import InUse, sole_use
from agent.store.tables import all_tables, mail, metadata
from bot.config.settings import settings_from
from tests.support.mishaps import with_room_for
from tests.support.stores import contents, fill, write_large_note


def test_the_migrations_make_exactly_the_tables(database):
    assert len(all_tables()) > 5
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


async def test_the_data_directory_is_private_whatever_the_umask(bot):
    bot.data_dir.mkdir(0o755)
    before = os.umask(0)
    try:
        await bot.start()
    finally:
        os.umask(before)
    paths = [bot.data_dir, *bot.data_dir.rglob("*")]
    assert bot.data_dir / KEY_FILE in paths
    assert [path.name for path in paths if path.stat().st_mode & 0o077] == []


def test_a_wrong_or_lost_key_is_refused_and_destroys_nothing(storage_env):
    settings = settings_from(storage_env)
    stored = fill(settings)
    key_file = settings.data_dir / KEY_FILE
    key = key_file.read_text()
    key_file.unlink()

    for wrong in ({}, {"GATEPOST_SECRET_KEY": "another key of some length"}):
        with pytest.raises(WrongKeyError, match="GATEPOST_SECRET_KEY"):
            open_database(settings_from(storage_env | wrong))

    assert not key_file.exists()
    assert contents(settings_from(storage_env | {"GATEPOST_SECRET_KEY": key})) == stored


def test_a_full_disk_is_named_and_destroys_nothing(tmp_path):
    settings = settings_from({"GATEPOST_DATA_DIR": str(tmp_path)})
    with pytest.raises(GatepostError, match="has room"):
        with_room_for(1000, write_large_note, settings)
    stored = fill(settings)
    with pytest.raises(GatepostError, match="has room"):
        with_room_for(100_000, write_large_note, settings)
    assert contents(settings) == stored


def test_data_from_a_newer_release_is_refused(database, storage_env):
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(GatepostError, match="newer Gatepost"):
        open_database(settings_from(storage_env))


async def test_tables_are_not_migrated_under_a_running_bot_of_an_earlier_release(database, storage_env):
    settings = settings_from(storage_env)
    with database.engine.begin() as connection:
        metadata.drop_all(connection, [table for table in all_tables() if table.name.startswith("mail_")])
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0002'")

    with sole_use(settings), closing(Locks(database)) as locks:
        async with locks.hold("a replica's sign of life"):
            with pytest.raises(InUse, match="earlier release"):
                open_database(settings)
    assert not sa.inspect(database.engine).has_table(mail.drafts.name)

    open_database(settings).close()
    assert sa.inspect(database.engine).has_table(mail.drafts.name)
