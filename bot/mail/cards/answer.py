"""The agent's answer. Where the model fell short, the ways that need no model come with it."""

from agent.mail.chat import Answer
from agent.text import clip
from bot.mail.cards.account import INBOX
from bot.mail.cards.inbox import COMPOSE
from bot.mail.cards.text import markdown_sections, to_mrkdwn
from bot.slack.blocks import Message, actions, button, context, escape, plain, section

_MOST_SECTIONS = 40


def answer_card(answer: Answer) -> Message:
    by_hand = actions(button("Inbox", INBOX, "inbox"), button("Compose", COMPOSE, "new"))
    if answer.trouble:
        return Message(escape(answer.trouble), [section(plain(answer.trouble)), by_hand])
    blocks = markdown_sections(answer.text)[:_MOST_SECTIONS]
    if answer.caveat:
        blocks += [context(plain(answer.caveat)), by_hand]
    return Message(clip(to_mrkdwn(answer.text), 3000) or "…", blocks)
