"""The buttons that start an OAuth sign-in, and the form that finishes it."""

from agent.mail.oauth import MINUTES
from bot.slack import blocks
from bot.slack.api import Json
from schemas.mail import OAuthProvider

FORM = "mail_oauth_code"
START = "mail_oauth_start:"


def sign_in_button(provider: OAuthProvider) -> Json:
    return blocks.button(f"Sign in with {provider.title()}", START + provider, provider)


def code_form(provider: OAuthProvider, url: str) -> Json:
    name = provider.title()
    return blocks.modal(
        f"Sign in with {name}",
        [
            blocks.section(blocks.mrkdwn(f"*1. Allow access to your mail at {name}*")),
            blocks.actions(
                blocks.button(f"Open {name}", "mail_oauth_open", provider, "primary") | {"url": url},
                blocks.button("New link", START + provider, provider),
            ),
            blocks.context(blocks.plain(f"The link is yours alone. It works once, for {MINUTES} minutes.")),
            blocks.form_field(
                "code",
                "2. Paste the code that your browser then shows",
                blocks.text_box(placeholder="XXXX-XXXX"),
            ),
        ],
        callback_id=FORM,
        submit="Sign in",
    )
