"""The Slack app's manifest. It asks only for scopes that the code uses."""

from typing import Any

SCOPES = {
    "app_mentions:read": "hear @mentions",
    "channels:history": "read reports in public channels",
    "channels:read": "know which public channels it is in",
    "chat:write": "post cards",
    "commands": "offer /triage, /mail and the shortcut",
    "files:read": "read attached logs, and files to attach to mail",
    "groups:history": "read reports in private channels",
    "groups:read": "know who may see a private channel's reports",
    "im:history": "read direct messages to the mail agent",
    "im:write": "start a direct message",
    "reactions:write": "show a report's state",
    "users:read": "know names, time zones and who is from outside",
}
EVENTS = [
    "app_home_opened",
    "app_mention",
    "channel_id_changed",
    "member_joined_channel",
    "message.channels",
    "message.groups",
    "message.im",
]
TRIAGE_SHORTCUT = "triage_message"
EVENTS_PATH = "/slack/events"


def manifest(public_url: str | None = None) -> dict[str, Any]:
    """For Socket Mode, or for HTTP where there is a public URL."""
    url = public_url and public_url.rstrip("/") + EVENTS_PATH
    request_url = {"request_url": url} if url else {}
    commands = [
        (
            "/triage",
            "Report a problem, or see the queue",
            "[list | search words | stats | oncall @who | help]",
        ),
        ("/mail", "Read and write your email", "[search words | compose | digest 09:00 | login | help]"),
    ]
    return {
        "display_information": {
            "name": "Gatepost",
            "description": "Triages problem reports and handles email. Sends nothing without your click.",
            "background_color": "#1f3b36",
        },
        "features": {
            "bot_user": {"display_name": "Gatepost", "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "slash_commands": [
                {"command": name, "description": about, "usage_hint": hint, "should_escape": True}
                | ({"url": url} if url else {})
                for name, about, hint in commands
            ],
            "shortcuts": [
                {
                    "name": "Triage this",
                    "type": "message",
                    "callback_id": TRIAGE_SHORTCUT,
                    "description": "Treat this message as a problem report",
                }
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "socket_mode_enabled": not url,
            "interactivity": {"is_enabled": True} | request_url,
            "event_subscriptions": {"bot_events": EVENTS} | request_url,
        },
    }
