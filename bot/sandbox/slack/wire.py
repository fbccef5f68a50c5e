"""The vocabulary that every part of the local Slack shares."""

import secrets
from typing import Any

Json = dict[str, Any]

TEAM_ID = "T0SANDBOX"
OUTSIDE_TEAM_ID = "T0OUTSIDE"
APP_ID = "A0GATEPOST"
BOT_ID = "B0GATEPOST"
BOT_USER_ID = "U0GATEPOST"


class SlackError(Exception):
    """A refusal, answered as `{"ok": false, "error": code}`."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}" if detail else code)
        self.code = code
        self.detail = detail


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(5).upper()


def present(**fields: Any) -> Json:
    """Slack leaves out a field that has no value."""
    return {name: value for name, value in fields.items() if value}
