"""`gatepost run`, with its rare chores far more often, and finished jobs kept for the seconds given."""

import sys

from bot.background import Background
from bot.cli.main import app
from bot.jobs import Jobs

SECONDS = {3600: 3, 600: 60}

if __name__ == "__main__":
    every, forget = Background.every, Jobs.forget_finished
    Background.every = lambda self, seconds, *a, **k: every(self, SECONDS.get(seconds, seconds), *a, **k)
    Jobs.forget_finished = lambda self: forget(self, float(sys.argv[1]))
    app(["run"])
