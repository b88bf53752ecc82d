"""The tests of package ebb, as it is installed. .ci/checks/python runs them."""

import datetime
import decimal

import ebb
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def people():
    """A frame with a column of each usual dtype."""
    n, random = 400, np.random.default_rng(1)
    age = random.integers(18, 90, n)
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 365 * 24 * 60, n), "min")
    some = random.random(n) < 0.2

    def pick(*values):
        return [values[k] for k in random.integers(0, len(values), n)]

    return pd.DataFrame(
        {
            "region": pd.Categorical(pick("north", "south", "east"), ["south", "north", "east"]),
            "size": pd.Categorical(pick("S", "M", "L"), ["S", "M", "L"], ordered=True),
            "stars": pd.Categorical(pick(1, 3, 5), [5, 3, 1], ordered=True),
            "band": pd.cut(random.random(n), [0, 0.5, 1]),
            "age": age.astype("int8"),
            "visits": pd.Series(random.integers(0, 9, n), dtype="UInt16").mask(some),
            "income": (1000 + 50 * age + random.normal(0, 100, n)).round(2),
            "share": random.random(n).astype("float32"),
            "score": pd.Series(random.normal(size=n), dtype="Float64").mask(random.random(n) < 0.1),
            "member": random.random(n) < 0.3,
            "agreed": pd.Series(random.random(n) < 0.5, dtype="boolean").mask(random.random(n) < 0.1),
            "bit": random.integers(0, 2, n),
            "seen": when.as_unit("ns"),
            "local": random.permutation(when.as_unit("s")),
            "paid": pd.DatetimeIndex(random.permutation(when)).tz_localize("UTC").tz_convert("Europe/Berlin"),
            "wait": pd.to_timedelta(random.integers(1, 200_000, n), "s"),
            "day": [datetime.date(2024, 1, 1) + datetime.timedelta(int(k)) for k in random.integers(0, 60, n)],
            "month": pd.PeriodIndex(pick("2024-01", "2024-02", "2024-03"), freq="M"),
            "price": [decimal.Decimal(int(k)).scaleb(-2) for k in random.integers(100, 999, n)],
            "word": pd.Series(pick("red", "green", None), dtype=object),
            "text": pd.Series(pick("up", "down", None), dtype="string[python]"),
            "answer": pick("yes", "no"),
            "fee": [f"${k}.50" for k in random.integers(1, 90, n)],
            "backed": pd.Series(random.integers(0, 50, n), dtype="int32[pyarrow]"),
        }
    )


@pytest.fixture(scope="session")
def model(people):
    return ebb.train(people, width=32, updates=150, quiet=True)
