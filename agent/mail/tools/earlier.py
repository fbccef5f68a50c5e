"""How a `send_email` call stands to the conversation's earlier drafts: a new version, or a repeat."""

from collections.abc import Iterable
from contextlib import suppress

from agent.mail.drafting import BadDraft
from agent.mail.recall import topic
from agent.mail.tools.arguments import SendEmail
from agent.mail.tools.workbench import Workbench
from agent.mail.transport.compose import FORWARD_MARK
from schemas.approval import Approval
from schemas.mail_text import bare_address, one_line


def addresses(given: Iterable[str]) -> set[str]:
    found = set()
    for address in given:
        with suppress(ValueError):  # The draft will name it.
            found.add(bare_address(address).lower())
    return found


def revised(bench: Workbench, given: SendEmail, drafts: list[Approval]) -> Approval | None:
    """The draft that the model named, or an earlier turn's to the same people that is plainly this mail."""
    waiting = [approval for approval in drafts if approval.waiting]
    if named := next((approval for approval in waiting if approval.id == given.replaces), None):
        return named
    for approval in waiting:
        old = approval.proposal.draft
        same_people = addresses(given.to) & addresses(old.to)
        same_mail = topic(old.subject) == topic(given.subject) or old.body == given.body.strip()
        earlier_turn = approval.id not in bench.drafted
        if same_people and same_mail and earlier_turn and not is_about_another(bench, given, approval):
            return approval
    return None


def is_about_another(bench: Workbench, given: SendEmail, approval: Approval) -> bool:
    """Whether the call names a mail to forward or answer that is not this draft's."""
    draft = approval.proposal.draft
    if given.forward_id:
        named = bench.seen(given.forward_id).pointer.message_id
        return not is_forward(approval) or named != next(reversed(draft.references), None)
    return bool(given.reply_to_id and bench.seen(given.reply_to_id).pointer.message_id != draft.in_reply_to)


def is_forward(approval: Approval) -> bool:
    draft = approval.proposal.draft
    return not draft.in_reply_to and (bool(draft.references) or FORWARD_MARK in draft.body)


def widens(given: SendEmail, approval: Approval) -> bool:
    """Whether the call makes a reply to all of a reply to one."""
    return bool(given.reply_all and given.reply_to_id and not approval.proposal.draft.cc)


async def repeated(bench: Workbench, given: SendEmail, drafts: list[Approval]) -> list[Approval]:
    """The drafts to which the call adds nothing."""
    body = one_line(await bench.context.drafting.signed(bench.user, given.body.partition(FORWARD_MARK)[0]))

    def is_same(approval: Approval) -> bool:
        draft = approval.proposal.draft
        people = ((given.to, draft.to), (given.cc, draft.cc), (given.bcc, draft.bcc))
        files = {file.filename for file in approval.proposal.files}
        return (
            one_line(draft.body.partition(FORWARD_MARK)[0]) == body
            and topic(draft.subject) == topic(given.subject)
            and all(new is None or addresses(new) == addresses(old) for new, old in people)
            and files.issuperset(given.attachments or ())
            and not is_about_another(bench, given, approval)
        )

    return [] if bench.recall.fresh_files() else list(filter(is_same, drafts))


def refuse_if_turned_down(given: SendEmail, repeats: list[Approval]) -> None:
    """The newest decides. Offered again, an old text would also take the place of the person's edit."""
    if repeats and repeats[0].status in ("discarded", "superseded") and not given.again:
        raise BadDraft(
            "They already discarded or changed this very mail. Do not offer it again, "
            "unless their last message asks to have it back: then set again."
        )


def warning(repeats: list[Approval]) -> str:
    statuses = {approval.status for approval in repeats}
    if "sent" in statuses:
        return "⚠️ You have already sent this same mail."
    return "⚠️ This same mail may already have gone out." if statuses & {"sending", "unknown"} else ""
