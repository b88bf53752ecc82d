"""The `ebb` program that the package holds."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("bin") / ("ebb.exe" if os.name == "nt" else "ebb")


def main() -> None:
    """Be the `ebb` command."""
    if os.name == "nt":  # where a process cannot become another
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    os.execv(PROGRAM, ["ebb", *sys.argv[1:]])
