"""The mail providers whose servers are known, and their quirks."""

from dataclasses import dataclass

from schemas.mail import Login, OAuthProvider, Server


@dataclass(frozen=True)
class Provider:
    name: str
    domains: tuple[str, ...]
    imap: Server
    smtp: Server
    password_url: str | None = None
    password_name: str = "app password"
    oauth: OAuthProvider | None = None
    saves_sent: bool = False
    imap_user_is_local_part: bool = False

    @property
    def oauth_only(self) -> bool:
        return self.password_url is None


def _tls(host: str, port: int) -> Server:
    return Server(host=host, port=port, tls="starttls" if port == 587 else "implicit")


def _by_authorization_code(name: str, domain: str, *aliases: str) -> Provider:
    return Provider(
        name,
        (domain, *aliases),
        _tls(f"imap.{domain}", 993),
        _tls(f"smtp.{domain}", 465),
        password_url=f"https://mail.{domain}",
        password_name="authorization code",
    )


GMAIL = Provider(
    "Gmail",
    ("gmail.com", "googlemail.com"),
    _tls("imap.gmail.com", 993),
    _tls("smtp.gmail.com", 465),
    password_url="https://myaccount.google.com/apppasswords",
    oauth="google",
    saves_sent=True,
)
MICROSOFT_365 = Provider(
    "Microsoft 365",
    ("onmicrosoft.com",),
    _tls("outlook.office365.com", 993),
    _tls("smtp.office365.com", 587),
    oauth="microsoft",
    saves_sent=True,
)
PROVIDERS = (
    GMAIL,
    MICROSOFT_365,
    Provider(
        "Outlook.com",
        ("outlook.com", "hotmail.com", "hotmail.co.uk", "live.com", "msn.com"),
        _tls("outlook.office365.com", 993),
        _tls("smtp-mail.outlook.com", 587),
        oauth="microsoft",
        saves_sent=True,
    ),
    Provider(
        "Fastmail",
        ("fastmail.com", "fastmail.fm"),
        _tls("imap.fastmail.com", 993),
        _tls("smtp.fastmail.com", 465),
        password_url="https://app.fastmail.com/settings/security",
    ),
    Provider(
        "iCloud",
        ("icloud.com", "me.com", "mac.com"),
        _tls("imap.mail.me.com", 993),
        _tls("smtp.mail.me.com", 587),
        password_url="https://account.apple.com",
        password_name="app-specific password",
        imap_user_is_local_part=True,
    ),
    _by_authorization_code("QQ Mail", "qq.com", "foxmail.com"),
    _by_authorization_code("163 Mail", "163.com"),
    _by_authorization_code("126 Mail", "126.com"),
)


def for_address(address: str) -> Provider | None:
    domain = address.strip().rpartition("@")[2].lower()
    if domain.endswith(".onmicrosoft.com"):
        return MICROSOFT_365
    return next((provider for provider in PROVIDERS if domain in provider.domains), None)


def for_host(host: str) -> Provider | None:
    """The provider behind a server, which also serves companies' own domains."""
    return next((known for known in PROVIDERS if host in (known.imap.host, known.smtp.host)), None)


def imap_user(login: Login) -> str:
    provider = for_host(login.imap.host)
    if provider and provider.imap_user_is_local_part and provider == for_address(login.address):
        return login.address.rpartition("@")[0]
    return login.address
