"""Fit a peer at its defaults to a CSV file, write as many new rows, and print its processor seconds as JSON.

    synthesizers.py PEER TRAIN.csv OUT.csv [--categories A,B] [--dates C,D] [--rows N] [--brief]

PEER is argn (MOSTLY AI's TabularARGN), or one of SDV's: copula (its default), tvae and ctgan.
--brief is for timing a network's sampling, which does not hang on what it has learnt: it fits 1,000 rows
for one epoch, and warms up. With - as its only argument, the script takes a JSON list of arguments
from each line of its input, and imports its libraries once.
"""

import argparse
import json
import resource
import sys
import tempfile
import warnings
from collections.abc import Callable

import pandas as pd

Sampler = Callable[[int], pd.DataFrame]


def argn(rows: pd.DataFrame, _: str, brief: bool) -> Sampler:
    from mostlyai.engine import TabularARGN  # type: ignore[import-not-found]

    model = TabularARGN(workspace_dir=tempfile.mkdtemp(), verbose=0, random_state=0, **({"max_epochs": 1} if brief else {}))
    model.fit(rows)
    return lambda n: model.sample(n_samples=n)


def sdv(rows: pd.DataFrame, name: str, brief: bool) -> Sampler:
    from sdv import metadata, single_table  # type: ignore[import-not-found]

    kinds = {"copula": "GaussianCopulaSynthesizer", "tvae": "TVAESynthesizer", "ctgan": "CTGANSynthesizer"}
    model = getattr(single_table, kinds[name])(metadata.Metadata.detect_from_dataframe(rows), **({"epochs": 1} if brief else {}))
    model.fit(rows)
    return model.sample


def seconds() -> float:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def run(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["argn", "copula", "tvae", "ctgan"])
    parser.add_argument("train")
    parser.add_argument("out")
    for names in ("--categories", "--dates"):
        parser.add_argument(names, type=lambda text: [name for name in text.split(",") if name], default=[])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--brief", action="store_true")
    args = parser.parse_args(arguments)
    rows = pd.read_csv(args.train, dtype=dict.fromkeys(args.categories, str), parse_dates=args.dates)
    __import__("mostlyai.engine" if args.peer == "argn" else "sdv.single_table")  # not timed
    start = seconds()
    sample = (argn if args.peer == "argn" else sdv)(rows[:1000] if args.brief else rows, args.peer, args.brief)
    if args.brief:
        sample(100)
    fitted = seconds()
    sample(args.rows or len(rows)).to_csv(args.out, index=False)
    print(json.dumps({"training": round(fitted - start, 1), "sampling": round(seconds() - fitted, 2)}), flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    for arguments in map(json.loads, sys.stdin) if sys.argv[1:] == ["-"] else [sys.argv[1:]]:
        run(arguments)


if __name__ == "__main__":
    main()
