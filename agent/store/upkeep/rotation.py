"""Encrypts everything again, with a new key. Until that is done, both keys are kept."""

import functools
import secrets
from contextlib import closing
from typing import Any

import sqlalchemy as sa

from agent.errors import GatepostError
from agent.store.checkpoints import reencrypt_checkpoints
from agent.store.database import Database
from agent.store.encryption import Cipher, Sealed
from agent.store.files import write_private
from agent.store.opening import KEY_FILE, open_database
from agent.store.tables import all_tables
from agent.store.tables.shared import notes
from agent.store.upkeep.guards import bot_stopped, disk_faults, proven_key
from schemas.settings import Settings

_BATCH_BYTES = 8 * 2**20


def rotate_key(settings: Settings) -> int:
    """Returns how many values were encrypted again."""
    aftermath = "Nothing is lost: keep every key, and run this again."
    with disk_faults("The key was not rotated", aftermath):
        old = proven_key(settings)
        if settings.secret_key and "," not in old:
            raise GatepostError(
                "Make a new key (openssl rand -base64 32), set GATEPOST_SECRET_KEY to NEW,OLD, "
                "and run this again."
            )
        with bot_stopped(settings):
            if settings.secret_key:
                return _reencrypt(settings)
            new = secrets.token_urlsafe(32)
            write_private(settings.data_dir / KEY_FILE, f"{new},{old}")
            count = _reencrypt(settings)
            write_private(settings.data_dir / KEY_FILE, new)
            return count


def _reencrypt(settings: Settings) -> int:
    with closing(open_database(settings, has_sole_use=True)) as database:
        count = reencrypt_checkpoints(database, settings.data_dir)
        # The key is checked against the notes, so they go last: the new key alone is refused until the end.
        for table in sorted(all_tables(), key=lambda table: table is notes):
            for column in table.columns:
                if isinstance(column.type, Sealed):
                    count += _reencrypt_column(database, column)
    return count


def _reencrypt_column(database: Database, column: sa.Column[Any]) -> int:
    sizes = sa.select(sa.func.length(column), *column.table.primary_key).where(column.is_not(None))
    rows = database.transact(lambda connection: connection.execute(sizes).all(), write=False)
    batches: list[list[tuple[Any, ...]]] = []
    filled = _BATCH_BYTES
    for size, *key in rows:
        if filled + size > _BATCH_BYTES or len(batches[-1]) == 500:
            batches.append([])
            filled = 0
        batches[-1].append(tuple(key))
        filled += size
    for keys in batches:
        database.transact(functools.partial(_reencrypt_rows, database.cipher, column, keys), write=True)
    return len(rows)


def _reencrypt_rows(
    cipher: Cipher, column: sa.Column[Any], keys: list[tuple[Any, ...]], connection: sa.Connection
) -> None:
    """On the bytes, so that no value is parsed or changed on the way."""
    key = list(column.table.primary_key)
    found = connection.execute(
        sa.select(sa.type_coerce(column, sa.LargeBinary), *key).where(
            key[0].in_({each[0] for each in keys}), sa.tuple_(*key).in_(keys)
        )
    )
    update = (
        column.table.update()
        .where(*(part == sa.bindparam(f"key{n}") for n, part in enumerate(key)))
        .values({column: sa.bindparam("fresh", type_=sa.LargeBinary)})
    )
    connection.execute(
        update,
        [
            {"fresh": cipher.encrypt(cipher.decrypt(sealed))}
            | {f"key{n}": part for n, part in enumerate(parts)}
            for sealed, *parts in found.all()
        ],
    )
