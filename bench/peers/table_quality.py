"""Judge synthetic rows with outside libraries (SDMetrics, scikit-learn); print one JSON line.

    table_quality.py split NAME DIR        write DIR/train.csv and DIR/test.csv (90/10, seed 1234)
    table_quality.py judge NAME DIR ROWS   judge the CSV file ROWS against them

NAME is a table in $EBB_SHARED/data/tables.json. The figures:
  shape, trend  error in percent against the training rows, as the TabSyn and TabDiff papers define it
  detection     AUC of boosted trees telling synthetic from training rows (0.5 is best)
  sharp         the same, with the trees also given what a colleague would check: differences between close columns,
                each number's residual from the others, and the hour and weekday of dates
  efficacy      AUC on the test rows of boosted trees fitted to the synthetic rows (`efficacy_real`: to real rows)
  closer        share of synthetic rows nearer a training row than a test row, at equal counts (0.5 is best)
  copies        share of synthetic rows that equal a training row
"""

import json
import os
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sdmetrics.reports.single_table import QualityReport
from sklearn.ensemble import HistGradientBoostingClassifier as Trees
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import NearestNeighbors

DATA = Path(os.environ.get("EBB_SHARED", "../shared")) / "data"


def split(table: dict, folder: Path) -> None:
    rows = pd.read_csv(
        DATA / table["file"], names=table.get("names"), dtype=str, skipinitialspace=True, keep_default_na=False
    )
    rows = rows.drop(columns=table.get("drop", [])).sample(frac=1, random_state=1234)
    cut = len(rows) * 9 // 10
    folder.mkdir(parents=True, exist_ok=True)
    rows[:cut].to_csv(folder / "train.csv", index=False)
    rows[cut:].to_csv(folder / "test.csv", index=False)


def read(path: Path, table: dict) -> pd.DataFrame:
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    for name in table.get("dates", []):
        rows[name] = (pd.to_datetime(rows[name]) - pd.Timestamp(0)).dt.total_seconds()
    for name in rows.columns.difference(table["categories"]):
        rows[name] = pd.to_numeric(rows[name], errors="coerce").astype(float)
    return rows


def shape_and_trend(train: pd.DataFrame, fake: pd.DataFrame, categories: list[str]) -> dict[str, float]:
    kinds = {c: {"sdtype": "categorical" if c in categories else "numerical"} for c in train}
    report = QualityReport()
    report.real_correlation_threshold = report.real_association_threshold = 0  # the papers score every pair
    report.generate(train, fake, {"columns": kinds}, verbose=False)
    shape, trend = 100 * (1 - report.get_properties()["Score"])
    return {"shape": shape, "trend": trend}


def relations(rows: pd.DataFrame, table: dict) -> np.ndarray:
    """Return the extra inputs of `sharp`, fitted to the rows under the key "train"."""
    numbers = rows.drop(columns=table["categories"])
    numbers = numbers.fillna(numbers.loc["train"].median())
    train = numbers.loc["train"]
    closeness = np.triu(train.corr("spearman").fillna(0), 1)
    pairs = sorted(zip(*np.nonzero(closeness > 0.8)), key=lambda pair: -closeness[pair])[:40]
    found = [numbers.iloc[:, i] - numbers.iloc[:, j] for i, j in pairs]
    unit = (numbers - train.mean()) / train.std().replace(0, 1)
    found += list((unit.to_numpy() @ np.linalg.pinv(unit.loc["train"].cov().to_numpy() + 1e-12 * np.eye(unit.shape[1]))).T)
    for name in table.get("dates", []):
        found += [numbers[name] // 3600 % 24, numbers[name] // 86400 % 7]
    return np.column_stack(found)


def judge(table: dict, folder: Path, path: Path) -> dict[str, float]:
    categories, target = table["categories"], table["target"]
    train, test, fake = (read(p, table) for p in (folder / "train.csv", folder / "test.csv", path))
    fake = fake[train.columns][: len(train)]
    figures = shape_and_trend(train, fake, categories)
    figures["copies"] = len(fake.merge(train.drop_duplicates())) / len(fake)

    parts = pd.concat([train, test, fake], keys=["train", "test", "fake"])
    x = pd.get_dummies(parts, columns=categories, dtype=float)
    both = x.loc[["train", "fake"]]
    is_fake = both.index.get_level_values(0) == "fake"
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    sharper = np.column_stack([both, relations(parts.loc[["train", "fake"]], table)])
    for key, seen in (("detection", both.to_numpy()), ("sharp", sharper)):
        figures[key] = cross_val_score(Trees(random_state=0), seen, is_fake, cv=folds, scoring="roc_auc").mean()

    if target in categories:
        inputs = pd.get_dummies(parts.drop(columns=target), dtype=float)
        label = parts[target] == train[target].mode()[0]
        for key, part in (("efficacy", "fake"), ("efficacy_real", "train")):
            trees = Trees(random_state=0).fit(inputs.loc[part].to_numpy(), label.loc[part])
            figures[key] = roc_auc_score(label.loc["test"], trees.predict_proba(inputs.loc["test"].to_numpy())[:, 1])

    unit = (x / (x.loc["train"].max() - x.loc["train"].min()).replace(0, 1)).fillna(0)
    to_train, to_test = (
        NearestNeighbors(n_neighbors=1, p=1).fit(unit.loc[part][: len(test)]).kneighbors(unit.loc["fake"][:5000])[0]
        for part in ("train", "test")
    )
    figures["closer"] = (to_train < to_test).mean() + (to_train == to_test).mean() / 2
    return figures


def main() -> None:
    warnings.simplefilter("ignore")
    verb, name, folder, *rest = sys.argv[1:]
    table = json.loads((DATA / "tables.json").read_text())[name]
    if verb == "split":
        split(table, Path(folder))
    else:
        figures = judge(table, Path(folder), Path(rest[0]))
        print(json.dumps({key: round(float(value), 4) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
