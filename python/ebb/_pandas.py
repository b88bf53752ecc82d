"""What pandas needs beside Arrow's types."""

from __future__ import annotations

import json
from typing import Any

import pandas as pd
import pyarrow as pa

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def has_named_index(frame: pd.DataFrame) -> bool:
    """Report whether the index is data. One without a name only numbers the rows."""
    return all(name is not None and name not in frame.columns for name in frame.index.names)


def to_arrow(frame: pd.DataFrame) -> pa.Table:
    if has_named_index(frame):
        table = pa.Table.from_pandas(frame, preserve_index=True)
    else:  # with preserve_index=False, Arrow would forget the type of the columns' labels
        table = pa.Table.from_pandas(frame.set_axis(pd.RangeIndex(len(frame))))
    notes = table.schema.pandas_metadata
    notes["index_columns"] = [name for name in notes["index_columns"] if isinstance(name, str)]
    notes.pop("attributes", None)  # the user's own, which may hold anything
    for column, dtype in zip(notes["columns"], frame.dtypes, strict=False):
        column["exact"] = _exact(dtype)
    return table.replace_schema_metadata({"pandas": json.dumps(notes)})


def _exact(dtype: Any) -> str | None:
    """Name a dtype that Arrow's notes do not tell from its kin."""
    if isinstance(dtype, pd.CategoricalDtype):
        return _exact(dtype.categories.dtype)
    if isinstance(dtype, pd.StringDtype) and dtype.na_value is pd.NA:
        return f"string[{dtype.storage}]"
    if isinstance(dtype, pd.ArrowDtype):
        return "arrow"
    return "object" if pd.api.types.is_object_dtype(dtype) else None


def from_arrow(table: pa.Table, metadata: dict[bytes, bytes] | None, widened: set[str], first_row: int) -> pd.DataFrame:
    """Return a frame in the dtypes that to_arrow noted, except for the columns that did not fit theirs."""
    if not metadata:
        frame = table.to_pandas(types_mapper=_NULLABLE.get, date_as_object=False)
    else:
        notes, present = json.loads(metadata[b"pandas"]), set(table.column_names)
        notes["index_columns"] = [name for name in notes["index_columns"] if name in present]
        for column in notes["columns"]:
            if column["field_name"] in widened or column.get("exact") == "arrow":
                column["numpy_type"] = "object"
        exact = {column["field_name"]: column.get("exact") for column in notes["columns"]}
        # Arrow cannot convert categories that are intervals or periods, so their codes stand in at first.
        cells = [_codes(column) if _has_pandas_categories(column) else column for column in table.columns]
        frame = pa.table(cells, table.column_names, metadata={"pandas": json.dumps(notes)}).to_pandas(integer_object_nulls=True)
        for j, name in enumerate(name for name in table.column_names if name not in notes["index_columns"]):
            if _has_pandas_categories(table[name]):
                frame.isetitem(j, _categorical(table[name]))
            elif exact.get(name) and name not in widened:
                _set_dtype(frame, j, table[name], exact[name])
    if first_row and not has_named_index(frame):
        frame.index += first_row
    return frame


def _has_pandas_categories(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_dictionary(cells.type) and isinstance(cells.type.value_type, pa.BaseExtensionType)


def _codes(cells: pa.ChunkedArray) -> pa.Array:
    return cells.chunk(0).indices.fill_null(-1)


def _categorical(cells: pa.ChunkedArray) -> pd.Categorical:
    categories = pd.Index(cells.chunk(0).dictionary.to_pandas())
    return pd.Categorical.from_codes(_codes(cells).to_numpy(), categories, cells.type.ordered)


def _set_dtype(frame: pd.DataFrame, j: int, cells: pa.ChunkedArray, dtype: str) -> None:
    column = frame.iloc[:, j]
    if isinstance(column.dtype, pd.CategoricalDtype):
        if dtype != "arrow":
            frame.isetitem(j, column.cat.rename_categories(column.cat.categories.astype(dtype)))
    elif dtype == "arrow":
        frame.isetitem(j, pd.arrays.ArrowExtensionArray(cells))
    elif column.dtype != dtype:
        frame.isetitem(j, column.astype(dtype))
