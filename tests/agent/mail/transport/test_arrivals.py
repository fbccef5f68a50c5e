import datetime as dt

import pytest

from schemas.mail import Cursor
from tests.support.mail_servers import ME, raw_mail

NOW = dt.datetime.now(dt.UTC)


def mails(prefix, count):
    return [raw_mail(f"{prefix}{number}") for number in range(count)]


async def drain(box, cursor, limit=500):
    subjects, more = [], True
    while more:
        arrivals = await box.arrivals(Cursor.model_validate_json(cursor.model_dump_json()), limit)
        subjects += [mail.subject for mail in arrivals.mails]
        cursor, more = arrivals.cursor, arrivals.more
    return subjects, cursor


async def test_each_arrival_is_given_once(box, deliver):
    deliver(*mails("old", 2))
    nothing, cursor = await drain(box, await box.cursor())
    deliver(*mails("new", 5))
    new, cursor = await drain(box, cursor, limit=2)
    assert (nothing, new) == ([], ["new0", "new1", "new2", "new3", "new4"])
    assert (await drain(box, cursor))[0] == []


async def test_undoing_an_archive_is_no_arrival(box, deliver):
    deliver(raw_mail())
    cursor = await box.cursor()
    await box.unarchive(await box.archive((await box.newest())[0].ref))
    assert (await drain(box, cursor))[0] == []


@pytest.mark.parametrize("old", [0, 3, 120])
@pytest.mark.parametrize("rebuild", [{}, {"keep_times": False}, {"keep_order": False}])
async def test_a_new_uidvalidity_neither_repeats_nor_skips(box, deliver, mail_server, old, rebuild):
    deliver(*mails("old", old), arrived=NOW - dt.timedelta(hours=3))
    cursor = await box.cursor()
    deliver(*mails("before", 2), arrived=NOW - dt.timedelta(hours=1))
    mail_server.renumber(ME, **rebuild)
    deliver(raw_mail("after"))
    found, following = await drain(box, cursor)
    assert following.uidvalidity != cursor.uidvalidity
    assert sorted(found) == ["after", "before0", "before1"]
    deliver(raw_mail("later"))
    assert (await drain(box, following))[0] == ["later"]


@pytest.mark.parametrize("old", [3, 120])
async def test_mail_of_the_cursors_own_second_survives_renumbering(box, deliver, mail_server, old):
    deliver(*mails("old", old), arrived=NOW)
    cursor = await box.cursor()
    deliver(raw_mail("new"), arrived=NOW)
    mail_server.renumber(ME)
    assert (await drain(box, cursor))[0] == ["new"]
