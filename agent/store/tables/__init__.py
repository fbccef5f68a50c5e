"""The tables, by job. Each change to them needs a migration. Times are seconds since the epoch."""

import importlib
import pkgutil

import sqlalchemy as sa

metadata = sa.MetaData()


def all_tables() -> list[sa.Table]:
    """A table is in `metadata` only once its module has been imported."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata.sorted_tables
