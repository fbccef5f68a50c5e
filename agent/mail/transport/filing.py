"""The only changes Gatepost makes to a mailbox: archiving, undoing that, and the copy in Sent."""

from itertools import islice

from agent.mail.transport import compose, folders, listing, search
from agent.mail.transport.imap import Connection, gone
from schemas.mail import Draft, MailRef


def archive(imap: Connection, ref: MailRef) -> MailRef:
    folder = folders.with_role(folders.list_folders(imap), "archive", "all") or folders.create(
        imap, "Archive"
    )
    return _move(imap, ref, folder)


def unarchive(imap: Connection, ref: MailRef) -> MailRef:
    # Gmail's All Mail holds the inbox too: taking a mail out of it can delete it.
    keep_original = ref.folder == folders.with_role(folders.list_folders(imap), "all")
    return _move(imap, ref, "INBOX", keep_original=keep_original)


def _move(imap: Connection, ref: MailRef, folder: str, *, keep_original: bool = False) -> MailRef:
    imap.select_for(ref, writable=True)
    mail = listing.entry(imap, ref.uid).summary
    if ref.folder == folder:
        return ref
    if imap.client.has_capability("MOVE") and not keep_original:
        imap.client.move([ref.uid], folder)
    else:
        imap.client.copy([ref.uid], folder)
        if not keep_original:
            _delete(imap, ref.uid)
    if placed := imap.placed("COPYUID", folder):
        return placed
    imap.select(folder)
    criteria: listing.Criteria = (
        ["HEADER", "Message-ID", listing.term(mail.message_id)] if mail.message_id else []
    )
    for entry in islice(listing.latest(imap, criteria, 20), 20):
        if listing.fingerprint(entry.summary) == listing.fingerprint(mail):
            return entry.summary.ref
    raise gone()


def _delete(imap: Connection, uid: int) -> None:
    imap.client.delete_messages([uid])
    # A plain EXPUNGE would also destroy whatever else the person has marked deleted.
    if imap.client.has_capability("UIDPLUS"):
        imap.client.uid_expunge([uid])


def in_sent(imap: Connection, message_id: str) -> bool:
    sent = folders.with_role(folders.list_folders(imap), "sent")
    return bool(sent and search.find(imap, message_id, sent))


def save_sent_copy(imap: Connection, draft: Draft) -> MailRef | None:
    """Add the mail to Sent unless it is there. Gives the copy that this call made."""
    sent = folders.with_role(folders.list_folders(imap), "sent") or folders.create(imap, "Sent")
    imap.select(sent)
    if _recent_copies(imap, draft.message_id):
        return None
    imap.client.append(sent, compose.to_bytes(draft, with_bcc=True), flags=[b"\\Seen"])
    return imap.placed("APPENDUID", sent)


def withdraw_if_doubled(imap: Connection, ours: MailRef, message_id: str) -> bool:
    """Remove our copy once the provider has saved its own."""
    imap.select_for(ours, writable=True)
    copies = _recent_copies(imap, message_id)
    if doubled := ours.uid in copies and len(copies) > 1:
        _delete(imap, ours.uid)
    return doubled


def _recent_copies(imap: Connection, message_id: str) -> list[int]:
    # A mail just sent is near the end, which spares a search of years of Sent.
    last = ["UID", f"{imap.uid_at(imap.count - 1000)}:*"] if imap.count > 1000 else []
    return listing.uids(imap, [*last, "HEADER", "Message-ID", listing.term(message_id)])
