"""Brings the tables up to date, but never under a running bot of an earlier release."""

from contextlib import nullcontext
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from agent.errors import GatepostError
from agent.store.running import REPLICA_LOCKS, InUse, sole_use
from schemas.settings import Settings

_OLDER_BOT = "An earlier release of Gatepost is running on this data. Stop it first, and every replica of it."


def migrate(connection: sa.Connection, settings: Settings, *, has_sole_use: bool) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored == known[0]:
        return
    if stored and stored not in known:
        raise GatepostError(f"The data is from a newer Gatepost (format {stored}). Upgrade this one.")
    if stored and settings.database_url and connection.scalar(REPLICA_LOCKS):
        raise InUse(_OLDER_BOT)
    try:
        with nullcontext() if has_sole_use or not stored else sole_use(settings):
            command.upgrade(config, "head")
    except InUse:
        raise InUse(_OLDER_BOT) from None
