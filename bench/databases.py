"""Judge new rows of the baseball database with outside libraries (SDMetrics, scikit-learn).

    databases.py [FOLDER ...] [--ebb PROGRAM] [--seeds N] [--halves]
    databases.py --agree

Each FOLDER has players.csv and fielding.csv, and perhaps the seconds.json that peers/argn_database.py writes.
--ebb also trains and samples with that program, once for each seed. --halves holds half of the real players against the others.
--agree checks `ebb compare` against SDMetrics on some real players, of whom some have others' seasons.

  cardinality  SDMetrics' score for the number of seasons of a player (1 is best)
  shapes       its score for single columns, the mean of the two tables
  pairs        its score for pairs of columns within a table
  across       its score for pairs of a player's column and a season's; like the papers, it scores every pair
  auc          of boosted trees that tell new players from real ones, with their seasons' aggregates (0.5 is best)
  in_order     the share of players with several seasons whose years never fall from one row to the next
  unborn       the share of seasons before the year of the player's birth; `too_young`, before the age of 15
  dead         the share of seasons after the year of the player's death
  orphans      seasons of no player
  seconds      of processor time, to train and to sample
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sdmetrics.reports.multi_table import QualityReport
from sklearn.ensemble import HistGradientBoostingClassifier as Trees
from sklearn.model_selection import StratifiedKFold, cross_val_score

BASEBALL = Path(os.environ.get("EBB_SHARED", "../shared")) / "databases" / "baseball"
TYPES = {"id": "id", "players_id": "id"} | dict.fromkeys(["country", "bats", "throws", "team", "league", "POS"], "categorical")
DATES = ["birthDate", "deathDate"]

Database = dict[str, pd.DataFrame]


def read(folder: Path) -> Database:
    """Return both tables. A league named NA is blank here, as it is to pandas' users."""
    tables = {name: pd.read_csv(next(folder.glob(f"{name}.csv*"))) for name in ("players", "fielding")}
    for name in DATES:
        tables["players"][name] = pd.to_datetime(tables["players"][name], errors="coerce")
    return tables


def only(d: Database, players: pd.DataFrame) -> Database:
    return {"players": players, "fielding": d["fielding"][d["fielding"].players_id.isin(players.id)]}


def sdmetrics(real: Database, new: Database) -> dict[str, float]:
    def describe(column: str) -> dict[str, str]:
        return {"sdtype": "datetime" if column in DATES else TYPES.get(column, "numerical")}

    tables: dict[str, Any] = {name: {"columns": {c: describe(c) for c in rows}} for name, rows in real.items()}
    tables["players"]["primary_key"] = "id"
    key = {"parent_table_name": "players", "parent_primary_key": "id"}
    key |= {"child_table_name": "fielding", "child_foreign_key": "players_id"}
    report = QualityReport()
    report.real_correlation_threshold = report.real_association_threshold = 0
    report.generate(real, new, {"tables": tables, "relationships": [key]}, verbose=False)
    scores = report.get_properties().set_index("Property").Score
    names = {"cardinality": "Cardinality", "shapes": "Column Shapes", "pairs": "Column Pair Trends", "across": "Intertable Trends"}
    return {ours: scores[theirs] for ours, theirs in names.items()}


def with_aggregates(d: Database) -> pd.DataFrame:
    """Return each player with the count of seasons, the mean, least and most of each number, and each category's variety."""
    seasons = d["fielding"].groupby("players_id")
    levels = [c for c in d["fielding"] if TYPES.get(c) == "categorical"]
    numbers = seasons[[c for c in d["fielding"] if c not in TYPES]].agg(["mean", "min", "max"])
    numbers.columns = ["_".join(pair) for pair in numbers.columns]
    players = d["players"].set_index("id").join([numbers, seasons[levels].nunique(), seasons.size().rename("seasons")])
    for name in DATES:
        players[name] = (players[name] - pd.Timestamp(0)).dt.days
    return players.fillna({"seasons": 0})


def detection(real: Database, new: Database) -> float:
    sides = [with_aggregates(real), with_aggregates(new)]
    x = pd.get_dummies(pd.concat(sides), columns=["country", "bats", "throws"], dtype=float)
    is_new = np.arange(len(x)) >= len(sides[0])
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return float(cross_val_score(Trees(random_state=0), x.to_numpy(float), is_new, cv=folds, scoring="roc_auc").mean())


def sense(d: Database) -> dict[str, float]:
    joined = d["fielding"].merge(d["players"], left_on="players_id", right_on="id")
    years = d["fielding"].groupby("players_id").year
    falls = (years.diff() < 0).groupby(d["fielding"].players_id).any()
    age = joined.year - joined.birthDate.dt.year
    return {
        "in_order": 1 - falls[years.size() > 1].mean(),
        "unborn": (age < 0).mean(),
        "too_young": (age < 15).mean(),
        "dead": (joined.year > joined.deathDate.dt.year).mean(),
        "orphans": (~d["fielding"].players_id.isin(d["players"].id)).sum(),
    }


def judge(real: Database, new: Database) -> dict[str, float]:
    new = {name: new[name][rows.columns] for name, rows in real.items()}
    return sdmetrics(real, new) | {"auc": detection(real, new)} | sense(new)


def judge_folder(real: Database, folder: Path) -> dict[str, float]:
    figures = judge(real, read(folder))
    if (folder / "seconds.json").exists():
        spent = json.loads((folder / "seconds.json").read_text())
        figures["seconds"] = spent["training"] + spent["sampling"]
    return figures


def judge_ebb(real: Database, program: str, seed: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([program, "sample", BASEBALL, "-o", f"{scratch}/new/", "--seed", str(seed)], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return judge(real, read(Path(scratch) / "new")) | {"seconds": seconds}


def agree(real: Database) -> None:
    players = real["players"]
    sides = [only(real, players[:2000]), only(real, players[2000:5000])]
    sides[1]["players"] = sides[1]["players"].assign(id=np.r_[players.id[2000:4000], players.id[4000:5000][::-1]])
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / side for side in "ab"]
        for folder, d in zip(folders, sides):
            folder.mkdir()
            for name, rows in d.items():
                rows.to_csv(folder / f"{name}.csv", index=False)
        ours = json.loads(subprocess.check_output(["ebb", "compare", *folders, "--json", "--max-points=100"]))
    errors = {"cardinality": ours["links"][0]["children"]["shape"], "across": ours["links"][0]["across"]["trend"]}
    theirs = sdmetrics(*sides)
    for key, error in errors.items():
        print(f"{key:12} Ebb {1 - error / 100:.6f}  SDMetrics {theirs[key]:.6f}")
    if any(abs(1 - error / 100 - theirs[key]) > 1e-6 for key, error in errors.items()):
        raise SystemExit("the figures differ")


def main() -> None:
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--ebb")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--halves", action="store_true")
    parser.add_argument("--agree", action="store_true")
    args = parser.parse_args()
    real = read(BASEBALL)
    if args.agree:
        return agree(real)
    results = {f"ebb {seed}": judge_ebb(real, args.ebb, seed) for seed in range(1, args.seeds + 1)} if args.ebb else {}
    results |= {str(folder): judge_folder(real, folder) for folder in args.folders}
    if args.halves:
        half = real["players"].sample(frac=0.5, random_state=0)
        results["halves"] = judge(only(real, half), only(real, real["players"].drop(half.index)))
    print(pd.DataFrame(results | {"real": sense(real)}).to_string(float_format="%.4f", na_rep="", line_width=200))


if __name__ == "__main__":
    main()
