"""The approval card: everything that will be sent, and in the end what happened."""

from agent.text import clip
from bot.mail.cards.text import plain_sections, size
from bot.slack.api import Json
from bot.slack.blocks import (
    DIVIDER,
    Message,
    actions,
    button,
    context,
    escape,
    header,
    mrkdwn,
    plain,
    section,
    when,
)
from schemas.approval import Approval, Proposal, Status

SEND, EDIT, DISCARD = "mail_send", "mail_edit", "mail_discard"

_HEADER_LIMIT = 150
_ENDINGS: dict[Status, str] = {
    "sending": "⏳ *Sending…*",
    "sent": "✅ *Sent* {when}",
    "failed": "❌ *Failed* {when}. Nothing went out: click Send to try again.",
    "unknown": "❓ *Outcome unknown.* It may have gone out, so I will not try again. Check with a recipient.",
    "discarded": "🗑️ *Discarded.* Nothing went out.",
    "superseded": "✏️ *Replaced* by a newer draft.",
    "expired": "⌛ *Expired.* Nothing went out.",
    "voided": "🚫 *Cancelled* when you were signed out. Nothing went out.",
}


def draft_card(approval: Approval) -> Message:
    proposal, status = approval.proposal, approval.status
    if status in ("discarded", "superseded"):
        ending = _ENDINGS[status]
        return Message(ending, [context(mrkdwn(ending), plain(summary(proposal)))])
    blocks = [*_envelope(proposal), DIVIDER, *_content(proposal), DIVIDER]
    if status == "pending":
        text = f"Draft for your approval: {escape(summary(proposal))}"
    else:
        text = _ENDINGS[status].format(when=when(approval.changed_at))
        blocks += [section(mrkdwn(text)), *plain_sections(_outcome(approval))]
    if approval.waiting:
        blocks += plain_sections("\n".join(_warnings(proposal)))
        blocks += [
            actions(
                button("Send", SEND, approval.id, "primary"),
                button("Edit", EDIT, approval.id),
                button("Discard", DISCARD, approval.id),
            ),
            context(mrkdwn(f"Nothing leaves until you click Send. Good until {when(approval.expires_at)}.")),
        ]
    return Message(text, blocks)


def summary(proposal: Proposal) -> str:
    first, *others = proposal.draft.recipients
    more = f" and {len(others)} more" if others else ""
    return f"“{clip(proposal.draft.subject, 100) or '(no subject)'}” to {first}{more}"


def _envelope(proposal: Proposal) -> list[Json]:
    draft = proposal.draft
    fits = len(draft.subject) <= _HEADER_LIMIT
    lines = {
        "From": f"{draft.sender_name} <{draft.sender}>" if draft.sender_name else draft.sender,
        "To": ", ".join(draft.to),
        "Cc": ", ".join(draft.cc),
        "Bcc": ", ".join(draft.bcc),
        "Subject": "" if fits else draft.subject,
    }
    about = proposal.why
    if not about and (original := proposal.original):
        about = f"↩ In reply to {clip(original.sender.name or original.sender.address, 100)}"
    return [
        header(draft.subject or "(no subject)"),
        *([context(plain(about))] if about else []),
        *plain_sections("\n".join(f"{name}: {value}" for name, value in lines.items() if value)),
    ]


def _content(proposal: Proposal) -> list[Json]:
    files = "\n".join(f"📎 {file.filename} ({size(file.size)})" for file in proposal.files)
    return (plain_sections(proposal.draft.body) or [context(plain("(no text)"))]) + plain_sections(files)


def _warnings(proposal: Proposal) -> list[str]:
    warnings = []
    if proposal.strangers is None:
        warnings.append("⚠️ I could not check whether you have written to these recipients before.")
    elif proposal.strangers:
        warnings.append(f"⚠️ New recipient: you have never written to {_some(proposal.strangers)}.")
    if (original := proposal.original) and original.redirected_to:
        warnings.append(
            f"⚠️ Reply-To differs from the sender: the mail came from {clip(original.sender.address, 254)}, "
            f"but asks for replies to go to {_some(original.redirected_to)}."
        )
    return warnings


def _some(addresses: tuple[str, ...]) -> str:
    return clip(", ".join(addresses), 5000)


def _outcome(approval: Approval) -> str:
    if not (outcome := approval.outcome) or approval.status == "sending":
        return ""
    by_reason: dict[str, list[str]] = {}
    for refusal in outcome.refused:
        by_reason.setdefault(clip(refusal.reason, 100), []).append(refusal.address)
    refused = [f"⚠️ Refused, so not delivered to {', '.join(who)}: {why}" for why, who in by_reason.items()]
    return "\n".join([outcome.reason, *refused]).strip()
