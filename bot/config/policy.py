"""The team's policy comes from `gatepost.toml`."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bot.config.reading import ConfigError, complaint, nearest, read_text
from bot.config.settings import PREFIX, VARIABLES
from schemas.policy import Policy
from schemas.settings import Settings

ANY_NAME = "NAME"
_IN_TOML = {
    "dict_type": "should be a table, with a [heading] of its own",
    "model_type": "should be a table, with a [heading] of its own",
    "model_attributes_type": "should be a table, with a [heading] of its own",
    "list_type": 'should be a list, such as ["one", "two"]',
    "string_type": "should be text in quotes",
    "string_pattern_mismatch": 'should be a member id (U…) or a group id (S…): use "Copy member ID" in Slack',
    "union_tag_invalid": 'needs kind = "github", "jira" or "linear"',
    "union_tag_not_found": 'needs kind = "github", "jira" or "linear"',
}


def policy_path(settings: Settings) -> Path:
    """Only the default file may be absent."""
    if "policy_file" in settings.model_fields_set and not settings.policy_file.exists():
        raise ConfigError(f"There is no {settings.policy_file}. Mend GATEPOST_POLICY_FILE, or unset it.")
    return settings.policy_file


def load_policy(path: Path) -> Policy:
    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f'{path} is not valid TOML: {error}. Text goes in plain "quotes", and each name is given once.'
        ) from None
    try:
        return Policy.model_validate(written)
    except ValidationError as invalid:
        raise ConfigError(
            f"{path}: {' '.join(_explained(error) for error in invalid.errors()[:5])}"
        ) from None


def policy_keys() -> set[tuple[str, ...]]:
    """Every key that the file may hold, with `ANY_NAME` where the team chooses the name."""
    schema = Policy.model_json_schema()

    def below(node: dict[str, Any], path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for choice in node.get("anyOf", []) + node.get("oneOf", []):
            yield from below(choice, path)
        if isinstance(node.get("additionalProperties"), dict):
            yield from below(node["additionalProperties"], (*path, ANY_NAME))
        for name, child in node.get("properties", {}).items():
            yield (*path, name)
            yield from below(child, (*path, name))

    return set(below(schema, ()))


def _explained(error: ErrorDetails) -> str:
    path = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    if path[0] == "tracker":
        del path[1:2]  # pydantic puts the tracker's kind there.
    key = ".".join(path)
    if error["type"] == "extra_forbidden":
        return f"{key} is not a setting. {_hint(path)}".strip()
    return f"{key} {_IN_TOML.get(error['type']) or complaint(error)}."


def _hint(path: list[str]) -> str:
    *table, name = path
    keys = policy_keys()
    beside = [key[-1] for key in keys if len(key) == len(path) and key[:-1][:1] == tuple(table[:1])]
    elsewhere = sorted(key[:-1] for key in keys if key[-1] == name and len(key) > 1)
    if elsewhere and name not in beside:
        return f"It belongs under [{'.'.join(elsewhere[0])}]."
    for variable in (name.upper(), PREFIX + name.upper()):
        if variable in VARIABLES:
            return f"Set {variable} in .env instead."
    meant = nearest(name, set(beside) - {name}, 0.55)
    return f"Did you mean {meant}?" if meant else f"The settings there are {', '.join(sorted(beside))}."
