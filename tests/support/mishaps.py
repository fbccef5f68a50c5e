"""Runs a function in a process that is killed part of the way, or whose disk is full."""

import itertools
import multiprocessing
import os
import resource
import signal
import sys
from concurrent.futures import ProcessPoolExecutor

import sqlalchemy as sa

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["agent.store.upkeep.rotation", "agent.store.upkeep.restore", "psycopg"])


def killed_at(step, function, *arguments):
    """`kill -9` just before the n-th rename or commit. False if the function ended before that."""
    process = _PROCESSES.Process(target=_dying, args=(step, function, arguments))
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def with_room_for(size, function, *arguments):
    """No file can grow past `size` bytes."""
    limit = (resource.RLIMIT_FSIZE, (size, size))
    with ProcessPoolExecutor(1, _PROCESSES, resource.setrlimit, limit) as pool:
        return pool.submit(function, *arguments).result()


def _dying(step, function, arguments):
    steps = itertools.count(1)

    def count(*_):
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(lambda event, _: event == "os.rename" and count())
    sa.event.listen(sa.Engine, "commit", count)
    function(*arguments)
