"""JSON over HTTP, with the failures that all the services share sorted into refusals and doubts.

No error repeats a service's own message, which could echo the token or the report.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import aiohttp

from agent.trackers.errors import NotTaken, TrackerRefusal, TrackerUnsure

_TIMEOUT = aiohttp.ClientTimeout(total=30, sock_connect=10)
_LONGEST_PAUSE_SECONDS = 3600


class Answer(NamedTuple):
    status: int
    body: Any
    """None unless it was JSON."""


class Api:
    def __init__(self, name: str, http: aiohttp.ClientSession, url: str, headers: dict[str, str]) -> None:
        self._name, self._http, self._url, self._headers = name, http, url, headers
        self._paused_until = 0.0

    async def call(
        self, method: str, path: str = "", *, json: object = None, query: dict[str, str | int] | None = None
    ) -> Answer:
        """A success, or a 4xx for the caller to explain."""
        if self._paused_until > time.monotonic():
            raise self.throttled()
        try:
            # A redirect would turn a create into a read, or send the ticket somewhere unchecked.
            async with self._http.request(
                method,
                self._url + path,
                json=json,
                params=query,
                headers=self._headers,
                timeout=_TIMEOUT,
                allow_redirects=False,
                raise_for_status=False,
            ) as response:
                try:
                    body = await response.json(content_type=None)
                except ValueError:
                    body = None
        except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError, aiohttp.ClientConnectorCertificateError):
            raise TrackerRefusal(
                f"The address set for {self._name} is not valid, or its certificate is not trusted: check it."
            ) from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise NotTaken(f"{self._name} cannot be reached: check its address and the network.") from None
        except (aiohttp.ClientError, TimeoutError):
            raise TrackerUnsure(f"{self._name} did not answer. Try again later.") from None
        self._screen(response, body)
        return Answer(response.status, body)

    def _screen(self, response: aiohttp.ClientResponse, body: Any) -> None:
        status = response.status
        # GitHub also throttles with 403.
        slowed = status == 403 and ("Retry-After" in response.headers or "rate limit" in str(body).lower())
        if status == 429 or slowed:
            with suppress(ValueError):
                pause = min(int(response.headers.get("Retry-After", "")), _LONGEST_PAUSE_SECONDS)
                self._paused_until = time.monotonic() + pause
            raise self.throttled()
        if status >= 500 or status == 408:
            raise TrackerUnsure(f"{self._name} is having trouble (HTTP {status}). Try again later.")
        if 300 <= status < 400:
            raise TrackerRefusal(f"{self._name} says that this has moved: set its new name or address.")

    def throttled(self) -> NotTaken:
        left = self._paused_until - time.monotonic()
        return NotTaken(f"{self._name} is limiting requests. Try again later.", left if left > 0 else None)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """An answer of the wrong shape does not tell whether the request took effect."""
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError):
            raise TrackerUnsure(f"{self._name}'s answer could not be read: check its API address.") from None
