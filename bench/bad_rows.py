"""Spoils 1% of a table's rows, and measures how well `ebb likelihood` and two usual detectors rank them first.

    bench/peers/python bench/bad_rows.py DATA_FOLDER [--seeds 3] [--fault swap] [TABLE ...]

Every detector sees only the spoilt table, and has its defaults. `ebb` must be on the path. With the fault `swap`, one cell
of a row gets another row's different value. With `slip`, one number is multiplied by ten.

The figures are the area under the ROC curve and the average precision, and for Ebb the share of spoilt rows whose cell it names.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

TABLES: dict[str, tuple[str, dict[str, Any]]] = {
    "adult": ("adult.data", {"header": None, "skipinitialspace": True}),
    "diamonds": ("diamonds.csv.gz", {}),
    "magic": ("magic04.data", {"header": None}),
    # The method was developed on those below.
    "housing": ("housing.csv", {}),
    "shoppers": ("online_shoppers_intention.csv", {}),
    "taxis": ("taxis.csv", {}),
    "credit_g": ("credit_g.csv", {}),
    "wine": ("winequality-red.csv", {"sep": ";"}),
}
SPOILT_SHARE = 0.01


def as_numbers(column: pd.Series) -> pd.Series | None:
    """Return a column of numbers or dates as numbers, and nothing for any other."""
    cells = column.mask(column == "")
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.count() < cells.count():
        dates = pd.to_datetime(cells, format="ISO8601", errors="coerce")
        numbers = (dates - dates.min()).dt.total_seconds()
    return numbers if numbers.count() == cells.count() else None


def spoil(table: pd.DataFrame, fault: str, rng: np.random.Generator) -> tuple[pd.DataFrame, dict[int, str]]:
    """Return a spoilt copy, and the column of each spoilt row."""
    spoilt, columns = table.copy(), {}
    numeric = [name for name in table if pd.to_numeric(table[name].replace("", "0"), errors="coerce").notna().all()]
    for row in rng.choice(len(table), round(SPOILT_SHARE * len(table)), replace=False):
        if fault == "swap":
            name = rng.choice(table.columns)
            spoilt.loc[row, name] = rng.choice(table[name][table[name] != table[name][row]].to_numpy())
        else:
            name = rng.choice([name for name in numeric if float(table[name][row] or 0) != 0])
            spoilt.loc[row, name] = f"{10 * float(table[name][row]):.10g}"
        columns[int(row)] = str(name)
    return spoilt, columns


def embed(table: pd.DataFrame) -> np.ndarray:
    """Standardise the numbers, and write the levels one-hot."""
    parts = []
    for name in table:
        if (numbers := as_numbers(table[name])) is None:
            parts.append(pd.get_dummies(table[name]).to_numpy(float))
        else:
            parts.append(((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()[:, None])
    return np.hstack(parts)


def with_ebb(table: pd.DataFrame) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        rows, scores = Path(folder, "rows.csv"), Path(folder, "scores.csv")
        table.to_csv(rows, index=False)
        subprocess.run(["ebb", "likelihood", rows, "-o", scores, "-q"], check=True)
        return pd.read_csv(scores, dtype={"column": str}, low_memory=False)


def measure(table: pd.DataFrame, fault: str, seed: int) -> list[float]:
    spoilt, columns = spoil(table, fault, np.random.default_rng(seed))
    is_spoilt, points, scores = table.index.isin(list(columns)), embed(spoilt), with_ebb(spoilt)
    rankings = (
        scores["surprise"],
        -scores["log_likelihood"],
        -IsolationForest(random_state=seed).fit(points).score_samples(points),
        -LocalOutlierFactor().fit(points).negative_outlier_factor_,
    )
    figures = [figure(is_spoilt, ranking) for ranking in rankings for figure in (roc_auc_score, average_precision_score)]
    return [*figures, float(np.mean([scores["column"][row] == name for row, name in columns.items()]))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=list(TABLES)[:3])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--fault", choices=("swap", "slip"), default="swap")
    a = parser.parse_intermixed_args()
    print("| Table | Surprise | Log likelihood | Isolation forest | Local outlier factor | Cell named |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name in a.tables:
        file, options = TABLES[name]
        table = pd.read_csv(a.data / file, dtype=str, keep_default_na=False, **options)
        table.columns = [column if isinstance(column, str) else f"c{column + 1}" for column in table.columns]
        *figures, named = np.mean([measure(table, a.fault, seed) for seed in range(a.seeds)], axis=0)
        pairs = " | ".join(f"{area:.3f}, {precision:.3f}" for area, precision in zip(figures[::2], figures[1::2], strict=True))
        print(f"| {name} | {pairs} | {named:.0%} |", flush=True)


if __name__ == "__main__":
    main()
