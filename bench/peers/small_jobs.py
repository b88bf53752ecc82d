"""Times small jobs on a cluster of four processes and a NATS server, for one build of Ebb or for several in turn.

    python3 bench/peers/small_jobs.py [--nats-server PATH] FOLDER[:POINTS:TABLE] ...

A folder holds the five programs. The jobs sample `ring8`, and the two model files if they are named, which that build
should have trained. Jobs a second are from `ebb load` with 50 at once, and the time to the first row is its median with
one at a time. With --commands, each job is a run of `ebb sample`. It needs Linux, and its clusters listen on loopback.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from programs import free_port, running

CLIENTS = 50


@contextmanager
def cluster(programs: Path, server: str) -> Iterator[dict[str, int]]:
    """Run a cluster at EBB_NATS, and give its process ids by name."""
    port = str(free_port())
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(EBB_NATS="nats://127.0.0.1:" + port, EBB_CACHE=str(home / "grids"))
        nats = running("Server is ready", home / "nats", server, "-js", "-a", "127.0.0.1", "-p", port, "-sd", home)
        ids = {"NATS": stack.enter_context(nats)}
        for stage in ("noiser", "integrator", "scorer", "collector"):
            ids[stage] = stack.enter_context(running("msg=ready", home / stage, programs / stage))
        yield ids


def processor_seconds(ids: dict[str, int]) -> dict[str, float]:
    fields = {name: Path(f"/proc/{pid}/stat").read_text().split() for name, pid in ids.items()}
    servers = {name: (int(f[13]) + int(f[14])) / os.sysconf("SC_CLK_TCK") for name, f in fields.items()}
    return servers | {"client": os.times().children_user + os.times().children_system}


def load(ebb: Path, job: list[str], clients: int, seconds: float) -> tuple[int, float, float]:
    """Return the jobs that finished, the seconds that they took, and the median seconds to a first row."""
    command: list[Any] = [ebb, "load", *job, f"--concurrency={clients}", f"--duration={seconds}s", "--json", "-q"]
    result = json.loads(subprocess.check_output(command))
    return result["jobs"], result["seconds"], result["first_row_s"]["p50"]


def commands(ebb: Path, job: list[str], clients: int, seconds: float) -> tuple[int, float, float]:
    """Do as `load` does, with a process for each job."""
    began, times = time.perf_counter(), []

    def client(_: int) -> None:
        while (start := time.perf_counter()) < began + seconds:
            subprocess.run([ebb, "sample", *job, "-q"], stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - start)

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return len(times), time.perf_counter() - began, sorted(times)[len(times) // 2]


def measure(programs: Path, model: str, a: argparse.Namespace) -> str:
    ebb, job, drive = programs / "ebb", [model, f"--rows={a.rows}"], commands if a.commands else load
    with cluster(programs, a.nats_server) as ids:
        subprocess.run([ebb, "sample", *job, "-q"], stdout=subprocess.DEVNULL, check=True)  # fits the grid
        first_row = drive(ebb, job, 1, 0.5)[2]
        before = processor_seconds(ids)
        jobs, seconds, _ = drive(ebb, job, CLIENTS, a.seconds)
        costs = ", ".join(f"{name} {1e3 * (s - before[name]) / jobs:.2f}" for name, s in processor_seconds(ids).items())
    return f"| {programs} | {Path(model).name} | {jobs / seconds:.0f} | {1e3 * first_row:.1f} | {costs} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", metavar="FOLDER[:POINTS:TABLE]")
    parser.add_argument("--nats-server", default="nats-server")
    parser.add_argument("--rows", type=int, default=100, help="in a job")
    parser.add_argument("--seconds", type=float, default=3, help="for which jobs start")
    parser.add_argument("--commands", action="store_true", help="start a process for each job")
    a = parser.parse_args()
    print("| Build | Model | Jobs a second | First row, ms | Processor ms for a job |\n| --- | --- | ---: | ---: | --- |")
    builds = [(Path(folder), ["ring8", *files]) for folder, *files in (build.split(":") for build in a.builds)]
    for i in range(min(len(models) for _, models in builds)):
        for programs, models in builds:
            print(measure(programs, models[i], a), flush=True)


if __name__ == "__main__":
    main()
