"""What the admin sets in the environment or `.env`. The team's own policy is in `policy.py`."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

MICROSOFT_OAUTH = "https://login.microsoftonline.com/common/oauth2/v2.0"


class Settings(BaseSettings):
    """Each field is the variable `GATEPOST_<NAME>`, unless its alias names another."""

    model_config = SettingsConfigDict(
        env_prefix="GATEPOST_",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
    )

    slack_bot_token: SecretStr | None = Field(None, alias="SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = Field(None, alias="SLACK_APP_TOKEN")
    slack_signing_secret: SecretStr | None = Field(None, alias="SLACK_SIGNING_SECRET")
    slack_api_url: str = "https://slack.com/api/"

    openai_api_key: SecretStr | None = Field(None, alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, alias="OPENAI_BASE_URL")
    model: str | None = None
    model_deadline_seconds: float = Field(90, gt=0)
    model_concurrency: int | None = Field(None, gt=0)
    model_calls_per_person_hour: int = Field(900, gt=0)
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    cache_dir: Path = Path("~/.cache/gatepost")

    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65535)
    public_url: str | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    data_dir: Path = Path("gatepost-data")
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = None
    retention_days: float = Field(365, gt=0)
    policy_file: Path = Path("gatepost.toml")

    tracker_token: SecretStr | None = None
    pagerduty_key: SecretStr | None = None
    pagerduty_url: str = "https://events.pagerduty.com/v2/enqueue"

    mail_hosts: str = ""
    mail_ca_file: Path | None = None
    draft_hours: float = Field(72, gt=0)
    conversation_days: float = Field(30, gt=0)
    google_client_id: str | None = None
    google_client_secret: SecretStr | None = None
    google_authorize_url: str = "https://accounts.google.com/o/oauth2/v2/auth"
    google_token_url: str = "https://oauth2.googleapis.com/token"
    google_imap: str = "imap.gmail.com:993"
    google_smtp: str = "smtp.gmail.com:465"
    microsoft_client_id: str | None = None
    microsoft_client_secret: SecretStr | None = None
    microsoft_authorize_url: str = f"{MICROSOFT_OAUTH}/authorize"
    microsoft_token_url: str = f"{MICROSOFT_OAUTH}/token"
    microsoft_imap: str = "outlook.office365.com:993"
    microsoft_smtp: str = "smtp.office365.com:587"

    @property
    def has_chat_model(self) -> bool:
        return bool(self.model or self.openai_base_url or self.openai_api_key)
