"""Handing a mail to an SMTP server, and knowing whether it took it."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import aiosmtplib

from agent.mail.transport import compose
from agent.mail.transport.errors import BadServer, LoginRejected, MailError, MailUnavailable
from agent.mail.transport.imap import rejected
from agent.mail.transport.network import Network, explain, no_tls
from schemas.mail import Draft, Login, Refusal, SendOutcome
from schemas.mail_text import one_line

_THREADS = 32
_QUIT_SECONDS = 0.5
# A server may scan a large mail for minutes before it answers, and giving up leaves the outcome unknown.
_TIMEOUTS_FOR_DATA = 6


class Sender:
    def __init__(self, network: Network) -> None:
        self._network = network
        # Apart from IMAP's threads, so that slow mailboxes never hold up a click on Send.
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="smtp")

    async def check(self, login: Login) -> None:
        async with self._session(login):
            pass

    async def send(self, login: Login, draft: Draft) -> SendOutcome:
        message = await asyncio.get_running_loop().run_in_executor(self._threads, compose.to_bytes, draft)
        try:
            async with self._session(login) as smtp:
                refused = await _envelope(smtp, login, draft, len(message))
                if len(refused) == len(draft.recipients):
                    return SendOutcome(
                        status="failed", refused=refused, reason="Every recipient was refused."
                    )
                return await self._data(smtp, login, message, refused)
        except MailError as error:
            # `_data` answers for itself, so no byte of the mail has left.
            return SendOutcome(
                status="failed", reason=str(error), login_rejected=isinstance(error, LoginRejected)
            )

    async def _data(
        self, smtp: aiosmtplib.SMTP, login: Login, message: bytes, refused: tuple[Refusal, ...]
    ) -> SendOutcome:
        try:
            await smtp.data(message, timeout=self._network.timeout * _TIMEOUTS_FOR_DATA)
        except (aiosmtplib.SMTPException, OSError) as error:
            if isinstance(error, aiosmtplib.SMTPDataError) and 400 <= error.code < 600:
                reason = f"The server did not take the mail: {_answer(error, login)}"
                return SendOutcome(status="failed", refused=refused, reason=reason)
            reason = "The connection was lost before the server said whether it took the mail."
            return SendOutcome(status="unknown", refused=refused, reason=reason)
        return SendOutcome(status="sent", refused=refused)

    @asynccontextmanager
    async def _session(self, login: Login) -> AsyncIterator[aiosmtplib.SMTP]:
        server, network = login.smtp, self._network
        try:
            sock = await asyncio.get_running_loop().run_in_executor(
                self._threads, network.connect, server, "smtp"
            )
        except OSError as error:
            raise explain(error, server, "smtp") from None
        smtp = aiosmtplib.SMTP(
            sock=sock,
            hostname=server.host,
            use_tls=server.tls == "implicit",
            start_tls=False,
            tls_context=network.tls,
            timeout=network.timeout,
            # The machine's own name is slow to look up, and would be printed in every mail.
            local_hostname="[127.0.0.1]",
        )
        try:
            await smtp.connect()
            await smtp.ehlo()
            if server.tls == "starttls":
                if not smtp.supports_extension("starttls"):
                    raise no_tls(server, "smtp")
                await smtp.starttls()
                await smtp.ehlo()
            await _log_in(smtp, login)
            yield smtp
            with suppress(aiosmtplib.SMTPException, OSError):  # The outcome is settled by now.
                await smtp.quit(timeout=_QUIT_SECONDS)
        except aiosmtplib.SMTPResponseException as error:
            raise MailUnavailable(f"The SMTP server {server} answered: {_answer(error, login)}") from None
        except (aiosmtplib.SMTPException, OSError) as error:
            raise explain(error, server, "smtp") from None
        finally:
            smtp.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


async def _log_in(smtp: aiosmtplib.SMTP, login: Login) -> None:
    name, secret = f"The SMTP server {login.smtp}", login.secret.get_secret_value()
    oauth = login.method == "oauth"
    if not ("xoauth2" in smtp.server_auth_methods if oauth else smtp.supported_auth_methods):
        raise BadServer(f"{name} offers no login by {'OAuth' if oauth else 'password'}.")
    try:
        await (smtp.auth_xoauth2 if oauth else smtp.login)(login.address, secret)
    except aiosmtplib.SMTPResponseException as error:
        if error.code < 500:
            raise MailUnavailable(f"{name} cannot log anyone in just now. Try again later.") from None
        if "SmtpClientAuthentication is disabled" in error.message:
            raise BadServer(
                f"{name} has SMTP AUTH turned off. A Microsoft 365 admin can turn it on."
            ) from None
        raise rejected(login, name) from None


async def _envelope(smtp: aiosmtplib.SMTP, login: Login, draft: Draft, size: int) -> tuple[Refusal, ...]:
    options = [f"SIZE={size}"] if smtp.supports_extension("size") else []
    if international := [address for address in (draft.sender, *draft.recipients) if not address.isascii()]:
        if not smtp.supports_extension("smtputf8"):
            raise BadServer(f"The SMTP server {login.smtp} cannot handle the address {international[0]}.")
        options.append("SMTPUTF8")
    await smtp.mail(draft.sender, options=options, encoding="utf-8")
    refused = []
    for address in draft.recipients:
        try:
            await smtp.rcpt(address, encoding="utf-8")
        except aiosmtplib.SMTPRecipientRefused as error:
            if not smtp.is_connected:
                raise
            refused.append(Refusal(address=address, reason=_answer(error, login)))
    return tuple(refused)


def _answer(error: aiosmtplib.SMTPResponseException, login: Login) -> str:
    return one_line(f"{error.code} {error.message.replace(login.secret.get_secret_value(), '…')}")[:300]
