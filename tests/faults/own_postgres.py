"""A Postgres server that a test may stop and start."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.bots import free_port

_INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
PROGRAMS = _INITDB and Path(_INITDB).resolve().parent
_USER = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.


class OwnPostgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def crash(self, *, check=True):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate", check=check)

    def _run(self, program, *arguments, check=True):
        command = [PROGRAMS / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=_USER, check=check, stdout=subprocess.DEVNULL)


@contextmanager
def own_postgres():
    with tempfile.TemporaryDirectory() as folder:
        if _USER:
            shutil.chown(folder, _USER)
        server = OwnPostgres(folder)
        try:
            server.start()
            yield server
        finally:
            server.crash(check=False)
