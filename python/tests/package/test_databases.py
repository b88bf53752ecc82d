"""Dicts of frames, databases, and tables whose subjects recur."""

import base64
import contextlib
import io
import json
import pickle
import sqlite3
import struct
import subprocess

import ebb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from ebb._program import PROGRAM

SMALL = {"width": 16, "updates": 60, "quiet": True}
SECRETS = "Atlantis", "Unused", "KEY-000123", "ada123@firm.org"


@pytest.fixture(scope="module")
def shop():
    n, random = 120, np.random.default_rng(2)
    region = [*random.choice(["north", "south", "N/A"], n - 1), "Atlantis"]
    signed = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 200, n), "D")
    codes = np.array([f"KEY-{k + 100:06}" for k in range(n)])
    owner = np.repeat(np.arange(n), random.integers(0, 6, n))
    customers = {
        "id": np.arange(1, n + 1, dtype="int8"),
        "code": pd.Categorical(codes),
        "email": pd.Categorical([f"ada{k + 100}@firm.org" for k in range(n)]),
        "region": pd.Categorical(region, ["south", "Unused", "north", "N/A", "Atlantis"]),
        "signed": signed,
    }
    orders = {
        "id": np.arange(1, len(owner) + 1, dtype="int32"),
        "customer_id": (owner + 1).astype("int8"),
        "status_id": pd.Categorical(random.integers(1, 4, len(owner))),
        "placed": signed[owner] + pd.to_timedelta(random.integers(1, 90, len(owner)), "D"),
        "fee": [f"${k}.50" for k in random.integers(1, 90, len(owner))],
        "weight": random.random(len(owner)).astype("float32"),
    }
    return {
        "orders": pd.DataFrame(orders),
        "customers": pd.DataFrame(customers).set_index("id"),
        "statuses": pd.DataFrame({"id": [1, 2, 3], "label": pd.Categorical(["open", "sent", "lost"], ordered=True)}),
        "cards.csv": pd.DataFrame({"holder": pd.Categorical(codes[owner[::2]]), "points": owner[::2] % 7}),
        "audit": pd.DataFrame({"id": [1], "note": ["a"], "kind": pd.Categorical(["Unused"])})[:0],
    }


@pytest.fixture(scope="module")
def related(shop):
    return ebb.train(shop, keys={"cards.csv.holder": "customers.code"}, **SMALL)


def assert_same(a, b):
    assert list(a) == list(b)
    for name in a:
        pd.testing.assert_frame_equal(a[name], b[name])


def query(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def command(*arguments):
    return subprocess.run([PROGRAM, *arguments], check=True, capture_output=True).stdout


def test_tables_keep_their_keys_and_dtypes(shop, related):
    new = related.sample(scale=2, seed=1)
    customers, orders = new["customers"], new["orders"]
    assert list(new) == list(shop) and len(customers) == 240 and customers.index.is_unique
    assert orders.customer_id.isin(customers.index).all() and orders.status_id.isin(new["statuses"].id).all()
    assert new["cards.csv"].holder.isin(customers.code).all() and not customers.code.isin(shop["customers"].code).any()
    assert orders.customer_id.dtype == customers.index.dtype == "int64"  # new keys do not fit int8
    assert list(customers.region.cat.categories) == ["south", "north", "N/A"] and customers.region.notna().all()
    assert dict(orders.dtypes) == dict(shop["orders"].dtypes) | {"customer_id": "int64"}
    assert orders.fee.str.fullmatch(r"\$\d+\.\d\d").all()
    pd.testing.assert_frame_equal(new["statuses"], shop["statuses"])
    assert new["audit"].empty and list(map(str, new["audit"].dtypes)) == list(map(str, shop["audit"].dtypes))


def test_each_table_keeps_its_library(shop, tmp_path):
    shop["statuses"].to_csv(tmp_path / "statuses.csv", index=False)
    tables = {
        "customers": pl.from_pandas(shop["customers"].reset_index()).cast({"id": pl.UInt16}),
        "orders": pl.from_pandas(shop["orders"].astype({"status_id": "int8", "customer_id": "float64"})),
        "statuses": tmp_path / "statuses.csv",
        "audit": pl.from_pandas(shop["audit"]),
    }
    model = ebb.train(tables, drop=["customers.email", "orders.weight"], public=["statuses"], **SMALL)
    new = model.sample(seed=1)
    assert new["orders"].schema == tables["orders"].drop("weight").schema and new["audit"].schema == tables["audit"].schema
    assert new["customers"].schema == tables["customers"].drop("email").schema and isinstance(new["statuses"], pd.DataFrame)
    assert set(new["orders"]["customer_id"]) <= set(new["customers"]["id"])
    assert model.sample(seed=1, output="arrow")["orders"]["fee"].to_pylist() == new["orders"]["fee"].to_list()


def test_a_saved_model_gives_the_same_tables_and_holds_no_secret(related, tmp_path):
    path = tmp_path / "shop.safetensors"
    related.save(path)
    for again in ebb.open(path), pickle.loads(pickle.dumps(related)):
        assert_same(again.sample(seed=3), related.sample(seed=3))
    data = path.read_bytes()
    header = json.loads(data[8 : 8 + struct.unpack("<Q", data[:8])[0]])
    forms = json.loads(json.loads(header["__metadata__"]["ebb.python"]))["tables"]
    data += b"".join(base64.b64decode(form["arrow"]) for form in forms.values())
    assert [secret for secret in SECRETS if secret.encode() in data] == []
    command("sample", path, "--seed", "3", "-o", tmp_path / "theirs")
    assert list(pd.read_csv(tmp_path / "theirs/orders.csv").fee) == list(related.sample(seed=3)["orders"].fee)


def test_categorical_keys_are_not_kept_even_without_protection(shop):
    ids = 550_001 + 7 * np.arange(120)
    customers = pd.DataFrame({"id": pd.Categorical(ids), "region": shop["customers"].region.array})
    orders = pd.DataFrame({"customer_id": pd.Categorical(np.repeat(ids, 6)), "size": np.arange(720) % 11})
    new = ebb.train({"customers": customers, "orders": orders}, min_subjects=1, **SMALL).sample(seed=1)
    assert new["orders"].customer_id.isin(new["customers"].id).all() and "Unused" in new["customers"].region.cat.categories
    assert not {*new["orders"].customer_id.cat.categories, *new["customers"].id.cat.categories} & set(ids)


def test_databases_are_written_and_read(related, tmp_path):
    path = tmp_path / "shop.sqlite"
    counts = related.sample(seed=1, to=path)
    assert counts == {name: len(rows) for name, rows in related.sample(seed=1).items()}
    with pytest.raises(ebb.Error, match="append="):
        related.sample(to=path)
    related.sample(seed=2, to=path, append=True)
    assert query(path, "select count(distinct id) from customers") == [(240,)] and not query(path, "pragma foreign_key_check")
    related.sample(to=tmp_path / "new", format="parquet")
    assert len(pd.read_parquet(tmp_path / "new/customers.parquet")) == 120

    model = ebb.train(path, **SMALL)
    new = model.sample(seed=1)
    assert len(new["customers"]) == 240 and new["orders"].customer_id.isin(new["customers"].id).all()
    for one in model, pickle.loads(pickle.dumps(model)):
        with pytest.raises(ebb.OptionError, match="source"):
            one.sample(to=path, append=True)
    assert query(path, "select count(*) from customers") == [(240,)]


def test_tables_are_inspected_and_compared(shop, related):
    report = ebb.inspect(shop, keys=["cards.csv.holder=customers.code"], order_by="orders.placed", drop="audit")
    assert report.tables["statuses"]["copied"] and "audit" not in report.tables
    assert "key cards.csv.holder=customers.code" in repr(report) and "follow each other by placed" in repr(report)
    assert related.inspect().tables["customers"]["rows"] == 120 and repr(related) == "<ebb.Model: 5 related tables>"

    new = related.sample(seed=1)
    assert "<svg" in ebb.compare(shop, new, keys="cards.csv.holder=customers.code", public="statuses").html
    new["orders"]["weight"] += 5
    with pytest.raises(ebb.CheckError, match='table "orders".*max_shape') as failure:
        ebb.compare(shop, new, max_shape=15)
    assert not failure.value.report.passes and failure.value.report.verdict


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m, shop: m.sample(10), ebb.OptionError, "rows=.*scale="),
        (lambda m, shop: m.sample(given={"region": "north"}), ebb.OptionError, "given="),
        (lambda m, shop: m.sample(scale=0), ebb.OptionError, "scale="),
        (lambda m, shop: m.sample(append=True), ebb.OptionError, "append=.*to="),
        (lambda m, shop: m.sample(to=""), ebb.OptionError, "to="),
        (lambda m, shop: m.sample(to="new", output="polars"), ebb.OptionError, "output="),
        (lambda m, shop: m.sample(output="numpy"), ebb.OptionError, "output="),
        (lambda m, shop: m.stream(), ebb.OptionError, "related tables"),
        (lambda m, shop: ebb.impute(shop["orders"], model=m), ebb.OptionError, "related tables"),
        (lambda m, shop: ebb.open("ring8").sample(scale=2), ebb.OptionError, "scale=.*rows="),
        (lambda m, shop: ebb.open("ring8").sample(to="new"), ebb.OptionError, "to="),
        (lambda m, shop: ebb.train({}), ebb.OptionError, "no table"),
        (lambda m, shop: ebb.train({1: shop["orders"]}), TypeError, "string"),
        (lambda m, shop: ebb.train(shop, keys=["orders.who=customers.id"]), ebb.Error, "keys=.*who"),
        (lambda m, shop: ebb.train(shop["orders"], keys=["a.b=c.d"]), ebb.OptionError, "keys="),
        (lambda m, shop: ebb.compare(shop, shop["orders"]), ebb.OptionError, "no database"),
        (lambda m, shop: ebb.open("postgres://ada:secret@/shop"), ebb.OptionError, "ada@/shop holds data"),
    ],
)
def test_wrong_uses_are_named(shop, related, call, error, message):
    with pytest.raises(error, match=message):
        call(related, shop)


def test_subjects_return_as_they_do_from_the_command(tmp_path):
    random = np.random.default_rng(3)
    user = np.repeat(np.arange(100), random.integers(2, 8, 100))
    events = pd.DataFrame(
        {
            "user_id": [f"user-{70000 + 13 * k}" for k in user],
            "plan": pd.Categorical(np.array(["free", "paid", "team"])[user % 3], ["team", "Unused", "paid", "free"]),
            "time": pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 10**7, len(user)), "s"),
            "clicks": random.integers(0, 50, len(user)),
        }
    )
    model, path = ebb.train(events, order_by="time", **SMALL), tmp_path / "events.safetensors"
    rows = model.sample(300, seed=1)
    assert rows.user_id.nunique() < 100 and rows.groupby("user_id").time.is_monotonic_increasing.all()
    assert list(rows.plan.cat.categories) == ["team", "paid", "free"]
    model.save(path)
    theirs = pd.read_csv(io.BytesIO(command("sample", path, "-n", "300", "--seed", "1")), parse_dates=["time"])
    pd.testing.assert_frame_equal(theirs.astype(rows.dtypes), rows)
    pd.testing.assert_frame_equal(pd.concat(ebb.open(path).stream(300, batch_rows=70, seed=1)), rows)
    assert ebb.train(events, independent=True, **SMALL).sample(300, seed=1).user_id.is_unique
