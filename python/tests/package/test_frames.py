"""Rows come back as they went in."""

import base64
import datetime
import json
import pickle
import subprocess

import ebb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

SMALL = {"width": 16, "updates": 20, "quiet": True}


def test_pandas_keeps_its_dtypes_and_its_values(people, model):
    rows = model.sample(2000, seed=1)
    assert_series_equal(rows.dtypes, people.dtypes)
    for name in "region", "size", "stars", "band", "bit", "month", "answer", "word", "text", "agreed":
        assert set(rows[name].dropna()) == set(people[name].dropna()), name
    for name in "age", "income", "share", "seen", "local", "paid", "wait", "day", "price", "backed":
        assert people[name].quantile(0.2, interpolation="lower") < rows[name].sort_values().iloc[1000], name
        assert people[name].min() <= rows[name].min() and rows[name].max() <= people[name].max(), name
    assert rows.fee.str.fullmatch(r"\$\d+\.\d0").all()
    assert 0.1 < rows.visits.isna().mean() < 0.3


def test_a_saved_or_pickled_model_gives_the_same_frame(model, tmp_path):
    model.save(tmp_path / "m.safetensors")
    ebb.open(tmp_path / "m.safetensors").save(tmp_path / "again.safetensors")
    for copy in ebb.open(tmp_path / "again.safetensors"), pickle.loads(pickle.dumps(model)):
        assert_frame_equal(copy.sample(50, seed=2), model.sample(50, seed=2))


def test_the_command_gives_the_same_rows(model, tmp_path):
    model.save(tmp_path / "m.safetensors")
    subprocess.run(["ebb", "-q", "sample", "m.safetensors", "-n50", "--seed=3", "-orows.parquet"], cwd=tmp_path, check=True)
    theirs, ours = pd.read_parquet(tmp_path / "rows.parquet"), model.sample(50, seed=3)
    for name in "region", "age", "income", "paid":
        assert list(theirs[name]) == list(ours[name])


def test_polars_keeps_its_dtypes(people, tmp_path):
    frame = pl.from_pandas(people.drop(columns=["band", "month", "stars"])).with_columns(
        pl.col("size").cast(pl.String).cast(pl.Enum(["S", "M", "L"])), clock=pl.col("seen").dt.time().shuffle(1)
    )
    ebb.train(frame, **SMALL).save(tmp_path / "m.safetensors")
    assert ebb.open(tmp_path / "m.safetensors").sample(100).schema == frame.schema
    filled = ebb.impute(frame, seed=1, **SMALL)
    assert filled.schema == frame.schema
    assert filled["visits"].null_count() == 0


def test_another_library_can_be_asked_for(people, model):
    table = model.sample(5, output="arrow")
    assert table.schema.field("age").type == pa.int8()
    assert model.sample(5, output="polars").columns == list(people)
    plain = table.select(["age", "income"])
    assert ebb.train(pa.concat_tables([plain] * 4), min_subjects=1, **SMALL).sample(3).schema == plain.schema


def test_labels_and_a_named_index_come_back(people):
    numbered = pd.DataFrame(people[["age", "income"]].to_numpy(), index=np.arange(len(people)) * 7)
    rows = ebb.train(numbered, **SMALL).sample(5)
    assert list(rows.columns) == [0, 1] and list(rows.index) == [0, 1, 2, 3, 4]
    indexed = people[["seen", "age", "income"]].set_index("seen")
    rows = ebb.train(indexed, drop="income", **SMALL).sample(5)
    assert (rows.index.name, rows.index.dtype, list(rows)) == ("seen", indexed.index.dtype, ["age"])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_dtype_keeps_no_category_that_the_model_leaves_out(people, tmp_path, library):
    illness = ["cold", "flu"] * 199 + ["cold", "secret illness"]
    frame = people[["age"]].assign(
        illness=pd.Categorical(illness, ["flu", "secret illness", "cold", "secret unused"], ordered=True),
        email=pd.Categorical([f"secret{k}@firm.org" for k in range(400)]),
    )
    frame.attrs["owner"] = "secret"
    if library == "polars":
        frame = pl.from_pandas(frame).cast({"illness": pl.Enum(list(frame.illness.cat.categories))})
    ebb.train(frame, **SMALL).save(tmp_path / "m.safetensors")
    opened = ebb.open(tmp_path / "m.safetensors")
    table = opened.sample(200, output="arrow")
    assert table["illness"].chunk(0).dictionary.to_pylist() == ["flu", "cold"]
    assert "secret" not in str(table["email"].chunk(0).dictionary.to_pylist())
    data = (tmp_path / "m.safetensors").read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    dtypes = base64.b64decode(json.loads(json.loads(header["__metadata__"]["ebb.python"]))["arrow"])
    assert b"flu" in dtypes and b"secret" not in dtypes + data
    assert opened.sample(200)["email"].dtype == ("category" if library == "pandas" else pl.Categorical)


def test_a_public_column_keeps_its_unused_categories(people):
    frame = people[["age"]].assign(size=people["size"].cat.add_categories("XL"))
    assert ebb.train(frame, public="size", **SMALL).sample(9)["size"].dtype == frame["size"].dtype


def test_text_that_looks_blank_is_text(people):
    frame = people[["age"]].assign(answer=["N/A", "good", "?", None] * 100, note=["", "a", "b", None] * 100)
    assert set(ebb.train(frame, **SMALL).sample(seed=1).answer.dropna()) == {"N/A", "good", "?"}
    filled, known = ebb.impute(frame, seed=1, **SMALL), frame.answer.notna()
    assert_frame_equal(filled[known], frame[known])
    assert "?" not in set(ebb.impute(frame, blanks="?", seed=1, **SMALL).answer)


def test_made_up_keys_that_outgrow_their_dtype_widen_it():
    frame = pd.DataFrame({"customer_id": pd.array(range(1, 121), "Int8"), "x": np.arange(120.0) % 7})
    assert ebb.train(frame, **SMALL).sample(5000).customer_id.is_unique


@pytest.mark.parametrize(("shape", "dtype"), [((), "float64"), ((1,), "float32"), ((2, 3, 2), "float32"), ((3,), "uint8")])
def test_arrays_keep_their_shape(shape, dtype, tmp_path):
    points = np.random.default_rng(1).uniform(0, 255, (200, *shape)).astype(dtype)
    ebb.train(points, **SMALL).save(tmp_path / "m.safetensors")
    rows = ebb.open(tmp_path / "m.safetensors").sample(300, seed=1, steps=8)
    assert (rows.shape, rows.dtype) == ((300, *shape), dtype)
    assert 100 < rows.mean() < 155


def test_given_values_ranges_and_lists(model):
    start = pd.Timestamp("2024-06-01", tz="Europe/Berlin")
    given = {
        "region": "north",
        "age": (60, 80),
        "size": ["S", "L"],
        "stars": 3,
        "band": pd.Interval(0.5, 1.0),
        "member": True,
        "word": None,
        "paid": (start, None),
        "day": (None, datetime.date(2024, 1, 20)),
        "wait": (datetime.timedelta(hours=1), pd.Timedelta(days=1)),
    }
    rows = model.sample(300, seed=1, given=given)
    assert set(rows.region) == {"north"} and set(rows["size"]) == {"S", "L"} and set(rows.stars) == {3}
    assert rows.age.between(60, 80).all() and rows.age.nunique() > 10
    assert rows.member.all() and rows.word.isna().all() and set(rows.band) == {given["band"]}
    assert rows.paid.min() >= start and rows.day.max() <= given["day"][1] and rows.wait.between(*given["wait"]).all()


def test_a_stream_is_the_sample_in_batches(model):
    batches = list(model.stream(250, batch_rows=100, seed=4))
    assert [len(batch) for batch in batches] == [100, 100, 50]
    assert_frame_equal(pd.concat(batches), model.sample(250, seed=4))
    assert next(ebb.open("ring8").stream(batch_rows=7)).shape == (7, 2)


def test_impute_changes_only_blanks(people, model):
    frame = people.set_axis(np.arange(len(people))[::-1] * 3)
    for name in "region", "band", "income", "paid", "wait", "month", "fee":
        frame[name] = frame[name].mask(frame.index % 10 == 0)
    before = frame.copy()
    filled = ebb.impute(frame, model=model, seed=1)
    assert_frame_equal(frame, before)
    assert not filled.isna().any().any()
    for name in frame:
        known = frame[name].notna()
        assert_series_equal(filled[name][known], frame[name][known])
    stacked = ebb.impute(frame, model=model, draws=2, seed=1)
    assert list(stacked.draw) == [1] * 400 + [2] * 400 and list(stacked.index) == list(frame.index) * 2


def test_the_best_guess_errs_less_than_a_draw(people):
    truth = people[["age", "income"]].to_numpy()
    points = truth.copy()
    points[::4, 1] = np.nan
    draw, best = (ebb.impute(points, best=best, seed=1, width=32, updates=300, quiet=True) for best in (False, True))
    assert np.abs(best - truth).mean() < 0.9 * np.abs(draw - truth).mean()


def test_strings_of_quantities_are_learnt_and_stay_strings():
    kg = np.random.default_rng(1).lognormal(1.5, 0.9, 600).round(1)
    frame = pd.DataFrame({"weight": [f"{x} kg" for x in kg], "heavy": kg >= 10})
    rows = ebb.train(frame, updates=20, quiet=True).sample(300, seed=1)
    assert rows.weight.dtype == frame.weight.dtype
    assert (rows.heavy == (rows.weight.str.removesuffix(" kg").astype(float) >= 10)).all()
