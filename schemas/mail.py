"""Contracts for mail: how to log in, what was received, and what is to be sent."""

import datetime as dt
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, SecretStr, model_validator

from schemas.mail_text import bare_address, header_line, safe_filename, visible_text

MAX_RECIPIENTS = 100
MAX_SUBJECT_CHARS = 500
MAX_BODY_CHARS = 40_000
MAX_ATTACHMENTS = 30
MAX_ATTACHMENT_BYTES = 25 * 1024 * 1024
MAX_REFERENCES = 30
MAX_SEARCH_CHARS = 500

MESSAGE_ID_PATTERN = r"<[!-;=?-~]{1,900}>"
MIME_TYPE_PATTERN = r"[A-Za-z0-9!#$&+.^_-]+/[A-Za-z0-9!#$&+.^_-]+"

Address = Annotated[str, AfterValidator(bare_address)]
MessageId = Annotated[str, Field(pattern=f"^{MESSAGE_ID_PATTERN}$")]
SearchText = Annotated[str, Field(max_length=MAX_SEARCH_CHARS), AfterValidator(header_line)]
# Hidden when printed, but written out as JSON: that is how it reaches an encrypted column.
Secret = Annotated[SecretStr, PlainSerializer(SecretStr.get_secret_value, when_used="json")]
FolderRole = Literal["inbox", "sent", "archive", "drafts", "junk", "trash", "all"]
OAuthProvider = Literal["google", "microsoft"]


class _Contract(BaseModel):
    # An error must not repeat its input, which may be a password or someone's mail.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        hide_input_in_errors=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )


class Server(_Contract):
    host: str
    port: int = Field(ge=1, le=65535)
    tls: Literal["implicit", "starttls"] = "implicit"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Login(_Contract):
    """A mailbox's servers and its secret: an app password, or an OAuth access token."""

    address: Address
    imap: Server
    smtp: Server
    secret: Secret
    method: Literal["password", "oauth"] = "password"


class OAuthTokens(_Contract):
    access_token: Secret
    refresh_token: Secret
    expires_at: dt.datetime


class Folder(_Contract):
    name: str
    role: FolderRole | None = None


class MailRef(_Contract):
    """Where a mail is. A UID means something only with its folder and that folder's UIDVALIDITY."""

    folder: Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00\r\n]+$")]
    uidvalidity: int = Field(ge=0)
    uid: int = Field(ge=1, lt=2**32)

    @property
    def key(self) -> str:
        """A short form, for a button's value or a tool's argument."""
        return f"{self.folder}/{self.uidvalidity}/{self.uid}"

    @classmethod
    def from_key(cls, key: str) -> Self:
        folder, *numbers = key.strip().rsplit("/", 2)
        if len(numbers) != 2 or not all(number.isdecimal() for number in numbers):
            raise ValueError("That is not the id of a mail.")
        return cls(folder=folder, uidvalidity=int(numbers[0]), uid=int(numbers[1]))


class Contact(_Contract):
    """A name and address as some sender wrote them: either may be empty, malformed or untrue."""

    name: str = ""
    address: str = ""

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and self.address else self.address or self.name


class MailSummary(_Contract):
    ref: MailRef
    sender: Contact = Contact()
    to: tuple[Contact, ...] = ()
    cc: tuple[Contact, ...] = ()
    reply_to: tuple[Contact, ...] = ()
    subject: str = ""
    date: dt.datetime = Field(description="The Date header, or the time of arrival where that is unusable.")
    unread: bool = False
    answered: bool = False
    size: int = 0
    automatic: Literal["newsletter", "automatic"] | None = None
    message_id: MessageId | None = None
    in_reply_to: MessageId | None = None
    references: tuple[MessageId, ...] = ()


class AttachmentInfo(_Contract):
    filename: str
    content_type: str
    size: int = Field(description="Bytes; an estimate for a large mail, whose attachments are not fetched.")
    inline: bool = False


class Mail(MailSummary):
    body: str = ""
    reply_text: str = Field(default="", description="The body without quoted history.")
    truncated: bool = Field(default=False, description="The body is only the start of a very long text.")
    attachments: tuple[AttachmentInfo, ...] = ()


class SearchQuery(_Contract):
    """Every given field must match. Without a folder, all but Trash, Junk and Drafts are searched."""

    sender: SearchText = ""
    recipient: SearchText = ""
    subject: SearchText = ""
    words: SearchText = ""
    since: dt.date | None = Field(default=None, description="On or after this day.")
    before: dt.date | None = Field(default=None, description="Before this day.")
    unread: bool | None = None
    folder: SearchText | None = Field(default=None, description="A name, or a role such as `sent`.")
    limit: int = Field(default=20, ge=1, le=200)


class Cursor(_Contract):
    """How far the inbox has been read. `recent` recognises the last mails should UIDs be reassigned."""

    uidvalidity: int
    last_uid: int
    arrived: dt.datetime | None = None
    recent: tuple[str, ...] = ()


class Arrivals(_Contract):
    mails: tuple[MailSummary, ...]
    cursor: Cursor
    more: bool = Field(default=False, description="The limit was reached: ask again with `cursor`.")


class Attachment(_Contract):
    filename: Annotated[str, AfterValidator(safe_filename)]
    content_type: str = Field(
        default="application/octet-stream",
        pattern=f"^{MIME_TYPE_PATTERN}$",
        max_length=200,
    )
    content: bytes = Field(repr=False)


class Draft(_Contract):
    """Exactly what will be sent. Nothing in it can add a header, or look other than it is.

    Recipients are bare addresses, with international domains in their `xn--` form.
    """

    sender: Address
    sender_name: Annotated[str, Field(max_length=200), AfterValidator(header_line)] = ""
    to: tuple[Address, ...] = ()
    cc: tuple[Address, ...] = ()
    bcc: tuple[Address, ...] = ()
    subject: Annotated[str, Field(max_length=MAX_SUBJECT_CHARS), AfterValidator(header_line)] = ""
    body: Annotated[str, Field(max_length=MAX_BODY_CHARS), AfterValidator(visible_text)] = ""
    attachments: tuple[Attachment, ...] = Field(default=(), max_length=MAX_ATTACHMENTS)
    in_reply_to: MessageId | None = None
    references: tuple[MessageId, ...] = Field(default=(), max_length=MAX_REFERENCES)
    message_id: MessageId

    @property
    def recipients(self) -> tuple[str, ...]:
        """The envelope: To, Cc and Bcc, each address once."""
        return tuple({address.lower(): address for address in (*self.to, *self.cc, *self.bcc)}.values())

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if not self.recipients:
            raise ValueError("A mail needs at least one recipient.")
        if len(self.to) + len(self.cc) + len(self.bcc) > MAX_RECIPIENTS:
            raise ValueError(f"A mail can have at most {MAX_RECIPIENTS} recipients.")
        if sum(len(attachment.content) for attachment in self.attachments) > MAX_ATTACHMENT_BYTES:
            raise ValueError(f"Attachments can be at most {MAX_ATTACHMENT_BYTES // 2**20} MB in all.")
        return self


class Refusal(_Contract):
    address: str
    reason: str


class SendOutcome(_Contract):
    """`failed` means that the server provably took nothing: only then is it safe to try again."""

    status: Literal["sent", "failed", "unknown"]
    refused: tuple[Refusal, ...] = ()
    reason: str = ""
    login_rejected: bool = False
