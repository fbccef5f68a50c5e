"""Where tickets are filed (`[tracker]` in `gatepost.toml`), and what goes into one."""

import hashlib
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, NonNegativeFloat

from schemas.triage import Contract, Priority, Text

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def _shaped(pattern: str, expected: str) -> AfterValidator:
    """Keeps the pattern's first group, and says in words what was expected."""

    def check(text: str) -> str:
        if match := re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE):
            return match[1]
        raise ValueError(f"should be {expected}")

    return AfterValidator(check)


def _service_url(text: str) -> str:
    try:
        url = HttpUrl(text if "://" in text else f"https://{text}")
    except ValueError:
        raise ValueError("should be a web address that starts with https://") from None
    if url.scheme != "https" and url.host not in _LOOPBACK:
        raise ValueError("should start with https://, or the token would travel unencrypted")
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("should be a plain address, with no login, ? or # in it")
    return str(url).rstrip("/")


ServiceUrl = Annotated[Text, AfterValidator(_service_url)]
Link = Annotated[
    str, Field(max_length=2000), _shaped(r'(https?://[^\x00- <>|"\\\x7f]+)', "an http or https address")
]


class _Service(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class GitHubPolicy(_Service):
    kind: Literal["github"]
    repository: Annotated[
        Text,
        _shaped(
            r"(?:https://github\.com/)?([\w-]+/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?",
            'owner/name, such as "acme/shop"',
        ),
    ]
    labels: list[Annotated[Text, Field(max_length=50)]] = []
    api_url: ServiceUrl = "https://api.github.com"


class JiraPolicy(_Service):
    kind: Literal["jira"]
    site: Annotated[ServiceUrl, _shaped(r"(https?://[^/]+).*", 'a site, such as "acme.atlassian.net"')]
    project: Annotated[
        Text, _shaped(r"([a-z]\w+)", 'a project key, such as "OPS"'), AfterValidator(str.upper)
    ]
    email: Annotated[Text, _shaped(r"([^\s:@]+@[^\s:@]+)", "the email address of the token's owner")]
    issue_type: Text = "Task"
    api_url: ServiceUrl | None = None
    """For a scoped token: `https://api.atlassian.com/ex/jira/<cloud id>`."""
    search_lag_seconds: NonNegativeFloat = 120
    """How long a new issue may be missing from Jira's search."""


class LinearPolicy(_Service):
    kind: Literal["linear"]
    team: Annotated[Text, _shaped(r"([\w-]+)", 'a team key, such as "ENG", or the UUID of a team')]
    api_url: ServiceUrl = "https://api.linear.app/graphql"


TrackerPolicy = Annotated[GitHubPolicy | JiraPolicy | LinearPolicy, Field(discriminator="kind")]


class Ticket(Contract):
    """Raw text throughout: each tracker escapes and shortens it in its own way."""

    key: Text
    """Names the report for good, and is unique among all that file in the same tracker."""
    title: str
    fields: list[tuple[str, str]] = Field([], max_length=30)
    text: str
    link: Link | None = None
    priority: Priority | None = None
    confidential: bool

    @property
    def fingerprint(self) -> str:
        """32 hex digits by which the ticket is found again."""
        return hashlib.sha256(self.key.encode()).hexdigest()[:32]


class Filed(Contract):
    key: Annotated[str, _shaped(r"(#\d{1,20}|[\w-]{1,64})", 'a ticket key, such as "#12" or "OPS-7"')]
    url: Link
