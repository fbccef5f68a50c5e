"""`send_email`, which sends nothing: it freezes a draft and starts its approval."""

import json
import re
from typing import Any

from agent.mail.drafting import Author, BadDraft, draft_id
from agent.mail.recall import SharedFile, topic
from agent.mail.tools import earlier
from agent.mail.tools.arguments import SendEmail
from agent.mail.tools.workbench import Workbench
from agent.mail.transport.compose import FORWARD_MARK
from agent.mail.transport.quotes import REPLY_PREFIX
from schemas.approval import Approval
from schemas.mail import MAX_ATTACHMENT_BYTES, MIME_TYPE_PATTERN, Attachment, MailSummary, SearchQuery

_MOST_DRAFTS_A_TURN = 10


async def send_email(bench: Workbench, given: SendEmail) -> str:
    context = bench.context
    # From the arguments and not the call's id: a model that repeats itself gets the same card.
    new_id = draft_id(context.place.conversation, bench.turn, json.dumps(given.model_dump()))
    if new_id not in bench.drafted:
        if len(bench.drafted) == _MOST_DRAFTS_A_TURN:
            raise BadDraft(f"One request can make at most {_MOST_DRAFTS_A_TURN} drafts.")
        if not await context.drafting.resume(new_id):
            await _draft(bench, new_id, given)
        bench.drafted.append(new_id)
    return f"Draft {new_id} was shown on a card, for them to decide. Its state is in the list of drafts."


async def _draft(bench: Workbench, new_id: str, given: SendEmail) -> None:
    drafts = await bench.context.drafts.in_conversation(bench.context.place)
    repeated = await earlier.repeated(bench, given, drafts)
    earlier.refuse_if_turned_down(given, repeated)
    old = earlier.revised(bench, given, drafts)
    if old and not earlier.is_about_another(bench, given, old) and not earlier.widens(given, old):
        await _revise(bench, new_id, old, given)
    else:
        await _write(bench, new_id, given, old, earlier.warning(repeated))
    if made := await bench.context.drafts.get(new_id):  # Only now: a refused call leaves files for the next.
        bench.recall.use_files({file.filename for file in made.proposal.files})


async def _write(bench: Workbench, new_id: str, given: SendEmail, old: Approval | None, why: str) -> None:
    """Of `old`, which it replaces, the copies stay, and the files unless they came with a forward."""
    fields = (old.proposal.draft.model_dump(include={"cc", "bcc"}) if old else {}) | _fields(given)
    present = await bench.context.drafts.files(old) if old and not earlier.is_forward(old) else ()
    fields["attachments"] = await _attachments(bench, given.attachments, present)
    forwarded = bench.seen(given.forward_id) if given.forward_id else None
    if not given.reply_to_id:
        forwarded = forwarded or bench.recall.forwarded_by(given.subject)
    await bench.context.drafting.write(
        new_id,
        Author(bench.context.place, bench.context.owner.name),
        given.body,
        answering=None if forwarded else await _answered(bench, given),
        reply_all=given.reply_all,
        forwarding=await bench.read(forwarded) if forwarded else None,
        why=why,
        replaces=old.id if old else None,
        **{name: value for name, value in fields.items() if value},
    )


async def _revise(bench: Workbench, new_id: str, old: Approval, given: SendEmail) -> None:
    """What the model does not mention stays: the thread, copies, attachments and a forwarded text."""
    context = bench.context
    body = await context.drafting.signed(bench.user, given.body.partition(FORWARD_MARK)[0])
    _, mark, forwarded = old.proposal.draft.body.partition(FORWARD_MARK)
    await context.drafting.revise(
        new_id,
        context.place,
        old,
        body=f"{body}\n\n{mark}{forwarded}".strip("\n"),
        attachments=await _attachments(bench, given.attachments, await context.drafts.files(old)),
        **_fields(given),
    )


def _fields(given: SendEmail) -> dict[str, Any]:
    return given.model_dump(include={"to", "cc", "bcc", "subject"}, exclude_none=True)


async def _answered(bench: Workbench, given: SendEmail) -> MailSummary | None:
    to = earlier.addresses(given.to)
    if given.reply_to_id:
        return await bench.read(bench.seen(given.reply_to_id))
    if seen := bench.recall.answered_by(given.subject, to):
        return await bench.read(seen)
    if not (REPLY_PREFIX.match(given.subject) and to):
        return None
    # The person may have seen it in `/mail` or a digest, which the model has not.
    query = SearchQuery(sender=min(to), folder="inbox")
    found = await bench.context.accounts.use(bench.user, lambda box: box.search(query))
    return next((mail for mail in found if topic(mail.subject) == topic(given.subject)), None)


async def _attachments(
    bench: Workbench, names: list[str] | None, present: tuple[Attachment, ...]
) -> list[Attachment]:
    """With no names given: what the draft has, and what the person has just shared."""
    wanted = _to_fetch(bench, names, [file.filename for file in present])
    if sum(file.size for file in wanted) > MAX_ATTACHMENT_BYTES:
        raise BadDraft(f"Attachments can be at most {MAX_ATTACHMENT_BYTES // 2**20} MB in all.")
    renewed = {file.name for file in wanted}
    kept = [
        file for file in present if file.filename not in renewed and (names is None or file.filename in names)
    ]
    for file in wanted:
        known = re.fullmatch(MIME_TYPE_PATTERN, file.content_type)
        kind = file.content_type if known else "application/octet-stream"
        kept.append(
            Attachment(filename=file.name, content_type=kind, content=await bench.context.download(file))
        )
    return kept


def _to_fetch(bench: Workbench, names: list[str] | None, present: list[str]) -> list[SharedFile]:
    """A file that was just shared takes the place of the draft's own of that name."""
    fresh = bench.recall.fresh_files()
    if names is None:
        return fresh
    held = set(present) - {file.name for file in fresh}
    return [_shared(bench, name) for name in dict.fromkeys(names) if name not in held]


def _shared(bench: Workbench, name: str) -> SharedFile:
    for file in reversed(bench.recall.files):
        if name.casefold() in (file.name.casefold(), str(file.source.get("id")).casefold()):
            return file
    raise BadDraft("They shared no file of that name here. A mail's own attachments go with forward_id.")
