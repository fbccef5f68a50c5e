"""The `gatepost` command, run as a person runs it."""

import asyncio
from subprocess import PIPE, CompletedProcess

from tests.support.bots import GATEPOST, ROOT, clean_environment


async def start(*arguments, cwd, env=None, command=GATEPOST, **options):
    env = clean_environment() | {"PYTHONPATH": str(ROOT)} | (env or {})
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    return await asyncio.create_subprocess_exec(*command, *arguments, cwd=cwd, env=env, **pipes | options)


async def gatepost(*arguments, typed=(), **options):
    """`typed` are the lines on its standard input."""
    process = await start(*arguments, **options)
    try:
        out, err = await process.communicate("".join(f"{line}\n" for line in typed).encode())
    finally:
        if process.returncode is None:
            process.kill()
    assert b"Traceback" not in err, err.decode()
    return CompletedProcess(arguments, process.returncode, out.decode(), err.decode())
