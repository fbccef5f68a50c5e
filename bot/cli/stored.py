"""The bot's store, for commands that only read it."""

from contextlib import closing

from agent.errors import GatepostError
from agent.store.database import Database
from agent.store.opening import DATABASE_FILE, open_database
from schemas.settings import Settings


def existing_database(settings: Settings) -> closing[Database]:
    """Run from the wrong folder, opening would make an empty store and find nothing in it."""
    if settings.database_url is None and not (settings.data_dir / DATABASE_FILE).exists():
        raise GatepostError(
            f"There is no data in {settings.data_dir}: run this where the bot runs, or set GATEPOST_DATA_DIR."
        )
    return closing(open_database(settings))
