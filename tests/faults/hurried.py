"""`gatepost run`, with hourly chores every few seconds, and finished jobs kept for the seconds given."""

import sys

from bot.background import Background
from bot.cli.main import app
from bot.jobs import Jobs

if __name__ == "__main__":
    every, forget = Background.every, Jobs.forget_finished
    Background.every = lambda self, seconds, *a, **k: every(self, 3 if seconds >= 3600 else seconds, *a, **k)
    Jobs.forget_finished = lambda self: forget(self, float(sys.argv[1]))
    app(["run"])
