"""PagerDuty's Events API. Every call is safe to repeat, except that a trigger after a resolve pages anew."""

import hashlib
from typing import Literal

import aiohttp
from pydantic import SecretStr

from agent.trackers.api import Api
from agent.trackers.errors import TrackerRefusal
from agent.trackers.markup import headline

Severity = Literal["critical", "error", "warning", "info"]

_LONGEST_SUMMARY = 1024
_LONGEST_KEY = 255


class PagerDuty:
    def __init__(self, http: aiohttp.ClientSession, url: str, routing_key: SecretStr) -> None:
        self._api = Api("PagerDuty", http, url, {})
        self._routing_key = routing_key

    async def trigger(self, dedup_key: str, summary: str, severity: Severity, link: str | None) -> None:
        payload = {"summary": headline(summary, _LONGEST_SUMMARY), "source": "Gatepost", "severity": severity}
        links = [{"href": link, "text": "The original report"}] if link else []
        await self._send("trigger", dedup_key, payload=payload, links=links)

    async def acknowledge(self, dedup_key: str) -> None:
        await self._send("acknowledge", dedup_key)

    async def resolve(self, dedup_key: str) -> None:
        await self._send("resolve", dedup_key)

    async def _send(self, action: str, dedup_key: str, **details: object) -> None:
        if len(dedup_key.encode()) > _LONGEST_KEY:
            dedup_key = hashlib.sha256(dedup_key.encode()).hexdigest()
        routing_key = self._routing_key.get_secret_value().strip()
        event = {"routing_key": routing_key, "event_action": action, "dedup_key": dedup_key, **details}
        status, _ = await self._api.call("POST", json=event)
        if status != 202:
            raise TrackerRefusal(
                f"PagerDuty did not take the event (HTTP {status}): set GATEPOST_PAGERDUTY_KEY to an "
                "Events API v2 integration key, and GATEPOST_PAGERDUTY_URL if the account is in the EU."
            )
