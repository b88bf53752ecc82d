"""Time the `ebb` on PATH on public tables, beside the first release and its peers; print Markdown tables.

    table_speed.py WORK --release EBB --peers PYTHON [--tables A,B] [--parts peers,whole,rows,argn,wide]

WORK is a folder that keeps the splits, the models and every figure. A part that is left out is reported as it was last
measured there. EBB is the release's program, and PYTHON has the packages mostlyai-engine and sdv. The parts:

    peers   sampling by TabularARGN, TVAE and CTGAN
    whole   from the file to as many new rows, in one command and in two
    rows    sampling by Ebb and by the release, with the best kernel and with AVX2
    argn    TabularARGN from the file to as many new rows, at its defaults: a quarter of an hour for all tables
    wide    time and memory of 200 rows in 500, 2,000 and 10,000 made-up columns

Times are processor seconds of all cores together, and the peers have one thread. Run it with peers/python.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
DATA = Path(os.environ.get("EBB_SHARED", "../shared")) / "data"
TABLES = ["adult", "default", "diamonds", "housing", "kc1", "taxis", "credit_g", "magic", "shoppers"]
PEERS = ["argn", "tvae", "ctgan"]
KERNELS = {"best": "", "avx2": "avx2"}
ROWS, RELEASE_ROWS, PEER_ROWS = 300_000, 75_000, 30_000
Figures = dict[str, float]


def run(*command: object, kernel: str = "") -> tuple[float, float]:
    """Return the processor seconds and the peak megabytes of a command."""
    process = subprocess.Popen(list(map(str, command)), env=os.environ | {"EBB_KERNEL": kernel})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def load(folder: Path) -> Figures:
    return {key: value for path in folder.glob("*.json") for key, value in json.loads(path.read_text()).items()}


def save(folder: Path, part: str, figures: Figures) -> None:
    (folder / f"{part}.json").write_text(json.dumps(figures))


def synthesize(python: str, jobs: list[tuple[str, Path, list[str]]]) -> list[Figures]:
    """Run peers on the tables of some folders, with some flags, and return their seconds."""
    lines = ""
    for peer, folder, flags in jobs:
        table = json.loads((DATA / "tables.json").read_text())[folder.name]
        columns = [f"--{kind}={','.join(table.get(kind, []))}" for kind in ("categories", "dates")]
        lines += json.dumps([peer, str(folder / "train.csv"), str(folder / "peer.csv"), *columns, *flags]) + "\n"
    one_thread = os.environ | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    output = subprocess.check_output([python, HERE / "peers" / "synthesizers.py", "-"], input=lines, text=True, env=one_thread)
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def time_peers(python: str, folders: list[Path]) -> None:
    jobs = [(peer, folder, ["--brief", f"--rows={PEER_ROWS}"]) for folder in folders for peer in PEERS]
    for (peer, folder, _), seconds in zip(jobs, synthesize(python, jobs), strict=True):
        save(folder, peer, {peer: seconds["sampling"] / PEER_ROWS * 1e6})


def time_argn(python: str, folders: list[Path]) -> None:
    for folder, seconds in zip(folders, synthesize(python, [("argn", folder, []) for folder in folders]), strict=True):
        save(folder, "argn_whole", {"argn_whole": seconds["training"] + seconds["sampling"]})


def time_whole(folder: Path) -> None:
    data, model = folder / "train.csv", folder / "model.safetensors"
    rows = ["-n", len(pd.read_csv(data)), "--seed", 0, "-o", folder / "new.csv"]
    two = run("ebb", "-q", "train", data, "-o", model)[0] + run("ebb", "-q", "sample", model, *rows)[0]
    save(folder, "whole", {"one": run("ebb", "-q", "sample", data, *rows)[0], "two": two})


def time_rows(release: str, folder: Path) -> None:
    figures = {}
    for who, program, rows in (("model", "ebb", ROWS), ("release", release, RELEASE_ROWS)):
        model = folder / f"{who}.safetensors"
        if not model.exists():
            run(program, "-q", "train", folder / "train.csv", "-o", model)
        for name, kernel in KERNELS.items():
            seconds, _ = run(program, "-q", "sample", model, "-n", rows, "-o", folder / "rows.csv", kernel=kernel)
            figures[f"{who}_{name}"] = seconds / rows * 1e6
    save(folder, "rows", figures)


def time_wide(folder: Path, columns: int) -> str:
    """Time columns that twenty factors drive: reals, heavy tails, counts and categories."""
    random = np.random.default_rng(0)
    factors = random.standard_normal((20, 200))
    z = factors[random.integers(20, size=columns)] + factors[random.integers(20, size=columns)] / 2
    z += random.standard_normal(z.shape) / 2
    kinds = [z.round(2), np.exp(z).round(1), (50 + 10 * z).astype(int), np.array(list("abcd"))[np.clip(z + 2, 0, 3).astype(int)]]
    data, model = folder / "wide.csv", folder / "wide.safetensors"
    pd.DataFrame({f"column{j}": kinds[j % 4][j] for j in range(columns)}).to_csv(data, index=False)
    training = run("ebb", "-q", "train", data, "-o", model)
    sampling = run("ebb", "-q", "sample", model, "-n", 200, "-o", folder / "rows.csv")
    return line(f"{columns:,}", f"{model.stat().st_size / 2**20:.0f}", *(f"{s:.1f} | {mb:.0f}" for s, mb in (training, sampling)))


def line(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def heading(*names: str) -> None:
    print("\n" + line(*names) + "\n" + line("---", *["---:"] * (len(names) - 1)))


def report(folders: list[Path]) -> None:
    measured = {folder.name: load(folder) for folder in folders}
    heading("Table", "Ebb, µs", "The release", "The fastest peer", "Ebb with AVX2, µs", "The release with AVX2", "The same peer")
    for name, f in measured.items():
        peer, cells = min(f.get(peer, np.nan) for peer in PEERS), []
        for kernel in KERNELS:
            ours, theirs = f.get(f"model_{kernel}", np.nan), f.get(f"release_{kernel}", np.nan)
            cells += [f"{ours:.1f}", f"{theirs / ours:.1f}×", f"{peer / ours:.1f}×"]
        print(line(name, *cells))
    heading("Table", "TabularARGN, s", "One command, s", "Two commands, s")
    for name, f in measured.items():
        theirs = f.get("argn_whole", np.nan)
        print(line(name, f"{theirs:.0f}", *(f"{f[key]:.1f} ({theirs / f[key]:.0f}×)" for key in ("one", "two") if key in f)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--release", required=True)
    parser.add_argument("--peers", required=True)
    parser.add_argument("--tables", default=",".join(TABLES))
    parser.add_argument("--parts", default="peers,whole,rows,argn,wide")
    args = parser.parse_args()
    folders, parts = [args.work / name for name in args.tables.split(",")], args.parts.split(",")
    for folder in folders:
        if not (folder / "train.csv").exists():
            run(sys.executable, HERE / "peers" / "table_quality.py", "split", folder.name, folder)
        if "whole" in parts:
            time_whole(folder)
        if "rows" in parts:
            time_rows(args.release, folder)
    if "peers" in parts:
        time_peers(args.peers, folders)
    if "argn" in parts:
        time_argn(args.peers, folders)
    report(folders)
    if "wide" in parts:
        heading("Columns", "Model, MB", "Training, s", "Peak MB", "200 new rows, s", "Peak MB")
        for columns in (500, 2000, 10_000):
            print(time_wide(args.work, columns), flush=True)


if __name__ == "__main__":
    main()
