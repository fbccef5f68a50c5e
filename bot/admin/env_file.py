"""Changes `.env` without losing a line of it."""

import io
import re
from collections.abc import Mapping

from dotenv.parser import parse_stream

from agent.store.files import write_private
from bot.config.reading import ConfigError, read_text
from bot.config.settings import ENV_FILE, read_env_file


def update_env_file(wanted: Mapping[str, str]) -> None:
    """An empty value unsets its variable. A line that is replaced stays, as a comment."""
    saved = {name.upper(): value for name, value in read_env_file().items()}
    changes = {name: value for name, value in wanted.items() if value != saved.get(name, "")}
    text = ""
    for line in parse_stream(io.StringIO(read_text(ENV_FILE))):
        written = line.original.string
        text += re.sub(r"(?m)^(?=.*\S)", "# ", written) if (line.key or "").upper() in changes else written
    if text and not text.endswith("\n"):
        text += "\n"
    text += "".join(f"{name}={_quoted(value)}\n" for name, value in changes.items() if value)
    try:
        write_private(ENV_FILE, text)
    except OSError as error:
        raise ConfigError(f"Cannot write {ENV_FILE}: {error.strerror}. It is as it was.") from None


def _quoted(value: str) -> str:
    """Only where it is needed: `docker run --env-file` takes quotes as part of the value."""
    if re.fullmatch(r"[\w@%+=:,./\[\]-]+", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
