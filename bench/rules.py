"""Check with pandas that new rows keep the rules of their table: plainly, under --given on each column, and through impute.

    rules.py [--quick] [--ebb PROGRAM] CASES DATA

CASES is the folder of made-up inputs, and DATA that of the public tables.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

# A check takes new rows and the real ones, and says of each rule which new rows keep it.
Check = Callable[[pd.DataFrame, pd.DataFrame], dict[str, pd.Series]]


def follows(new: pd.DataFrame, real: pd.DataFrame, key: str, value: str) -> pd.Series:
    expected = new[key].map(real.dropna(subset=[key]).groupby(key)[value].first())
    return (new[value] == expected) | (new[key].isna() & new[value].isna())


def days(new: pd.DataFrame, start: str, end: str) -> pd.Series:
    return (pd.to_datetime(new[end]) - pd.to_datetime(new[start])).dt.total_seconds() / 86400


def end_after_start(new: pd.DataFrame, _: pd.DataFrame) -> dict[str, pd.Series]:
    return {"end is 0 to 7 days after start": days(new, "start", "end").between(0, 7)}


def office_hours(new: pd.DataFrame, _: pd.DataFrame) -> dict[str, pd.Series]:
    opened = pd.to_datetime(new.opened)
    return {
        "weekdays": opened.dt.dayofweek < 5,
        "hours": opened.dt.hour.between(9, 16),
        "weekday": opened.dt.day_name() == new.weekday,
        "month_start": opened.dt.strftime("%Y-%m-01") == new.month_start,
        "berlin": opened.dt.tz_localize("Europe/Berlin").map(pd.Timestamp.isoformat) == new.berlin,
    }


def orders(new: pd.DataFrame, real: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "net": (new.price * new.quantity).round(2) == new.net,
        "tax": (new.net * 0.19).round(2) == new.tax,
        "total": (new.net + new.tax).round(2) == new.total,
        "price": follows(new, real, "product", "price"),
        "cancelled": (new.status == "cancelled") == new.shipped.isna(),
        "shipped": days(new, "ordered", "shipped").between(1, 4) | new.shipped.isna(),
    }


def towns(new: pd.DataFrame, real: pd.DataFrame) -> dict[str, pd.Series]:
    flags = new.filter(like="is_")
    return {"county": follows(new, real, "town", "county"), "one-hot": (flags.sum(axis=1) == 1) & (flags.max(axis=1) == 1)}


def taxis(new: pd.DataFrame, real: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "ends after it starts": days(new, "pickup", "dropoff") >= 0,
        "pickup borough": follows(new, real, "pickup_zone", "pickup_borough"),
        "dropoff borough": follows(new, real, "dropoff_zone", "dropoff_borough"),
        "total": new.total >= new.fare + new.tip + new.tolls - 1e-9,
        "no tip in cash": (new.payment != "cash") | (new.tip == 0),
    }


def diamonds(new: pd.DataFrame, _: pd.DataFrame) -> dict[str, pd.Series]:
    across, slack = new.x + new.y, 1e-9
    least, most = 200 * (new.z - 0.005) / (across + 0.01), 200 * (new.z + 0.005) / (across - 0.01)
    return {"depth": new.depth.between(least - 0.05 - slack, most + 0.05 + slack)}


class Case:
    def __init__(self, ebb: str, work: Path, path: Path, check: Check, quick: bool) -> None:
        self.ebb, self.check, self.work, self.name = ebb, check, work, check.__name__
        self.text = pd.read_csv(path, dtype=str)
        self.text = self.text.sample(min(len(self.text), 10_000), random_state=1, ignore_index=True)
        self.text.to_csv(work / "real.csv", index=False)
        self.real, self.model, self.failures = pd.read_csv(work / "real.csv"), work / "model.safetensors", 0
        self.run("train", work / "real.csv", "-o", self.model, *["--updates", "40"] * quick)

    def run(self, *arguments: object) -> str:
        return subprocess.run([self.ebb, "-q", *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout

    def judge(self, what: str, rows: str, most: float) -> None:
        """A rule that real rows break may be broken up to `most` times as often."""
        real = self.check(self.real, self.real)
        for rule, kept in self.check(pd.read_csv(io.StringIO(rows)), self.real).items():
            rate, real_rate = 1 - kept.mean(), 1 - real[rule].mean()
            if rate > 0:
                print(f"{self.name}, {what}: {rule}: {rate:.2%} broken, and {real_rate:.2%} of real rows")
            self.failures += rate > most * real_rate

    def sample(self, rows: int, *given: str, most: float = 3) -> None:
        flags = [word for text in given for word in ("--given", text)]
        self.judge(" ".join(given) or "plain", self.run("sample", self.model, "-n", rows, *flags), most)

    def give_each_column(self, rows: int) -> None:
        """Give the cells of a row that is ordinary in every column, so that protection refuses none."""
        oddness = (self.real.select_dtypes("number").rank(pct=True) - 0.5).abs().sum(axis=1)
        known = self.known().dropna()
        for column, cell in known.loc[oddness[known.index].idxmin()].items():
            self.sample(rows, f"{column}={cell}", most=10)

    def known(self) -> pd.DataFrame:
        """Return the rows without a level that too few share. The model knows nothing of such a level."""
        rows = self.text
        for column in self.real.select_dtypes(exclude="number"):
            counts = self.text[column].value_counts()
            if counts.median() > 4:
                rows = rows[~rows[column].isin(counts.index[counts < 5])]
        return rows

    def impute(self) -> None:
        rows = self.known().head(1000)
        holes = rows.mask(np.random.default_rng(1).random(rows.shape) < 0.25)
        holes.dropna(how="all").to_csv(self.work / "holes.csv", index=False)
        self.judge("impute", self.run("impute", self.work / "holes.csv", "--model", self.model), 3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ebb", default="ebb")
    parser.add_argument("--quick", action="store_true", help="train briefly: rules hold however poor the model is")
    args = parser.parse_args()
    tables: list[tuple[Path, Check, list[str]]] = [
        (args.cases / "end_after_start.csv", end_after_start, ["end=2022-01-01..2022-01-31"]),
        (args.cases / "office_hours.csv", office_hours, ["weekday=Monday,Friday"]),
        (args.cases / "orders.csv", orders, ["total=100..200", "status=cancelled", "shipped="]),
        (args.cases / "towns.csv", towns, ["is_0=1"]),
        (args.data / "taxis.csv", taxis, ["pickup_zone=JFK Airport", "pickup_borough=Queens", "payment=cash", "total=10..12"]),
        (args.data / "diamonds.csv.gz", diamonds, []),
    ]
    failures = 0
    for path, check, conditions in tables:
        with tempfile.TemporaryDirectory() as work:
            case = Case(args.ebb, Path(work), path, check, args.quick)
            case.sample(5000 if args.quick else 20_000)
            for condition in conditions:
                case.sample(500, condition)
            case.give_each_column(200 if args.quick else 1000)
            case.impute()
        print(f"{case.name}: {case.failures} failures", flush=True)
        failures += case.failures
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
