"""Times every feature at one size and at ten times that, with its peak memory, and prints a table.

    python3 bench/features.py [--scale 1] [WORD ...]

Words choose the features whose names contain them. It needs only Python and Go, on Linux, and its clusters listen on
loopback. A cluster's memory is the sum of its processes' peaks, the client's included.
"""

import argparse
import csv
import os
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0


def start(command: str) -> subprocess.Popen:
    with open("log", "a") as log:
        return subprocess.Popen(command.split(), stdout=subprocess.DEVNULL, stderr=log)


def finish(process: subprocess.Popen) -> float:
    """Wait for a process, and return its peak memory in megabytes."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / 1024


def run(command: str) -> Cost:
    began, process = time.perf_counter(), start(command)
    megabytes = finish(process)
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{Path('log').read_text()[-1000:]}")
    return Cost(time.perf_counter() - began, megabytes)


def table(rows: int, seed: int = 1, blank: float = 0) -> str:
    """Write a table of six numbers and two categories that depend on each other, and return its name."""
    name, r = f"table-{rows}-{seed}-{blank}.csv", random.Random(seed)
    with open(name, "w", newline="") as file:
        out = csv.writer(file)
        out.writerow("abcdefgh")
        for _ in range(rows):
            group, common = r.randrange(5), r.gauss(0, 1)
            cells = [f"{common * j + group + r.gauss(0, 1):.3f}" for j in range(6)] + ["vwxyz"[group], "ny"[common > 0]]
            out.writerow("" if r.random() < blank else cell for cell in cells)
    return name


def column(rows: int) -> str:
    r = random.Random(1)
    with open("column.csv", "w") as file:  # line by line, as a child's peak memory starts from its parent's
        file.write("x\n")
        file.writelines(f"{r.expovariate(0.5) + r.gauss(0, 1):.4f}\n" for _ in range(rows))
    return "column.csv"


def table_model() -> str:
    if not Path("table.safetensors").exists():
        run(f"ebb train {table(5000)} --updates 200 -o table.safetensors")
    return "table.safetensors"


def points(rows: int, seed: int = 1) -> str:
    run(f"ebb sample ring8 -n {rows} --seed {seed} -o points-{seed}.npy")
    return f"points-{seed}.npy"


@contextmanager
def cluster(servers: Cost) -> Iterator[str]:
    """Run NATS and the four stages, yield the flag that reaches them, and add their memory to servers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flag = f"--nats nats://127.0.0.1:{port}"
    processes = [start(f"nats-server -js -a 127.0.0.1 -p {port} -sd {tempfile.mkdtemp(dir='.')}")]
    try:
        time.sleep(1)
        processes += [start(f"{stage} {flag}") for stage in ("noiser", "integrator", "scorer", "collector")]
        run(f"ebb sample ring8 -n 1 {flag}")
        yield flag
    finally:
        for process in reversed(processes):
            process.terminate()
            servers.megabytes += finish(process)


def on_cluster(command: Callable[[str], str]) -> Cost:
    servers = Cost()
    with cluster(servers) as flag:
        cost = run(command(flag))
    return Cost(cost.seconds, cost.megabytes + servers.megabytes)


def watch(rows: int, flag: str) -> str:
    job = subprocess.check_output(f"ebb sample ring8 -n {rows} --seed 1 --detach -q {flag}".split(), text=True)
    return f"ebb watch {job} {flag}"


def sample_table(extension: str, rows: int) -> Cost:
    return run(f"ebb sample {table_model()} -n {rows} -o rows.{extension}")


# Each feature has its smaller number of rows, and a function that times a number of rows.
FEATURES: dict[str, tuple[int, Callable[[int], Cost]]] = {
    "sample ring8 to npy": (300_000, lambda n: run(f"ebb sample ring8 -n {n} -o rows.npy")),
    **{f"sample a table to {e}": (10_000, partial(sample_table, e)) for e in ("csv", "jsonl", "parquet", "csv.gz")},
    "train, 500 updates": (20_000, lambda n: run(f"ebb train {table(n)} --updates 500 --width 96 --depth 3 -o m.safetensors")),
    "impute": (10_000, lambda n: run(f"ebb impute {table(n, blank=0.1)} --model {table_model()} -o rows.csv")),
    "denoise with a model": (300_000, lambda n: run(f"ebb denoise {points(n)} --sigma 0.3 --model ring8 -o rows.npy")),
    "denoise with none": (300_000, lambda n: run(f"ebb denoise {column(n)} --sigma 1 -o rows.csv")),
    "compare tables": (2_000, lambda n: run(f"ebb compare {table(n)} {table(n, seed=2)}")),
    "compare points": (2_000, lambda n: run(f"ebb compare {points(n)} {points(n, seed=2)}")),
    "bound": (500, lambda n: run(f"ebb bound ring8 -n {n}")),
    "the Go API": (300_000, lambda n: run(f"library -n {n}")),
    "cluster: sample": (100_000, lambda n: on_cluster(lambda flag: f"ebb sample ring8 -n {n} -o rows.npy {flag}")),
    "cluster: watch": (100_000, lambda n: on_cluster(partial(watch, n))),
    "cluster: --stream": (100_000, lambda n: on_cluster(lambda flag: f"ebb sample ring8 -n {n} --stream rows {flag}")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    a = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        programs = ["./cmd/...", "./bench/library", "github.com/nats-io/nats-server/v2"]
        subprocess.run(["go", "build", "-o", folder, *programs], cwd=ROOT, check=True)
        os.chdir(folder)
        os.environ.pop("EBB_NATS", None)
        os.environ.update(PATH=folder + os.pathsep + os.environ["PATH"], EBB_CACHE="")
        print("| feature | rows | seconds | at ten times | peak MB | at ten times |\n| --- |" + " ---: |" * 5)
        for name, (size, measure) in FEATURES.items():
            if any(word in name for word in a.words):
                rows = round(size * a.scale)
                one, ten = measure(rows), measure(10 * rows)
                cells = f"{one.seconds:.2f} | {ten.seconds:.2f} | {one.megabytes:.0f} | {ten.megabytes:.0f}"
                print(f"| {name} | {rows:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
