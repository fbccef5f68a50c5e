"""Signing in, help, and App Home."""

from collections.abc import Mapping, Sequence

from agent.mail.drafting import MAX_SIGNATURE_CHARS
from agent.mail.transport.providers import PROVIDERS
from bot.mail.cards.draft import summary
from bot.mail.cards.inbox import COMPOSE
from bot.slack.api import Json
from bot.slack.blocks import (
    DIVIDER,
    Message,
    actions,
    button,
    context,
    escape,
    form_field,
    header,
    link,
    modal,
    mrkdwn,
    plain,
    section,
    text_box,
    when,
)
from schemas.account import DigestPlan
from schemas.approval import Approval

SIGN_IN, INBOX = "mail_sign_in", "mail_inbox"
SIGN_IN_FORM, SIGNATURE_FORM = "mail_sign_in_form", "mail_signature_form"

OUTSIDER = "The mail agent is only for members of this workspace."
TYPED_PASSWORD = (
    "That looked like a password, so I dropped it unread. *Please delete that message*: Slack still has it. "
    "To sign in, use the form. To put a password in a mail, use `/mail compose`."
)
_COMMANDS = """\
`/mail` lists your inbox
`/mail search words` also takes `from:` `to:` `subject:` `since:2027-01-31` `before:` `in:folder` `is:unread`
`/mail compose` writes a mail
`/mail digest 09:00` sends a summary each day; `/mail digest off` stops it
`/mail signature` sets your signature
`/mail login` connects your mailbox
`/mail logout` erases your sign-in, drafts and conversations"""


def help_text(*, chat: bool) -> str:
    words = "Or just ask me here: _what's new?_, _tell Jane that Tuesday works_, _make it shorter_."
    ending = (
        words if chat else "No chat model is set up, so I understand only these commands and the buttons."
    )
    promise = "*Your mail stays in your DM with me, and nothing leaves until you click Send.*"
    return f"{promise}\n{_COMMANDS}\n{ending}"


def sign_in_buttons(others: Sequence[Json]) -> Json:
    return actions(button("Sign in", SIGN_IN, "password", "primary"), *others)


def with_sign_in(message: Message, others: Sequence[Json]) -> Message:
    return Message(
        message.text, [*(message.blocks or [section(mrkdwn(message.text))]), sign_in_buttons(others)]
    )


def sign_in_form(last: Mapping[str, str], others: Sequence[Json]) -> Json:
    known = [provider for provider in PROVIDERS if provider.password_url]
    pages = " · ".join(link(provider.password_url or "", provider.name) for provider in known)
    blank = f"Filled in for you for {', '.join(provider.name for provider in known)}."
    return modal(
        "Sign in to your mailbox",
        [
            *([actions(*others), DIVIDER] if others else []),
            form_field(
                "address", "Email address", text_box(last.get("address"), placeholder="you@example.com")
            ),
            form_field(
                "password",
                "App password",
                text_box(),
                hint="Slack cannot hide what you type. It is stored encrypted, and no model ever sees it.",
            ),
            context(mrkdwn(f"Get an app password from {pages}")),
            *(
                form_field(
                    name,
                    f"{name.upper()} server",
                    text_box(last.get(name), placeholder=f"{name}.example.com:{port}"),
                    optional=True,
                    hint=blank if name == "imap" else "",
                )
                for name, port in (("imap", 993), ("smtp", 465))
            ),
        ],
        callback_id=SIGN_IN_FORM,
        submit="Sign in",
    )


def signature_form(signature: str) -> Json:
    box = text_box(signature, multiline=True) | {"max_length": MAX_SIGNATURE_CHARS}
    hint = "It ends each new draft, and is shown on the card. Leave it empty for none."
    field = form_field("signature", "Signature", box, optional=True, hint=hint)
    return modal("Your signature", [field], callback_id=SIGNATURE_FORM, submit="Save")


def home_signed_out(others: Sequence[Json]) -> list[Json]:
    invitation = "Not signed in. Connect your mailbox to read and answer mail from Slack."
    return [header("Your mail"), section(plain(invitation)), sign_in_buttons(others)]


def home(address: str, plan: DigestPlan | None, waiting: Sequence[tuple[Approval, str]]) -> list[Json]:
    """Each waiting draft comes with the address of its card."""
    digest = f"Digest each day at {plan.at:%H:%M}." if plan else "No daily digest: try `/mail digest 09:00`."
    blocks = [
        header("Your mail"),
        section(mrkdwn(f"Signed in as *{escape(address)}*. {digest}")),
        actions(button("Inbox", INBOX, "inbox"), button("Compose", COMPOSE, "new")),
    ]
    for approval, url in waiting:
        state = "Failed" if approval.status == "failed" else "Waiting for you"
        where = mrkdwn(f"{link(url, state)} until {when(approval.expires_at)}")
        blocks.append(context(plain(f"✉️ {summary(approval.proposal)}"), where))
    return blocks if waiting else [*blocks, context(plain("No drafts are waiting."))]
