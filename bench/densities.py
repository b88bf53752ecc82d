"""Sample log densities with known answers, with Ebb and with its peers, and print the tables of docs/measurements.md.

    pip install ./python jax numpyro blackjax pocomc nautilus-sampler
    python bench/densities.py runs.jsonl --samplers ebb --seeds 5
    python bench/densities.py runs.jsonl --samplers nuts,smc,pocomc,nautilus --limit 30 [--targets rings,wells]

Each run is a process of its own, and adds a line to the file. The tables show the last line of each sampler, target and seed.
The posteriors need posteriors.json in $EBB_SHARED.
"""

import argparse
import importlib
import itertools
import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))
from density_samplers import SAMPLERS, WANTED, Run
from density_targets import TARGETS, Target

TOLERANCES = {"log Z": 0.05, "weights": 0.01, "means": 0.05, "deviations": 0.05}
MOST_ALLOWANCE = 5  # the factor by which a short run may exceed them
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NPROC": "1"}  # idle threads spin, which would count

Record = dict[str, Any]


def errors(target: Target, run: Run) -> dict[str, float]:
    """Return the largest error of each kind that the target can show."""
    found = {}
    if target.log_z is not None and run.log_z is not None:
        found["log Z"] = abs(run.log_z - target.log_z)
    if target.regions:
        shares = np.average(target.regions(run.x), 0, run.weights)
        found["weights"] = np.abs(shares - target.weights).max()
        found["lost"] = (shares < target.weights / 10).sum()
    if target.variables:
        values = np.asarray(target.variables(run.x))
        means = np.average(values, 0, run.weights)
        found["means"] = np.abs((means - target.means) / target.deviations).max()
        found["deviations"] = np.abs(np.sqrt(np.average((values - means) ** 2, 0, run.weights)) / target.deviations - 1).max()
    return {kind: float(error) for kind, error in found.items()}


def faults(record: Record) -> list[str]:
    """Return what a run got wrong. One with fewer effective draws is allowed the noise that goes with them."""
    allowance = min(MOST_ALLOWANCE, math.sqrt(max(1, WANTED / record["effective"])))
    found = record["errors"]
    if found.get("lost"):
        return ["loses modes" if record["target"] != "funnel" else "loses a tail"]
    return [f"{kind} off by {found[kind]:.2f}" for kind, most in TOLERANCES.items() if not found.get(kind, 0) <= most * allowance]


def run_here(sampler: str, name: str, seed: int, limit: float) -> Record:
    module, sample = SAMPLERS[sampler]
    importlib.import_module(module)
    target = TARGETS[name]()
    signal.setitimer(signal.ITIMER_PROF, limit)  # its signal ends the process
    run = sample(target, seed)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return {"seconds": run.seconds, "effective": run.effective, "errors": errors(target, run), "figures": run.figures}


def run_apart(sampler: str, name: str, seed: int, limit: float) -> Record:
    command = [sys.executable, __file__, "-", f"--samplers={sampler}", f"--targets={name}", f"--seeds={seed}", f"--limit={limit}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | ONE_THREAD)
    record = {"sampler": sampler, "target": name, "seed": seed}
    if done.returncode == -signal.SIGPROF:
        return record | {"limit": limit}
    return record | ({"failure": done.stderr.strip().rpartition("\n")[2]} if done.returncode else json.loads(done.stdout))


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print("", *(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), sep="\n")


def accuracy_row(name: str, records: list[Record]) -> list[str]:
    """Return the worst figures of Ebb's seeds."""
    done = [record for record in records if "errors" in record]
    right = f"{sum(not faults(record) for record in done)} of {len(records)}"
    worst = {kind: max(record["errors"][kind] for record in done) for kind in (done[0]["errors"] if done else ())}
    cells = [f"{worst[kind]:.3f}" if kind in worst else "" for kind in TOLERANCES]
    stated = f"{max(r['errors']['log Z'] / r['figures']['log_z_error'] for r in done):.1f}" if "log Z" in worst else ""
    calls = max((record["figures"]["calls"] for record in done), default=0)
    return [name, right, cells[0], stated, *cells[1:], f"{calls / 1e6:.1f}"]


def speed_cell(records: list[Record]) -> str:
    done = [record for record in records if "errors" in record]
    if not done:
        return "" if not records else f"over {records[0]['limit']:g}" if "limit" in records[0] else "fails"
    wrong = [fault for record in done for fault in faults(record)]
    return f"wrong: {wrong[0]}" if wrong else f"{np.median([record['seconds'] for record in done]):,.1f}"


def report(file: Path) -> None:
    latest = {(r["sampler"], r["target"], r["seed"]): r for r in map(json.loads, file.read_text().splitlines())}

    def runs(sampler: str, name: str) -> list[Record]:
        return [record for key, record in latest.items() if key[:2] == (sampler, name)]

    header = ["Target", "Right", "log Z", "in stated errors", "Weights", "Means", "Deviations", "Million calls"]
    print_table(header, [accuracy_row(name, runs("ebb", name)) for name in TARGETS if runs("ebb", name)])
    print_table(["Target", *SAMPLERS], [[name, *(speed_cell(runs(sampler, name)) for sampler in SAMPLERS)] for name in TARGETS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="the runs so far; with -, make one run here, with the last seed, and print it")
    parser.add_argument("--samplers", default="", help=", ".join(SAMPLERS))
    parser.add_argument("--targets", default=",".join(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--limit", type=float, default=0, help="the processor seconds after which a run is ended")
    options = parser.parse_args()
    if options.file == "-":
        print(json.dumps(run_here(options.samplers, options.targets, options.seeds, options.limit)))
        return
    samplers = filter(None, options.samplers.split(","))
    for seed, sampler, name in itertools.product(range(1, options.seeds + 1), samplers, options.targets.split(",")):
        line = json.dumps(run_apart(sampler, name, seed, options.limit))
        print(line, file=sys.stderr)
        with open(options.file, "a") as file:
            print(line, file=file)
    report(Path(options.file))


if __name__ == "__main__":
    main()
