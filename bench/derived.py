"""Make tables whose last columns are derived from the others, and count the new rows in which pandas derives something else.

    derived.py [--rows N ...] [--seed N] [--check]

With --check, it fails if a new row breaks any but the known misses.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

Derivations = dict[str, Callable[[pd.DataFrame], pd.Series]]
KNOWN_MISSES = {"gap"}  # an absolute value


def days(random: np.random.Generator, rows: int, first: str, count: int) -> pd.DatetimeIndex:
    return pd.Timestamp(first) + pd.to_timedelta(random.integers(0, count, rows), "D")


def bands(values: pd.Series, cuts: list[float], names: str) -> pd.Series:
    return pd.cut(values, [-np.inf, *cuts, np.inf], labels=names.split(), right=False).astype(str)


def clinic(random: np.random.Generator, rows: int) -> tuple[pd.DataFrame, Derivations]:
    drawn = {
        "born": days(random, rows, "1935-01-01", 30000),
        "admitted": days(random, rows, "2022-01-01", 1400),
        "bmi": random.normal(27, 5, rows).round(1),
        "temperature": random.normal(37.1, 0.7, rows).round(1),
        "bill": random.lognormal(7, 1, rows).round(2),
    }
    return pd.DataFrame(drawn), {
        "age": lambda t: (t.admitted - t.born).dt.days // 365.25,
        "build": lambda t: bands(t.bmi, [18.5, 25, 30], "under normal over obese"),
        "fever": lambda t: t.temperature >= 38,
        "copay": lambda t: t.bill.clip(upper=500),
        "insurer": lambda t: t.bill - t.copay,
    }


def members(random: np.random.Generator, rows: int) -> tuple[pd.DataFrame, Derivations]:
    quarters = ["q1", "q2", "q3", "q4"]
    drawn = {
        "joined": days(random, rows, "2018-01-01", 2900),
        "seen": days(random, rows, "2025-01-01", 600),
        "spend": random.gamma(2, 400, rows).round(2),
        "calls": random.poisson(300, rows),
    }
    return pd.DataFrame(drawn | {name: random.poisson(30, rows) for name in quarters}), {
        "months": lambda t: 12 * (2026 - t.joined.dt.year) + 10 - t.joined.dt.month - (t.joined.dt.day > 15),
        "recency": lambda t: (pd.Timestamp("2026-10-15") - t.seen).dt.days,
        "tier": lambda t: bands(t.spend, [250, 1000, 2500], "bronze silver gold platinum"),
        "points": lambda t: t.spend // 25 * 5,
        "extra": lambda t: 0.15 * (t.calls - 300).clip(lower=0),
        "least": lambda t: t[quarters].min(axis=1),
        "mean": lambda t: t[quarters].mean(axis=1),
        "postage": lambda t: 4.95 * (t.spend < 500),
    }


def tickets(random: np.random.Generator, rows: int) -> tuple[pd.DataFrame, Derivations]:
    due = days(random, rows, "2026-01-01", 300)
    drawn = {
        "minutes": random.integers(5, 700, rows),
        "bid": random.normal(20, 6, rows).round(1),
        "ask": random.normal(20, 6, rows).round(1),
        "due": due,
        "paid": due + pd.to_timedelta(random.integers(-20, 25, rows), "D"),
    }
    return pd.DataFrame(drawn), {
        "hours": lambda t: -(-t.minutes // 60),
        "fee": lambda t: (2.5 * t.hours).clip(upper=20),
        "gap": lambda t: (t.bid - t.ask).abs(),
        "sold": lambda t: t.bid > t.ask,
        "overdue": lambda t: (t.paid - t.due).dt.days.clip(lower=0),
        "late": lambda t: t.paid > t.due,
        "closed": lambda t: t[["due", "paid"]].max(axis=1),
    }


def broken_shares(real: pd.DataFrame, derivations: Derivations) -> dict[str, float]:
    """Return the share of 10,000 new rows that break each derivation."""
    for name, derive in derivations.items():
        real[name] = derive(real)
    with tempfile.TemporaryDirectory() as folder:
        source, made = Path(folder, "real.csv"), Path(folder, "new.csv")
        real.to_csv(source, index=False, float_format="%.10g")
        subprocess.run(["ebb", "sample", source, "-n", "10000", "--seed", "1", "-q", "-o", made], check=True)
        new = pd.read_csv(made, parse_dates=list(real.select_dtypes("datetime")))

    def keeps(cells: pd.Series, derived: pd.Series) -> pd.Series:
        return (cells - derived).abs() < 1e-6 if cells.dtype.kind == "f" else cells == derived

    return {name: 1 - keeps(new[name], derive(new)).mean() for name, derive in derivations.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[3000])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    for rows in options.rows:
        shares: dict[str, float] = {}
        for make in clinic, members, tickets:
            shares |= broken_shares(*make(np.random.default_rng(options.seed), rows))
        broken = {name: f"{share:.2%}" for name, share in shares.items() if share}
        print(f"{rows} rows: {len(shares) - len(broken)} of {len(shares)} columns are right in every new row; broken: {broken}")
        if options.check and broken.keys() - KNOWN_MISSES:
            sys.exit(1)


if __name__ == "__main__":
    main()
