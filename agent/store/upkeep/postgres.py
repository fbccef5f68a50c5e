"""Postgres's own tools make and load its part of a backup."""

import os
import shutil
import subprocess
from pathlib import Path

from agent.errors import GatepostError
from agent.store.opening import database_url
from schemas.settings import Settings

DUMP_FILE = "postgres.dump"


def dump(settings: Settings, folder: Path) -> None:
    _run(settings, "pg_dump", "--format=custom", f"--file={folder / DUMP_FILE}")


def load(settings: Settings, folder: Path) -> None:
    options = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
    _run(settings, "pg_restore", *options, str(folder / DUMP_FILE))


def _run(settings: Settings, tool: str, *arguments: str) -> None:
    if not shutil.which(tool):
        raise GatepostError(
            f"{tool} is not on the PATH. Install postgresql-client, no older than the server."
        )
    url = database_url(settings)
    # Other users can read a command line, so the password goes by the environment.
    password = url.password or url.normalized_query.get("password", [""])[0]
    public = url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
    done = subprocess.run(
        [tool, "--no-password", f"--dbname={public.render_as_string().replace('+', '%20')}", *arguments],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").partition("\n")[0] or f"exit status {done.returncode}"
        raise GatepostError(f"{tool} failed, and changed nothing: {cause}")
