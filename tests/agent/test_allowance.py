from types import SimpleNamespace

from agent import allowance


def test_calls_come_back_an_hour_after_each_was_made(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(allowance, "time", clock)
    hour = allowance.Allowance(2)
    taken = []
    for clock.now in (0, 1800, 3599, 3601, 3602, 9000):
        taken.append(hour.take("ada"))
    assert taken == [0, 1, None, 1, None, 0]
    assert hour.take("ben") == 0
