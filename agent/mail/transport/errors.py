"""What can go wrong with mail. Each message is fit to show, and none holds a secret."""


class MailError(Exception):
    pass


class LoginRejected(MailError):
    """The secret is wrong or revoked. Trying it again will not help."""


class ConsentRevoked(LoginRejected):
    """The provider no longer honours the refresh token."""


class MailUnavailable(MailError):
    """A failure that may pass: the login is still good."""


class HandshakeFailed(MailUnavailable):
    """The port did not answer in TLS. It may want STARTTLS."""


class BadServer(MailError):
    """The server cannot be used as it was given, or as it is set up."""


class MailNotFound(MailError):
    """The mail or the folder is gone."""


class MailTooLarge(MailError):
    pass
