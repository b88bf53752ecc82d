"""Check `ebb compare` against the outside judge, on each table of table_quality.py.

    bench/peers/python bench/peers/agreement.py

The rows to judge are the held-out ones with a column shuffled, and some copies
of training rows. `ebb` must be on the path, and EBB_SHARED set.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd
import table_quality as judge


def check(name: str, folder: Path) -> bool:
    table = json.loads((judge.DATA / "tables.json").read_text())[name]
    judge.split(table, folder)
    paths = [folder / "train.csv", folder / "rows.csv"]
    train, test = (pd.read_csv(folder / f, dtype=str, keep_default_na=False) for f in ("train.csv", "test.csv"))
    test.iloc[:, 1] = test.iloc[::-1, 1].to_numpy()
    pd.concat([test, train[:100]]).to_csv(paths[1], index=False)

    real, rows = (judge.read(path, table) for path in paths)
    theirs = judge.shape_and_trend(real, rows, table["categories"])
    theirs["copies"] = len(rows.merge(real.drop_duplicates())) / len(rows)
    types = [f"--type={column}=category" for column in table["categories"]]
    ours = json.loads(subprocess.check_output(["ebb", "compare", *paths, *types, "--json", "--max-points=100"]))
    for key, value in theirs.items():
        print(f"{name:9} {key:7} Ebb {ours[key]:.6f}  SDMetrics {value:.6f}")
    return all(abs(ours[key] - value) <= 1e-4 for key, value in theirs.items())


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        if not all(check(name, Path(folder)) for name in ("magic", "adult", "shoppers")):
            sys.exit("the figures differ")


if __name__ == "__main__":
    main()
