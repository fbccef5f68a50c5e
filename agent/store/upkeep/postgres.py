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
    _connect(settings, "pg_dump", "--format=custom", f"--file={folder / DUMP_FILE}")


def load(settings: Settings, folder: Path, afterwards: list[str]) -> None:
    """The dump and the statements that follow it are one transaction."""
    script = f"--file={folder / 'restore.sql'}"
    _run("pg_restore", "--no-owner", "--no-privileges", "--no-comments", script, str(folder / DUMP_FILE))
    commands = [f"--command={statement}" for statement in ("RESET search_path", *afterwards)]
    _connect(
        settings, "psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", script, *commands
    )


def _connect(settings: Settings, tool: str, *arguments: str) -> None:
    url = database_url(settings)
    # Other users can read a command line, so the password goes by the environment.
    password = url.password or url.normalized_query.get("password", [""])[0]
    public = url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
    address = public.render_as_string().replace("+", "%20")
    _run(tool, "--no-password", f"--dbname={address}", *arguments, password=password)


def _run(tool: str, *arguments: str, password: str = "") -> None:
    if not shutil.which(tool):
        raise GatepostError(f"There is no {tool}. Install postgresql-client, no older than the server.")
    env = os.environ | ({"PGPASSWORD": password} if password else {})
    done = subprocess.run([tool, *arguments], env=env, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").partition("\n")[0] or f"exit status {done.returncode}"
        raise GatepostError(f"{tool} failed, and changed nothing: {cause}")
