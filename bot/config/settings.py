"""Settings come from the environment, and then from `.env` in the working directory."""

import io
import os
import re
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import ValidationError
from pydantic_settings import PydanticBaseSettingsSource

from bot.config.reading import ConfigError, complaint, nearest, read_text
from schemas.settings import Settings

ENV_FILE = Path(".env")
PREFIX = "GATEPOST_"
VARIABLES = {
    field.alias or PREFIX + name.upper(): field.alias or name for name, field in Settings.model_fields.items()
}
"""Each variable, and the name by which `Settings` takes it."""

_OLDER_NAMES = {"OPENAI_API_BASE": "OPENAI_BASE_URL"}
_A_SLIP_APART = 0.87
# The test suite's own, and those that Kubernetes and Docker links make for a service named gatepost.
_NOT_SETTINGS = re.compile(r"GATEPOST_(TEST_|(\w+_)?SERVICE_(HOST|PORT)|\w*PORT_\d+_(TCP|UDP))|\w+=tcp://")


class _GivenSettings(Settings):
    """Settings that read nothing by themselves."""

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls, _settings: object, init_settings: PydanticBaseSettingsSource, **_others: object
    ) -> tuple[PydanticBaseSettingsSource]:
        return (init_settings,)


def load_settings() -> Settings:
    settings = settings_from(read_variables())
    if settings.database_url and not find_spec("psycopg_pool"):
        raise ConfigError(
            'GATEPOST_DATABASE_URL needs the postgres extra. In a clone: pip install ".[postgres]"'
        )
    return settings


def read_variables() -> dict[str, str]:
    """The variables that are set, by their names in upper case."""
    in_file, in_environment = _tidied(read_env_file()), _tidied(os.environ)
    given = in_file | in_environment
    for name in sorted(given.keys() - VARIABLES.keys()):
        meant = _meant_by(name)
        place = ENV_FILE if name in in_file else "the environment"
        message = f"{name} in {place} is not a setting." + (f" Did you mean {meant}?" if meant else "")
        is_ours = name.startswith(PREFIX)
        if is_ours or (meant and meant not in given):
            if is_ours or name in in_file:
                raise ConfigError(message)
            print(f"gatepost: {message}", file=sys.stderr)  # It may be another program's.
    return {name: value for name, value in given.items() if name in VARIABLES}


def read_env_file() -> dict[str, str | None]:
    # A virtual environment is sometimes called .env.
    text = "" if ENV_FILE.is_dir() else read_text(ENV_FILE)
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None) or (line.value or "").startswith(("“", "‘")):
            written = line.original.string
            number = line.original.line + written[: len(written) - len(written.lstrip())].count("\n")
            raise ConfigError(
                f"{ENV_FILE}, line {number}: write NAME=value, with plain quotes in pairs or with none."
            )
    return dotenv_values(stream=io.StringIO(text))


def settings_from(variables: Mapping[str, str]) -> Settings:
    """From these variables alone."""
    values: dict[str, Any] = {VARIABLES[name]: _parsed(name, value) for name, value in variables.items()}
    try:
        return _GivenSettings(**values)
    except ValidationError as invalid:
        names = {field: name for name, field in VARIABLES.items()}
        faults = [f"{names[str(error['loc'][0])]} {complaint(error)}." for error in invalid.errors()]
        raise ConfigError(" ".join(faults)) from None


def _tidied(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {
        name.upper(): value.strip()
        for name, value in variables.items()
        if value and value.strip() and not _NOT_SETTINGS.match(f"{name}={value}")
    }


def _meant_by(name: str) -> str | None:
    if not name.startswith(PREFIX):
        return _OLDER_NAMES.get(name) or nearest(name, VARIABLES, _A_SLIP_APART)
    # The prefix is left out, or it would make every name look like every other.
    stems = {variable.removeprefix(PREFIX): variable for variable in VARIABLES}
    return stems.get(nearest(name.removeprefix(PREFIX), stems, 0.4) or "")


def _parsed(name: str, value: str) -> str | Path:
    if name.endswith(("_DIR", "_FILE")):
        return Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if name.endswith("_URL") and name != "GATEPOST_DATABASE_URL" and not _is_web_address(value):
        raise ConfigError(f"{name} should be a web address that starts with https:// or http://.")
    if name.endswith(("_TOKEN", "_API_KEY")) and not re.fullmatch(r"[!-~]+", value):
        raise ConfigError(f"{name} has a space or a stray character in it. Paste it alone.")
    return value.lower() if name == "GATEPOST_LOG_LEVEL" else value


def _is_web_address(text: str) -> bool:
    try:
        address = urlsplit(text)
        return address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        return False
