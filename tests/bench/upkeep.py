"""Backup, restore, key rotation and `--help`, as whole commands: python -m tests.bench.upkeep"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

from tests.bench.arena import show
from tests.bench.queue import fill
from tests.support.commands import gatepost


async def seconds(*arguments, **options):
    started = time.perf_counter()
    done = await gatepost(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


async def measure(count):
    with tempfile.TemporaryDirectory() as folder:
        first, second = ({"GATEPOST_DATA_DIR": f"{folder}/{name}"} for name in ("first", "second"))
        await fill(first, ["C1"], ["U1"], count)
        times = {
            "backup": await seconds("backup", "backup.zip", cwd=folder, env=first),
            "restore": await seconds("restore", "backup.zip", cwd=folder, env=second),
            "rotate-key": await seconds("rotate-key", cwd=folder, env=second),
        }
        size = {"size of the backup": f"{Path(folder, 'backup.zip').stat().st_size / 1e6:.0f} MB"}  # noqa: ASYNC240
    return {name: f"{took:.1f} s" for name, took in times.items()} | size


async def main(sizes):
    helps = sorted([await seconds("--help", cwd=".") for _ in range(11)])
    print(f"gatepost --help: {helps[5] * 1000:.0f} ms, median of 11")
    show("Upkeep on SQLite, one run", {f"{count:,} reports": await measure(count) for count in sizes})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 100_000])
    asyncio.run(main(parser.parse_args().sizes))
