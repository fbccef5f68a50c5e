"""`/mail`. Wherever it is typed, mail appears only in the person's own DM."""

from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from agent.mail.credentials import without_secret
from agent.mail.drafting import MAX_SIGNATURE_CHARS
from bot.mail import writing
from bot.mail.cards import account as cards
from bot.mail.cards.inbox import COMPOSE
from bot.mail.cards.text import plain_sections
from bot.mail.errands import Errand, interaction_key
from bot.mail.office import Office, actor
from bot.mail.signin import SignIn
from bot.mail.talking import is_password
from bot.slack.api import Json
from bot.slack.blocks import Message, mrkdwn, section, submitted
from bot.slack.reading import decode

_IN_DM = "I will answer in our direct messages."
_DROPPED = "That looked like a password, so I dropped it unread. To sign in, use `/mail login` and its form."


def install(app: AsyncApp, office: Office, sign_in: SignIn) -> None:
    office.errands.register("mail.signature", partial(_set_signature, office))

    @app.command("/mail")
    async def command(ack: AsyncAck, body: Json) -> None:
        answer = await _obey(office, sign_in, body)
        in_dm = body.get("channel_id", "").startswith("D") and answer == _IN_DM
        await (ack(answer) if answer and not in_dm else ack())

    @app.view(cards.SIGNATURE_FORM)
    async def signature(ack: AsyncAck, body: Json, view: Json) -> None:
        data = {"text": submitted(view).get("signature") or ""}
        await office.errands.start("mail.signature", actor(body), interaction_key(body), data)
        await ack()


async def _obey(office: Office, sign_in: SignIn, body: Json) -> str:
    """What to tell the person at once, if anything."""
    user, key = actor(body), interaction_key(body)
    word, rest = [*decode(body.get("text") or "").split(maxsplit=1), "", ""][:2]
    start = partial(office.errands.start, user=user, key=key)
    match word.lower(), rest.strip():
        case ("" | "inbox" | "list", ""):
            await start("mail.list")
        case "search", words if words:
            account = await office.accounts.store.get(user)
            if account and without_secret(words, account.secret.get_secret_value()) != words:
                return _DROPPED
            await start("mail.list", data={"search": words})
        case "compose", _ if not await office.accounts.store.get(user):
            await start("mail.list")
        case "compose", to:
            await writing.open_form(office, body, COMPOSE, {"to": to[:1000]})
            return ""
        case ("login" | "signin", extra):
            await sign_in.open_form(body)
            return _DROPPED if " " in extra or await is_password(office, user, extra[:1000]) else ""
        case ("logout" | "signout", _):
            await office.services.jobs.enqueue("mail.logout", user, key)
        case "digest", time:
            await start("mail.plan_digest", data={"time": time[:50]})
        case "signature", "":
            await office.open_form(body, cards.signature_form(await office.drafting.signature(user)))
            return ""
        case "signature", text:
            await start(
                "mail.signature", data={"text": "" if text.lower() in ("off", "none", "clear") else text}
            )
        case _ if word != "help" and await is_password(office, user, f"{word} {rest}"[:1000]):
            return _DROPPED
        case _:
            return cards.help_text(chat=bool(office.services.model))
    return _IN_DM


async def _set_signature(office: Office, errand: Errand) -> None:
    if len(errand.data["text"]) > MAX_SIGNATURE_CHARS:
        text, shown = (
            f"A signature can be at most {MAX_SIGNATURE_CHARS:,} characters. Yours is unchanged.",
            "",
        )
    else:
        await office.drafting.set_signature(errand.user, errand.data["text"])
        shown = await office.drafting.signature(errand.user)
        text = (
            "Saved. New drafts will end with this signature:"
            if shown
            else "Your drafts have no signature now."
        )
    await office.errands.say(errand, Message(text, [section(mrkdwn(text)), *plain_sections(shown)]))
