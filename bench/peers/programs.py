"""Starts Ebb's programs for a benchmark."""

import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextmanager
def running(ready: str, log: Path, *command: str | Path) -> Iterator[int]:
    """Run a program, and give its process id once it has logged that it is ready."""
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            while ready not in log.read_text():
                if process.poll() is not None:
                    raise SystemExit(f"{command[0]} stopped:\n{log.read_text()}")
                time.sleep(0.01)
            yield process.pid
        finally:
            process.terminate()


def sampling_seconds(*arguments: str | Path) -> float:
    """Run `ebb sample`, and return the time that it reports: from the start of the job to the finished file."""
    done = subprocess.run(["ebb", "sample", *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    parts = re.findall(r"([\d.]+)(ms|m|s)", done.stderr.rpartition(" in ")[2])
    return sum(float(number) * {"ms": 1e-3, "s": 1, "m": 60}[unit] for number, unit in parts)
