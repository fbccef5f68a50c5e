"""Mail that reached the inbox after a cursor, each once, even if the server renumbers the folder."""

import datetime as dt
from itertools import islice

from agent.mail.transport import listing
from agent.mail.transport.imap import Connection
from agent.mail.transport.listing import Entry, fingerprint
from schemas.mail import Arrivals, Cursor

_REMEMBERED = 500
_REMEMBERED_AT_START = 100


def current(imap: Connection) -> Cursor:
    imap.select("INBOX")
    last = list(islice(listing.latest(imap, [], _REMEMBERED_AT_START), _REMEMBERED_AT_START))
    return _past(Cursor(uidvalidity=imap.uidvalidity, last_uid=0), last[::-1])


def since(imap: Connection, cursor: Cursor, limit: int) -> Arrivals:
    imap.select("INBOX")
    if imap.uidvalidity != cursor.uidvalidity:
        return _after_renumbering(imap, cursor)
    # "n:*" matches the last mail even when its UID is below n.
    found = listing.uids(imap, ["UID", f"{cursor.last_uid + 1}:*"]) if imap.count else []
    waiting = [uid for uid in found if uid > cursor.last_uid]
    entries = list(listing.entries(imap, waiting[:limit]))
    # A mail that was archived and brought back has a new UID, but is no news.
    known = set(cursor.recent)
    mails = tuple(entry.summary for entry in entries if fingerprint(entry.summary) not in known)
    return Arrivals(mails=mails, cursor=_past(cursor, entries), more=len(waiting) > limit)


def _past(cursor: Cursor, entries: list[Entry]) -> Cursor:
    recent = dict.fromkeys([*cursor.recent, *(fingerprint(entry.summary) for entry in entries)])
    return Cursor(
        uidvalidity=cursor.uidvalidity,
        last_uid=max([cursor.last_uid, *(entry.summary.ref.uid for entry in entries)]),
        arrived=max(filter(None, [cursor.arrived, *(entry.arrived for entry in entries)]), default=None),
        recent=tuple(recent)[-_REMEMBERED:],
    )


def _after_renumbering(imap: Connection, cursor: Cursor) -> Arrivals:
    """A rebuilt folder keeps its arrival times, its order, or both. All that is new is given at once."""
    known = {mark: position for position, mark in enumerate(cursor.recent)}
    knows_all, last_arrival = len(known) < _REMEMBERED_AT_START, cursor.arrived
    # SINCE counts whole days, in the server's time zone.
    days: listing.Criteria = ["SINCE", (last_arrival - dt.timedelta(days=1)).date()] if last_arrival else []
    top = next(listing.latest(imap, [], 1), None)
    new: list[Entry] = []
    tied: list[Entry] = []
    recognised: list[int] = []
    for entry in listing.latest(imap, days, 200):
        if (position := known.get(fingerprint(entry.summary))) is not None:
            recognised.append(position)
            if last_arrival and entry.arrived > last_arrival:
                break  # The times were reset, so the order must tell: all before this is old.
        elif last_arrival is None or entry.arrived > last_arrival:
            new.append(entry)
        elif entry.arrived == last_arrival and (knows_all or not recognised):
            tied.append(entry)
    # Times are in whole seconds. Within the cursor's last one, only the order can tell new from forgotten.
    if knows_all or recognised == sorted(recognised, reverse=True):
        new += tied
    new.sort(key=lambda entry: (entry.arrived, entry.summary.ref.uid))
    start = cursor.model_copy(
        update={"uidvalidity": imap.uidvalidity, "last_uid": top.summary.ref.uid if top else 0}
    )
    return Arrivals(mails=tuple(entry.summary for entry in new), cursor=_past(start, new))
