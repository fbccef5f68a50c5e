"""Finding mail: by a person's query, by Message-ID, by thread and by recipient."""

import imaplib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from agent.mail.transport import folders, listing
from agent.mail.transport.errors import BadServer, MailNotFound
from agent.mail.transport.imap import Connection
from agent.mail.transport.listing import Criteria, Entry, any_of, term
from schemas.mail import MailRef, MailSummary, SearchQuery

_THREAD_ROUNDS = 4
_IDS_PER_ROUND = 12
_MAX_THREAD = 200
_MAX_NEAR_MISSES = 200
_MAX_SCANNED = 5000


def newest(imap: Connection, folder: str, limit: int, unread_only: bool) -> list[MailSummary]:
    imap.select(folders.resolve(imap, folder))
    found = islice(listing.latest(imap, ["UNSEEN"] if unread_only else [], max(limit, 1)), limit)
    return [entry.summary for entry in sorted(found, key=lambda entry: entry.arrived, reverse=True)]


def search(imap: Connection, query: SearchQuery) -> list[MailSummary]:
    names = [folders.resolve(imap, query.folder)] if query.folder else folders.searchable(imap)
    found = [entry.summary for _ in _each_folder(imap, names) for entry in _matches(imap, query)]
    return sorted(_distinct(found), key=lambda mail: mail.date, reverse=True)[: query.limit]


def _each_folder(imap: Connection, names: Iterable[str | None]) -> Iterator[None]:
    for name in dict.fromkeys(filter(None, names)):
        with suppress(MailNotFound):
            imap.select(name)
            yield


def _distinct(mails: list[MailSummary]) -> list[MailSummary]:
    """Each mail from the first folder that has it. Gmail shows one mail under every label."""
    home: dict[str, str] = {}
    return [m for m in mails if home.setdefault(listing.fingerprint(m), m.ref.folder) == m.ref.folder]


def _criteria(query: SearchQuery) -> Criteria:
    parts: list[Criteria] = []
    if query.unread is not None:
        parts.append(["UNSEEN" if query.unread else "SEEN"])
    if query.since:
        parts.append(["SENTSINCE", query.since])
    if query.before:
        parts.append(["SENTBEFORE", query.before])
    parts += [["FROM", term(word)] for word in _words(query.sender)]
    parts += [any_of([["TO", term(word)], ["CC", term(word)]]) for word in _words(query.recipient)]
    parts += [["SUBJECT", term(word)] for word in _words(query.subject)]
    # Some servers match TEXT against the undecoded source, where an encoded subject is hidden.
    parts += [any_of([["SUBJECT", term(word)], ["TEXT", term(word)]]) for word in _words(query.words)]
    return [item for part in parts for item in part]


def _words(text: str) -> list[str]:
    """Words in any order; a "quoted phrase" as it stands."""
    return [phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s"<>]+)', text)] or text.split()


def _matches(imap: Connection, query: SearchQuery) -> list[Entry]:
    criteria = _criteria(query)
    try:
        return list(islice(listing.latest(imap, criteria, query.limit), query.limit))
    except imaplib.IMAP4.error as error:
        if "BADCHARSET" not in str(error):
            raise
    return _matches_by_scanning(imap, query)


def _matches_by_scanning(imap: Connection, query: SearchQuery) -> list[Entry]:
    """For servers that search in ASCII only, as Exchange does: match the headers here."""
    if not query.words.isascii():
        raise BadServer("This mail server searches bodies for ASCII text only. Search by subject or sender.")
    rest = query.model_copy(update={"sender": "", "recipient": "", "subject": ""})
    found = []
    for scanned, entry in enumerate(listing.latest(imap, _criteria(rest), 200)):
        if scanned == _MAX_SCANNED:
            raise BadServer("This mail server is slow to search for non-ASCII text. Narrow it with dates.")
        mail = entry.summary
        recipients = " ".join(map(str, mail.to + mail.cc))
        pairs = (
            (query.sender, str(mail.sender)),
            (query.recipient, recipients),
            (query.subject, mail.subject),
        )
        if all(word.casefold() in text.casefold() for wanted, text in pairs for word in _words(wanted)):
            found.append(entry)
        if len(found) == query.limit:
            break
    return found


def with_message_id(imap: Connection, message_id: str) -> Iterator[MailSummary]:
    """In the selected folder, newest first."""
    found = listing.latest(imap, ["HEADER", "Message-ID", term(message_id)], 20)
    return (entry.summary for entry in found if entry.summary.message_id == message_id)


def find(imap: Connection, message_id: str, folder: str | None) -> MailSummary | None:
    names = [folders.resolve(imap, folder)] if folder else folders.searchable(imap)
    return next((mail for _ in _each_folder(imap, names) for mail in with_message_id(imap, message_id)), None)


def _links(mail: MailSummary) -> list[str]:
    """The ids that tie a mail to its thread, the most telling first."""
    ids = (*mail.references[:1], mail.message_id, mail.in_reply_to, *reversed(mail.references))
    return [link for link in ids if link]


def thread(imap: Connection, ref: MailRef) -> list[MailSummary]:
    """Oldest first. Some programs send In-Reply-To alone, so each find is followed up in turn."""
    known = folders.list_folders(imap)
    names = [
        ref.folder,
        "INBOX",
        folders.with_role(known, "sent"),
        folders.with_role(known, "archive", "all"),
    ]
    imap.select_for(ref)
    mails = {ref: listing.entry(imap, ref.uid).summary}
    asked: set[str] = set()
    for _round in range(_THREAD_ROUNDS):
        links = dict.fromkeys(link for mail in mails.values() for link in _links(mail))
        ids = [link for link in links if link not in asked][:_IDS_PER_ROUND]
        if not ids:
            break
        asked.update(ids)
        fields = ("Message-ID", "In-Reply-To", "References")
        criteria = any_of([["HEADER", field, term(link)] for link in ids for field in fields])
        before = len(mails)
        for _ in _each_folder(imap, names):
            for entry in islice(listing.latest(imap, criteria, _MAX_THREAD), _MAX_THREAD):
                if asked.intersection(_links(entry.summary)):
                    mails[entry.summary.ref] = entry.summary
        if len(mails) == before:
            break
    return sorted(_distinct(list(mails.values())), key=lambda mail: (mail.date, len(mail.references)))


def never_written_to(imap: Connection, addresses: list[str]) -> list[str]:
    sent = folders.with_role(folders.list_folders(imap), "sent")
    if not sent:
        return addresses
    imap.select(sent)
    written: set[str] = set()
    for address in addresses:
        if address.lower() in written or not address.isascii():
            continue
        # The server matches substrings, so it takes jimbob@ for bob@.
        criteria = any_of([[field, term(address)] for field in ("TO", "CC", "BCC")])
        for entry in islice(listing.latest(imap, criteria, 10), _MAX_NEAR_MISSES):
            written.update(to.address.lower() for to in entry.summary.to + entry.summary.cc + entry.bcc)
            if address.lower() in written:
                break
    return [address for address in addresses if address.lower() not in written]
