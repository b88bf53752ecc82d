"""Measure Anonymeter's three risks for rows that were made from a table. Needs `pip install anonymeter`.

    privacy.py split DATA.csv DIR [--subject COLUMN]
    privacy.py attack DIR ROWS.csv... --secret COLUMN [--subject COLUMN] [--dates A,B]

`split` gives half of the subjects to DIR/train.csv and the others to DIR/test.csv. Train on the first. `attack` runs each
attack on both, and prints how much better it does on the training subjects: 0 is no better, and 1 is always right.
Pass DIR/train.csv as ROWS to see what a full leak scores.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ATTACKS = 400


def split(args: argparse.Namespace) -> None:
    rows = pd.read_csv(args.data, dtype=str, keep_default_na=False)
    subjects = rows[args.subject] if args.subject else rows.index.to_series()
    trained = subjects.isin(subjects.drop_duplicates().sample(frac=0.5, random_state=0))
    args.folder.mkdir(parents=True, exist_ok=True)
    rows[trained].to_csv(args.folder / "train.csv", index=False)
    rows[~trained].to_csv(args.folder / "test.csv", index=False)


def read(path: Path, dates: list[str], like: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return a table of floats and text, with the kinds of another if one is given."""
    rows = pd.read_csv(path)
    for name in dates:
        rows[name] = (pd.to_datetime(rows[name]) - pd.Timestamp(0)).dt.days
    for name in rows:
        if pd.api.types.is_numeric_dtype((rows if like is None else like)[name]):
            rows[name] = pd.to_numeric(rows[name], errors="coerce").astype(float)
        else:
            rows[name] = rows[name].fillna("").astype(str).astype(object)
    return rows


def targets(args: argparse.Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one row for each training subject, and for each control subject.

    Anonymeter's intervals take its targets to be independent, which the rows of one subject are not.
    """
    sets = [read(args.folder / name, args.dates).sample(frac=1, random_state=0) for name in ("train.csv", "test.csv")]
    if args.subject:
        sets = [rows.drop_duplicates(args.subject) for rows in sets]
    return sets[0].reset_index(drop=True), sets[1].reset_index(drop=True)


def risks(train: pd.DataFrame, control: pd.DataFrame, made: pd.DataFrame, secret: str) -> list[Any]:
    from anonymeter import evaluators  # type: ignore[import-not-found]

    np.random.seed(0)  # Anonymeter draws its targets from the global generator
    columns = list(train)
    sets = {"ori": train, "control": control, "syn": made}
    attacks = min(ATTACKS, len(train), len(control))
    singling = evaluators.SinglingOutEvaluator(**sets, n_attacks=ATTACKS, n_cols=3, max_attempts=100 * ATTACKS, seed=0)
    linking = evaluators.LinkabilityEvaluator(**sets, n_attacks=attacks, aux_cols=(columns[::2], columns[1::2]), n_neighbors=5)
    inferring = evaluators.InferenceEvaluator(**sets, n_attacks=attacks, aux_cols=[c for c in columns if c != secret], secret=secret)
    return [singling.evaluate(mode="multivariate").risk(), linking.evaluate(n_jobs=1).risk(), inferring.evaluate(n_jobs=1).risk()]


def attack(args: argparse.Namespace) -> None:
    train, control = targets(args)
    print("Each risk has its 95% interval\n\n| Rows | Singling out | Linkability | Inference |\n| --- | --- | --- | --- |")
    for path in args.rows:
        found = risks(train, control, read(path, args.dates, train), args.secret)
        print(f"| {path.stem} |", " | ".join(f"{r.value:.2f} ({r.ci[0]:.2f}–{r.ci[1]:.2f})" for r in found), "|", flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    verbs = parser.add_subparsers(required=True)
    splitting, attacking = verbs.add_parser("split"), verbs.add_parser("attack")
    splitting.add_argument("data", type=Path)
    for verb, run in ((splitting, split), (attacking, attack)):
        verb.add_argument("folder", type=Path)
        verb.add_argument("--subject")
        verb.set_defaults(run=run)
    attacking.add_argument("rows", type=Path, nargs="+")
    attacking.add_argument("--secret", required=True)
    attacking.add_argument("--dates", type=lambda text: text.split(","), default=[])
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
