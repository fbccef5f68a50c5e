"""Reads the settings and the team's policy, and says what is wrong with them."""

from bot.config.policy import load_policy, policy_path
from bot.config.settings import load_settings

__all__ = ["load_policy", "load_settings", "policy_path"]
