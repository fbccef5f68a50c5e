"""What the two files share: being read as text, and the words for a mistake."""

import difflib
from collections.abc import Iterable
from pathlib import Path

from pydantic_core import ErrorDetails

from agent.errors import GatepostError


class ConfigError(GatepostError):
    pass


def read_text(path: Path) -> str:
    """A file that is not there is empty."""
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None


def nearest(name: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    known = {each.casefold(): each for each in names}
    return next(
        (known[match] for match in difflib.get_close_matches(name.casefold(), known, 1, cutoff)), None
    )


def complaint(error: ErrorDetails) -> str:
    """What follows a setting's name. It never holds the value, which may be a secret."""
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "missing":
        return "is missing"
    _subject, should, rest = error["msg"].partition("should ")
    return should + rest.partition(", unable to")[0] if should else f"is wrong: {error['msg']}"
