"""Runs the benchmarks one after another, each in its own process: python -m tests.bench [NAME ...]"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from tests.bench.arena import SHARED_DATA
from tests.support.dovecot import Dovecot

_ENTRY = 'if __name__ == "__main__":'
_NOT_BENCHMARKS = {"__main__", "obvious_bot"}
BENCHMARKS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("*.py")
    if path.stem not in _NOT_BENCHMARKS and _ENTRY in path.read_text(encoding="utf-8")
)


def lacks(name):
    """What this benchmark needs and does not have, if anything."""
    if name == "real_model" and not os.environ.get("OPENAI_BASE_URL"):
        return "a chat model, named by OPENAI_BASE_URL and GATEPOST_MODEL"
    if name == "real_model" and not SHARED_DATA.is_dir():
        return "the real reports in ../shared/data (`--set slack` runs without them)"
    if name == "mail_transport" and not Dovecot.program:
        return "Dovecot"
    return None


def run(name):
    arguments = []
    if name == "accuracy" and SHARED_DATA.is_dir():
        arguments = ["--data", str(SHARED_DATA)]
    elif name == "accuracy":
        print("Skipped in part: all but the fresh messages need ../shared/data.", flush=True)
    return subprocess.run([sys.executable, "-m", f"tests.bench.{name}", *arguments], check=False).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or BENCHMARKS
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}: choose from {', '.join(BENCHMARKS)}")
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        if needed := lacks(name):
            print(f"Skipped: it needs {needed}.", flush=True)
        elif run(name):
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
