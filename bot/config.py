"""Reads the settings and the team's policy."""

import tomllib
from pathlib import Path

from schemas.policy import Policy
from schemas.settings import Settings


def load_settings() -> Settings:
    return Settings(_env_file=".env")


def load_policy(path: Path) -> Policy:
    return Policy.model_validate(tomllib.loads(path.read_text("utf-8-sig"))) if path.exists() else Policy()
