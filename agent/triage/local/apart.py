"""Fitting runs in a process of its own, which gives back its memory and holds up no other thread."""

import os
import subprocess
import sys
from pathlib import Path

from agent.errors import GatepostError


def run_apart(module: str, given: bytes) -> bytes:
    child = subprocess.run(
        [sys.executable, "-m", f"{__package__}.{module}"],
        input=given,
        capture_output=True,
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        check=False,
    )
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GatepostError(f"The built-in model could not be fitted: {cause or f'exit {child.returncode}'}")
    return child.stdout
