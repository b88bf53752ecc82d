"""Times every feature at one size and at ten times that, with its peak memory, and prints a table.

    python3 bench/features.py [--scale 1] [WORD ...]

Words choose the features whose names contain them. It needs Go and Linux, and pandas and pyarrow for the features of
Python. Its clusters listen on loopback. A cluster's time and memory are the sums over its processes, the client's included.
"""

import argparse
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import feature_inputs

ROOT = Path(__file__).resolve().parents[1]
FORMATS = "csv", "tsv", "csv.gz", "jsonl", "parquet", "arrow", "arrows", "xlsx"
PYTHON = f"{shlex.quote(sys.executable)} -c 'import ebb, pandas; read = pandas.read_csv; %s'"

# A feature is its smaller size and a command. There {n} is the size, {nats} reaches a cluster, and
# any other {name word ...} is the file that this function of feature_inputs.py makes for the size.
FEATURES: dict[str, tuple[int, str]] = {
    "sample `ring8` to `.npy`": (300_000, "ebb sample ring8 -n {n} -o rows.npy"),
    "inspect: subjects and rules": (10_000, "ebb inspect {parcels}"),
    "inspect, by columns of 200 rows": (200, "ebb inspect {survey}"),
    "train": (500, "ebb train {parcels} -o m.safetensors"),
    "train, 200 updates": (10_000, "ebb train {parcels} --updates 200 -o m.safetensors"),
    "sample, no made-up values": (10_000, "ebb sample {model --drop=parcel --drop=sender --drop=email --drop=phone} -n {n} -o rows.csv"),
    **{f"sample to `.{e}`": (10_000, f"ebb sample {{model}} -n {{n}} -o rows.{e}") for e in FORMATS},
    **{f"inspect `.{e}`": (10_000, f"ebb inspect {{drawn {e}}}") for e in FORMATS},
    "inspect `.npy`": (300_000, "ebb inspect {points}"),
    "given a level": (10_000, "ebb sample {model} -n {n} --given service=express -o rows.csv"),
    "given two ranges": (10_000, "ebb sample {model} -n {n} --given kg=2..5 --given transit_days=2..4 -o rows.csv"),
    "given a formula's result": (10_000, "ebb sample {model} -n {n} --given total=12.00 -o rows.csv"),
    "impute": (10_000, "ebb impute {parcels 2 0.1} --model {model} -o rows.csv"),
    "impute `--best`": (10_000, "ebb impute {parcels 2 0.1} --model {model} --best -o rows.csv"),
    "compare tables, with the report": (10_000, "ebb compare {parcels} {drawn csv} --html report.html"),
    "compare, by columns of 200 rows": (200, "ebb compare {survey} {survey 201}"),
    "compare points": (2_000, "ebb compare {points} {points 2}"),
    "noise": (300_000, "ebb noise {points} --sigma 0.3 -o rows.npy"),
    "denoise with a model": (300_000, "ebb denoise {points} --sigma 0.3 --model ring8 -o rows.npy"),
    "denoise with none": (300_000, "ebb denoise {noisy} --sigma 1 -o rows.csv"),
    "likelihood of a table": (10_000, "ebb likelihood {model} {parcels 2} -o scores.csv"),
    "likelihood by the flow": (2_000, "ebb likelihood ring8 {points} --flow -o scores.npy"),
    "points given a range": (300_000, "ebb sample ring8 -n {n} --given 1=0..2 -o rows.npy"),
    "points given a value, by particles": (500, "ebb sample ring8 -n {n} --given 1=0.5 --particles 64 -o rows.npy"),
    "a density, through `--exec`": (100_000, f"ebb sample --exec '{sys.executable} {{wells}}' -n {{n}} -o rows.npy"),
    "learn and draw a database": (2_000, "ebb sample {library} -o {unused sqlite}"),
    "draw a database, by scale": (5, "ebb sample {library_model} --scale {n} -o {unused sqlite}"),
    "bound": (500, "ebb bound ring8 -n {n}"),
    "Go: sample `ring8`": (300_000, "library -n {n} sample ring8"),
    "Go: sample": (10_000, "library -n {n} sample {model}"),
    "Go: inspect": (10_000, "library inspect {parcels}"),
    "Go: train": (500, "library train {parcels}"),
    "Go: impute": (10_000, "library impute {model} {parcels 2 0.1}"),
    "Go: compare": (10_000, "library compare {parcels} {drawn csv}"),
    "Go: bound": (500, "library -n {n} bound ring8"),
    "Python: pandas alone, reading": (10_000, PYTHON % 'read("{parcels}")'),
    "Python: sample": (10_000, PYTHON % 'ebb.open("{model}").sample({n})'),
    "Python: given a level": (10_000, PYTHON % 'ebb.open("{model}").sample({n}, given=dict(service="express"))'),
    "Python: inspect": (10_000, PYTHON % 'ebb.inspect(read("{parcels}"))'),
    "Python: train": (500, PYTHON % 'ebb.train(read("{parcels}"))'),
    "Python: impute": (10_000, PYTHON % 'ebb.impute(read("{parcels 2 0.1}"), model=ebb.open("{model}"))'),
    "Python: compare": (10_000, PYTHON % 'ebb.compare(read("{parcels}"), read("{drawn csv}")).html'),
    "Python: likelihood": (10_000, PYTHON % 'ebb.likelihood(read("{parcels 2}"), model=ebb.open("{model}"))'),
    "Python: a density": (100_000, PYTHON % "ebb.density(lambda x: -((x**2 - 4) ** 2).sum(1), dim=5).sample({n})"),
    "cluster: sample `ring8`": (100_000, "ebb sample ring8 -n {n} -o rows.npy {nats}"),
    "cluster: sample a table": (10_000, "ebb sample {model} -n {n} -o rows.csv {nats}"),
    "cluster: watch": (100_000, "sh -c 'exec ebb watch $(ebb sample ring8 -n {n} --detach -q {nats}) {nats}'"),
    "cluster: `--stream`": (100_000, "ebb sample ring8 -n {n} --stream rows {nats}"),
}


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0

    def wait(self, process: subprocess.Popen) -> None:
        """Wait for a process, and add what it used."""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        self.cpu_seconds += usage.ru_utime + usage.ru_stime
        self.megabytes += usage.ru_maxrss / 1024

    def run(self, command: str) -> None:
        began, process = time.perf_counter(), start(command)
        self.wait(process)
        self.seconds = time.perf_counter() - began
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{Path('log').read_text()[-1000:]}")


def start(command: str) -> subprocess.Popen:
    with open("log", "a") as log:
        return subprocess.Popen(shlex.split(command), stdout=subprocess.DEVNULL, stderr=log)


@contextmanager
def cluster(cost: Cost) -> Iterator[str]:
    """Run NATS and the four stages, yield the flag that reaches them, and add what they used to a cost."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flag = f"--nats nats://127.0.0.1:{port}"
    processes = [start(f"nats-server -js -a 127.0.0.1 -p {port} -sd {tempfile.mkdtemp(dir='.')}")]
    try:
        time.sleep(1)
        processes += [start(f"{stage} {flag}") for stage in ("noiser", "integrator", "scorer", "collector")]
        Cost().run(f"ebb sample ring8 -n 1 {flag}")
        yield flag
    finally:
        for process in reversed(processes):
            process.terminate()
            cost.wait(process)


def measure(command: str, size: int) -> Cost:
    def fill(field: re.Match[str]) -> str:
        name, *words = field[1].split()
        return {"n": str(size), "nats": flag}.get(name) or getattr(feature_inputs, name)(size, *words)

    cost = Cost()
    with cluster(cost) if "{nats}" in command else nullcontext("") as flag:
        cost.run(re.sub(r"\{(.+?)\}", fill, command))
    return cost


def install(folder: Path) -> None:
    """Build the programs in a folder, and put the Python package beside them."""
    programs = ["./cmd/...", "./bench/library", "github.com/nats-io/nats-server/v2"]
    subprocess.run(["go", "build", "-ldflags=-s -w", "-o", f"{folder}/bin/", *programs], cwd=ROOT, check=True)
    for package in "ebb", "ebb_density":
        shutil.copytree(ROOT / "python" / package, folder / package, ignore=shutil.ignore_patterns("bin"), dirs_exist_ok=True)
    shutil.copy(ROOT / "python/ebb_model.py", folder)
    (folder / "ebb/bin").unlink(missing_ok=True)
    (folder / "ebb/bin").symlink_to("../bin")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the programs and inputs; remove its bin to build anew")
    a = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (a.keep or Path(scratch)).resolve()
        if not (folder / "bin").exists():
            install(folder)
        os.chdir(folder)
        os.environ.pop("EBB_NATS", None)
        os.environ.update(PATH=f"{folder}/bin{os.pathsep}{os.environ['PATH']}", EBB_CACHE="")
        print("| Feature | Size | Seconds | × 10 | CPU seconds | × 10 | Peak MB | × 10 |\n| --- |" + " ---: |" * 7)
        for name, (smaller, command) in FEATURES.items():
            if any(word in name for word in a.words):
                size = round(smaller * a.scale)
                one, ten = measure(command, size), measure(command, 10 * size)
                times = " | ".join(f"{s:.2f}" for s in (one.seconds, ten.seconds, one.cpu_seconds, ten.cpu_seconds))
                print(f"| {name} | {size:,} | {times} | {one.megabytes:.0f} | {ten.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
