"""Measure the `ebb` on PATH, with its default settings, on public tables; print JSON lines.

    tables.py quality [TABLE ...]              the figures of peers/table_quality.py, and their mean over seeds
    tables.py unprotected [TABLE ...]          the same with protection off
    tables.py nearness [FILE ...]              how near new rows lie to the training rows
    tables.py impute [magic adult]             imputation beside scikit-learn's IterativeImputer
    tables.py large [ROWS]                     time and memory of training on 50 made-up columns

The tables are read from $EBB_SHARED/data. Run it with peers/python. `cpu_s` is the processor time
of all cores together: on two idle cores, training takes about half of it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.metrics import pairwise_distances

DATA = Path(os.environ.get("EBB_SHARED", "../shared")) / "data"
JUDGE = Path(__file__).parent / "peers" / "table_quality.py"
Figures = dict[str, float]


def ebb(*arguments: object) -> Figures:
    """Run a command, and return what it took."""
    start = time.perf_counter()
    process = subprocess.Popen(["ebb", "-q", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"ebb {arguments[0]} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return {"wall_s": time.perf_counter() - start, "cpu_s": cpu, "memory_mb": usage.ru_maxrss / 1024}


def judge(*arguments: object) -> str:
    return subprocess.check_output([sys.executable, JUDGE, *map(str, arguments)], text=True)


def report(name: str, seed: object, figures: Figures) -> None:
    print(json.dumps({"table": name, "seed": seed} | {k: round(float(v), 4) for k, v in figures.items()}), flush=True)


def train_and_sample(folder: Path, rows: int, seed: int, *flags: object) -> Figures:
    model = folder / "model.safetensors"
    training = ebb("train", folder / "train.csv", "-o", model, "--seed", seed, *flags)
    sampling = ebb("sample", model, "-n", rows, "--seed", seed, "-o", folder / "new.csv")
    return training | {"sampling_cpu_s": sampling["cpu_s"]}


def quality(name: str, folder: Path, seed: int, *flags: object) -> Figures:
    judge("split", name, folder)
    training = train_and_sample(folder, len(pd.read_csv(folder / "train.csv")), seed, *flags)
    return json.loads(judge("judge", name, folder, folder / "new.csv")) | training


def unprotected(name: str, folder: Path, seed: int) -> Figures:
    return quality(name, folder, seed, "--min-subjects", 1)


def nearness(name: str, folder: Path, seed: int) -> Figures:
    """Train on half of a table. `ratio` is the median distance to the nearest training row from new rows, over
    that from the other half; `closer` is the share of new rows nearer to the training half than to the other."""
    rows = pd.read_csv(DATA / name, header=None if name == "ionosphere.csv" else 0).rename(columns=lambda c: f"x{c}")
    rows = rows.sample(frac=1, random_state=seed)
    half = len(rows) // 2
    rows[:half].to_csv(folder / "train.csv", index=False)
    training = train_and_sample(folder, 2000, seed)
    parts = [rows[:half], rows[half : 2 * half], pd.read_csv(folder / "new.csv")]
    x = pd.get_dummies(pd.concat(parts, keys=["train", "test", "new"]), dtype=float)
    x = ((x - x.min()) / (x.max() - x.min())).fillna(0)

    def nearest(source: str, target: str) -> np.ndarray:
        return pairwise_distances(x.loc[source], x.loc[target], metric="manhattan").min(1)

    to_train, to_test = nearest("new", "train"), nearest("new", "test")
    ratio = np.median(to_train) / np.median(nearest("test", "train"))
    return {"ratio": ratio, "closer": (to_train < to_test).mean(), "copies": (to_train == 0).mean()} | training


CODES = -(10**6)  # categories are numbered down from here, so that a Forest can tell them from numbers


class Forest(BaseEstimator):
    """A random forest of the kind that suits its target: IterativeImputer has one estimator for all columns."""

    def fit(self, x: np.ndarray, y: np.ndarray) -> "Forest":
        kind = RandomForestClassifier if y.max() <= CODES else RandomForestRegressor
        self.forest_ = kind(40, max_features=1 / 3, min_samples_leaf=3, random_state=0).fit(x, y)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.forest_.predict(x)


def impute(name: str, folder: Path, seed: int) -> Figures:
    """Hide a fifth of the cells. Both sides learn from the holed table, and are judged on its first rows:
    `error` is the root mean square error of numbers in deviations, `accuracy` that of categories."""
    judged = 10000
    judge("split", name, folder)
    table = json.loads((DATA / "tables.json").read_text())[name]
    truth = pd.read_csv(folder / "train.csv", keep_default_na=False).replace("?", "unknown")
    categories = table["categories"]
    numbers = truth.columns.difference(categories)
    hidden = pd.DataFrame(np.random.default_rng(seed).random(truth.shape) < 0.2, columns=truth.columns)
    holed = truth.astype(object).mask(hidden)
    holed.to_csv(folder / "holed.csv", index=False)
    holed[:judged].to_csv(folder / "first.csv", index=False)

    model, filled = folder / "model.safetensors", folder / "filled.csv"
    ebb("train", folder / "holed.csv", "-o", model, "--seed", seed)
    ebb("impute", folder / "first.csv", "--model", model, "--best", "--seed", seed, "-o", filled)
    ours = pd.read_csv(filled, keep_default_na=False)

    levels = {c: truth[c].value_counts().index for c in categories}
    coded = truth.assign(**{c: CODES - levels[c].get_indexer(truth[c]) for c in categories}).mask(hidden)
    imputer = IterativeImputer(Forest(), max_iter=4, initial_strategy="most_frequent", random_state=0)
    theirs = pd.DataFrame(imputer.fit_transform(coded)[:judged], columns=truth.columns)
    theirs = theirs.assign(**{c: levels[c][(CODES - theirs[c]).astype(int)] for c in categories})

    figures = {}
    for who, guess in (("ebb", ours), ("forest", theirs)):
        errors = ((guess[numbers] - truth[numbers][:judged]) / truth[numbers].std()).where(hidden[numbers][:judged])
        figures[f"{who}_error"] = np.sqrt((errors**2).mean()).mean()
        right = (guess[categories] == truth[categories][:judged]).to_numpy()
        figures[f"{who}_accuracy"] = right[hidden[categories][:judged]].mean()
    return figures


def large(rows: str, folder: Path, seed: int) -> Figures:
    """Train on columns driven by eight factors: reals, heavy tails, counts, mostly zeros and categories."""
    random = np.random.default_rng(seed)
    loadings = random.standard_normal((8, 50)) / 3
    with open(folder / "train.csv", "w") as file:
        for start in range(0, int(rows), 50_000):
            n = min(50_000, int(rows) - start)
            z = (random.standard_normal((n, 8)) @ loadings + random.standard_normal((n, 50)) / 3).T
            kinds = [
                lambda v: v.round(4),
                lambda v: np.exp(2 * v).round(2),
                lambda v: random.poisson(20 * np.exp(v / 2)),
                lambda v: np.maximum(100 * v - 100, 0).round(1),
                lambda v: np.array(list("abcdefgh"))[np.clip(2 * v + 4, 0, 7).astype(int)],
            ]
            columns = {f"column{j}": kinds[j % 5](v) for j, v in enumerate(z)}
            pd.DataFrame(columns).to_csv(file, index=False, header=start == 0)
    return ebb("train", folder / "train.csv", "-o", folder / "model.safetensors", "--seed", seed)


MEASURES: dict[str, tuple[Callable[[str, Path, int], Figures], list[str], int]] = {
    "quality": (quality, ["adult", "default", "diamonds", "housing", "kc1", "taxis", "credit_g", "magic", "shoppers"], 3),
    "unprotected": (unprotected, ["adult", "magic", "shoppers"], 3),
    "nearness": (nearness, ["ionosphere.csv", "penguins.csv"], 3),
    "impute": (impute, ["magic", "adult"], 1),
    "large": (large, ["1000000"], 1),
}


def main() -> None:
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--seeds", type=int)
    args = parser.parse_args()
    measure, names, seeds = MEASURES[args.measure]
    for name in args.tables or names:
        runs = []
        for seed in range(args.seeds or seeds):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(measure(name, Path(folder), seed))
            report(name, seed, runs[-1])
        if len(runs) > 1:
            report(name, "mean", pd.DataFrame(runs).mean().to_dict())


if __name__ == "__main__":
    main()
