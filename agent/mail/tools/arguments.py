"""Each tool's arguments. The docstrings and descriptions are what the model reads."""

import datetime as dt
import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agent.mail.drafting import split_recipients

MOST_LISTED = 30


def _listed(given: Any) -> Any:
    """Models give one item without its list, and a list as JSON in a string."""
    if isinstance(given, str) and given.startswith("["):
        with suppress(ValueError):
            return json.loads(given)
    return [given] if isinstance(given, str) else given


def _addresses(given: Any) -> Any:
    items = _listed(given)
    if isinstance(items, list) and all(isinstance(item, str) for item in items):
        return [address for item in items for address in split_recipients(item)]
    return items


Addresses = Annotated[list[str], BeforeValidator(_addresses)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Models fill the options that they do not want with null or nothing."""
        if not isinstance(given, dict):
            return given or {}
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return {name: value for name, value in given.items() if name in required or value not in (None, "")}

    @classmethod
    def definition(cls, name: str) -> dict[str, Any]:
        """Without titles, defaults and null unions, which cost tokens and confuse small models."""
        schema = cls.model_json_schema()
        properties = {}
        for field, shape in schema["properties"].items():
            flat = shape | shape.get("anyOf", [{}])[0]
            properties[field] = {key: flat[key] for key in ("type", "items", "description") if key in flat}
        parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        return {"name": name, "description": cls.__doc__, "parameters": parameters}


class Authenticate(Arguments):
    """Show the person the Sign in button."""


class CheckInbox(Arguments):
    """List the newest mail in the inbox."""

    unread_only: bool = False
    limit: int = 10


class SearchMail(Arguments):
    """Search the mailbox. Every field that is given must match."""

    words: str = Field(
        "", validation_alias=AliasChoices("words", "query"), description="Anywhere in the mail"
    )
    sender: str = Field("", validation_alias=AliasChoices("sender", "from"), description="Name or address")
    recipient: str = Field("", validation_alias=AliasChoices("recipient", "to"))
    subject: str = ""
    since: dt.date | None = Field(None, description="YYYY-MM-DD, inclusive")
    before: dt.date | None = Field(None, description="YYYY-MM-DD, exclusive")
    unread: bool | None = None
    folder: str | None = Field(None, description="inbox, sent, archive, junk, trash or a name. Default: all")
    limit: int = 10


class ReadMail(Arguments):
    """Read one mail, or its whole thread."""

    id: str = Field(
        validation_alias=AliasChoices("id", "mail_id", "message_id"), description="From a listing"
    )
    thread: bool = False
    offset: int = Field(0, ge=0, description="Where to go on in a long mail")


class SendEmail(Arguments):
    """Show the person a draft. It is sent only if they then click Send."""

    to: Addresses = Field(description="Email addresses")
    subject: str
    body: str = Field(description="Plain text. In a forward, only the note above it")
    cc: Addresses | None = None
    bcc: Addresses | None = None
    reply_to_id: str | None = Field(None, description="The id of the mail that this answers")
    reply_all: bool = False
    forward_id: str | None = Field(None, description="The id of a mail to forward, with its attachments")
    attachments: Names | None = Field(None, description="Names of files that the person shared here")
    replaces: str | None = Field(None, description="The waiting draft that this is a new version of")
    again: bool = Field(False, description="Only if they asked to have a discarded or replaced draft back")
