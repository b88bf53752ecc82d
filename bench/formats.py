"""Takes each type that pyarrow and pandas write through `ebb impute` and `ebb sample`.

The argument is a folder of Apache Parquet's test files.
"""

import datetime as dt
import random
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pyarrow as pa  # type: ignore
import pyarrow.parquet as pq  # type: ignore

COPIES = 12
MOMENTS = [dt.datetime.fromisoformat(text) for text in ("2024-01-02 03:04:05", "2024-07-08 09:10:11")]
SPANS = [dt.timedelta(days=1, seconds=7384), dt.timedelta(seconds=-61)]
TYPES: list[tuple[list[Any], list[Any]]] = [
    ([pa.int8(), pa.int16(), pa.int32(), pa.int64()], [-3, 100]),
    ([pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()], [0, 255]),
    ([pa.float16(), pa.float32(), pa.float64()], [-1.5, 20.25]),
    ([pa.decimal32(7, 2), pa.decimal64(12, 2), pa.decimal128(20, 2), pa.decimal256(50, 2)], [Decimal("-0.05"), Decimal("19.99")]),
    ([pa.bool_()], [False, True]),
    ([pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())], ["007", "more than twelve bytes"]),
    ([pa.binary(), pa.large_binary(), pa.binary_view()], [b"ab", b"cd"]),
    ([pa.date32(), pa.date64()], [dt.date(1969, 12, 31), dt.date(2024, 2, 29)]),
    ([pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")], [dt.time(1, 2, 3), dt.time(23, 59, 1)]),
    ([pa.timestamp(unit) for unit in ("s", "ms", "us", "ns")], MOMENTS),
    ([pa.timestamp("us", zone) for zone in ("UTC", "Europe/Zurich", "Asia/Tokyo", "-03:30")], MOMENTS),
    ([pa.duration(unit) for unit in ("s", "ms", "us", "ns")], SPANS),
]
KEPT = {  # by impute, which has nothing to fill in them
    "nothing": pa.nulls(3),
    "uuid": pa.array([uuid.UUID(int=n << 120).bytes for n in (200, 201, 202)], pa.uuid()),
    "fixed": pa.array([b"ab", b"cd", b"ab"], pa.binary(2)),
}
REFUSED = {
    "list": pa.array([[1], [2, 3], []]),
    "struct": pa.array([{"a": 1}] * 3),
    "map": pa.array([[("a", 1)]] * 3, pa.map_(pa.string(), pa.int8())),
    "period": pa.array(pd.period_range("2024-01", periods=3, freq="M").array),
    "interval": pa.array(pd.interval_range(0, 3).array),
}


def ebb(*args: object, refusal: str = "") -> str:
    done = subprocess.run(["ebb", *map(str, args)], capture_output=True, text=True, check=False)
    assert bool(done.returncode) == bool(refusal) and refusal in done.stderr, (args, done.stderr)
    return done.stdout


def train(path: Path, *flags: str) -> Path:
    model = path.with_suffix(".safetensors")
    ebb("train", path, *flags, "--updates=20", "--width=32", "-o", model)
    return model


def write_arrow(table: Any, path: Path) -> None:
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table, max_chunksize=7)


def read_arrow(path: Path) -> Any:
    return pa.ipc.open_file(path).read_all()


def comparable(values: list[Any]) -> set[Any]:
    return {v.decode() if isinstance(v, bytes) else float(v) if isinstance(v, Decimal) else v for v in values if v is not None}


def check_types(path: Path, write: Callable[[Any, Path], None], read: Callable[[Path], Any]) -> None:
    out = path.with_stem("out")
    shuffled = random.Random(1).sample
    columns = {str(t): pa.array(shuffled([*values, None] * COPIES, 3 * COPIES), t) for types, values in TYPES for t in types}
    write(pa.table(columns | {name: pa.concat_arrays([a] * COPIES) for name, a in (KEPT | REFUSED).items()}), path)
    drops = [f"--drop={name}" for name in REFUSED]
    for drop, name in zip(drops, REFUSED, strict=True):
        ebb("inspect", path, *(d for d in drops if d != drop), refusal=f'column "{name}" holds')
    before = read(path)
    model = train(path, *drops, "--drop=uuid")  # three UUIDs would be three subjects
    ebb("impute", path, *drops, "--model", model, "--seed=1", "--draws=2", "-o", out)
    filled = read(out)
    ebb("sample", model, "-n", 200, "--seed=1", "-o", out)
    new = read(out)
    for name in before.column_names:
        old, now = before[name].to_pylist(), filled[name].to_pylist()
        assert filled[name].type == before[name].type, (path, name, filled[name].type)
        assert all(a is None or a == b for a, b in zip(old * 2, now, strict=True)), (path, name, now)
        if name in columns:
            assert None not in now and comparable(now) == comparable(old), (path, name, now)
            assert comparable(new[name].to_pylist()) == comparable(old), (path, name, new[name])
            assert getattr(new[name].type, "tz", None) == getattr(before[name].type, "tz", None), (path, name, new[name].type)


def check_pandas(work: Path) -> None:
    frame = pd.DataFrame({"region": ["north", "a/b"], "wait": [SPANS[0], dt.timedelta(seconds=61)], "at": MOMENTS, "note": ["x", "+1 202"]})
    frame = pd.concat([frame] * COPIES)  # whose index is then stored
    frame.to_parquet(work / "parts", partition_cols=["region"])
    frame.to_json(work / "rows.jsonl", orient="records", lines=True, date_format="iso")
    frame.to_excel(work / "rows.xlsx", index=False, startrow=2, startcol=1)
    for name, columns in ("parts", list(frame)), ("rows.jsonl", ["region", "at", "note"]), ("rows.xlsx", ["region", "at", "note"]):
        ebb("sample", train(work / name), "-n", 50, "--seed=1", "-o", work / "out.xlsx")
        new = pd.read_excel(work / "out.xlsx")
        assert set(new) == set(frame) and all(set(new[c]) == set(frame[c]) for c in columns), (name, new)
    for dtype in "float16", "uint16":
        with open(work / "points.npy", "wb") as file:
            np.lib.format.write_array(file, np.arange(40, dtype=dtype).reshape(20, 2), version=(3, 0))
        assert "20" in ebb("inspect", work / "points.npy")


def check_rare_features(folder: Path) -> None:
    assert "real" in ebb("inspect", folder / "float16_nonzeros_and_nans.parquet")
    for pattern, feature in ("*lz4*", "deprecated LZ4"), ("*key_value*", "without a value"), ("*empty_datapage*", "with no bytes"):
        paths = sorted(folder.glob(pattern))
        assert paths, pattern
        for path in paths:
            ebb("inspect", path, refusal=feature)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check_rare_features(Path(sys.argv[1]))
        check_pandas(Path(scratch))
        check_types(Path(scratch, "types.parquet"), pq.write_table, pq.read_table)
        check_types(Path(scratch, "types.arrow"), write_arrow, read_arrow)
