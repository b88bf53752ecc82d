"""Time the Python package beside the command, on one model. It needs the package, and psutil.

python bench/python_calls.py examples/orders.csv
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ebb
import pandas as pd
import psutil
from ebb._program import PROGRAM


def cpu_seconds() -> float:
    """Return the time of this process and of its children, running or ended."""
    ended = os.times()
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return float(time.process_time() + ended.children_user + ended.children_system + running)


def race(ways: dict[str, Callable[[], object]], rounds: int, calls: int) -> None:
    """Print each way's median wall time and mean CPU time for a call. The ways take turns."""
    walls: dict[str, list[float]] = {name: [] for name in ways}
    cpu = dict.fromkeys(ways, 0.0)
    for way in ways.values():
        way()
    for _ in range(rounds):
        for name, way in ways.items():
            before = cpu_seconds()
            for _ in range(calls):
                began = time.perf_counter()
                way()
                walls[name].append(time.perf_counter() - began)
            cpu[name] += cpu_seconds() - before
    for name in ways:
        wall, mean = statistics.median(walls[name]), cpu[name] / (rounds * calls)
        print(f"  {name:8} {1000 * wall:9.1f} ms wall {1000 * mean:9.1f} ms CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="a CSV file, which pandas reads")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    model = ebb.train(pd.read_csv(arguments.table), quiet=True)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "model.safetensors")
        model.save(saved)

        def measure(rows: int, calls: int) -> None:
            command = [str(PROGRAM), "-q", "sample", str(saved), f"-n{rows}", "--seed=1", f"-o{folder}/rows.parquet"]
            print(f"{rows:,} rows, from a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
            ways: dict[str, Callable[[], object]] = {
                "command": lambda: subprocess.run(command, check=True),
                "Python": lambda: model.sample(rows, seed=1, quiet=True),
            }
            race(ways, arguments.rounds, calls)

        measure(100, calls=20)
        measure(1_000_000, calls=1)


if __name__ == "__main__":
    main()
