import datetime as dt
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from agent.mail.digest import after_digest, next_due
from schemas.account import Digest, DigestPlan
from schemas.mail import Cursor

CURSOR = Cursor(uidvalidity=1, last_uid=0)
EMPTY = Digest(items=[], newsletters=0, automatic=0, unlisted=0, cursor=CURSOR)
ZONES = st.sampled_from(["Europe/London", "America/New_York", "Australia/Lord_Howe", "Asia/Shanghai"])
NEW_YEAR = dt.datetime(2027, 1, 1, tzinfo=dt.UTC).timestamp()


@given(ZONES.map(ZoneInfo), st.integers(0, 23), st.sampled_from([0, 30, 59]), st.integers(0, 600))
def test_a_year_of_digests_has_one_a_day_whatever_the_clocks_do(zone, hour, minute, lateness):
    at = dt.time(hour, minute)
    plan = DigestPlan(at=at, due_at=next_due(at, zone, NEW_YEAR, None), address="", cursor=CURSOR)
    times = []
    for _ in range(365):
        times.append(dt.datetime.fromtimestamp(plan.due_at, zone))
        plan = after_digest(plan, EMPTY, zone, plan.due_at + lateness)
    assert [(time.date() - times[0].date()).days for time in times] == list(range(365))
    assert sum(time.time() != at for time in times) <= 1  # The day on which that time does not exist.


def test_days_of_downtime_give_one_digest_and_not_one_for_each():
    plan = DigestPlan(at=dt.time(9), due_at=int(NEW_YEAR + 9 * 3600), address="", cursor=CURSOR)
    following = after_digest(plan, EMPTY, dt.UTC, NEW_YEAR + 3 * 86400 + 8 * 3600)
    assert following.due_at == NEW_YEAR + 4 * 86400 + 9 * 3600
