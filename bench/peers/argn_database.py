"""Fit MOSTLY AI's TabularARGN to the baseball database, write as many new players with their seasons, and time it.

    argn_database.py BASEBALL OUT [--minutes 25]

A flat model draws the players, and a sequential one their seasons. Both are at their defaults, but for a cap on the
processor time of all training. OUT gets players.csv, fielding.csv and seconds.json.
"""

import argparse
import json
import tempfile
import types
import warnings
from pathlib import Path

import pandas as pd
from mostlyai.engine import TabularARGN  # type: ignore[import-not-found]
from mostlyai.engine._tabular import training  # type: ignore[import-not-found]
from synthesizers import seconds


def main() -> None:
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseball", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=25)
    args = parser.parse_args()
    players = pd.read_csv(args.baseball / "players.csv.gz", parse_dates=["birthDate", "deathDate"])
    fielding = pd.read_csv(args.baseball / "fielding.csv.gz")
    training.time = types.SimpleNamespace(time=seconds)  # so that other work on the machine does not eat into the cap
    start = seconds()

    def fit(rows: pd.DataFrame, **keys: object) -> TabularARGN:
        left = args.minutes - (seconds() - start) / 60
        model = TabularARGN(workspace_dir=tempfile.mkdtemp(), verbose=1, random_state=0, max_training_time=left, **keys)
        return model.fit(rows)

    flat = fit(players.drop(columns="id"))
    sequential = fit(fielding, tgt_context_key="players_id", ctx_data=players, ctx_primary_key="id")
    fitted = seconds()
    new = flat.sample(n_samples=len(players))
    new.insert(0, "id", range(1, len(new) + 1))
    args.out.mkdir(parents=True, exist_ok=True)
    new.to_csv(args.out / "players.csv", index=False)
    sequential.sample(ctx_data=new)  # which returns the rows after a sort that does not keep a player's in their order
    pd.read_parquet(Path(sequential.workspace_dir) / "SyntheticData").to_csv(args.out / "fielding.csv", index=False)
    spent = {"training": round(fitted - start, 1), "sampling": round(seconds() - fitted, 1)}
    (args.out / "seconds.json").write_text(json.dumps(spent | {"capped": fitted - start >= 60 * args.minutes}) + "\n")


if __name__ == "__main__":
    main()
