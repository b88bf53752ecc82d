"""Frames to Arrow, and back to the dtypes that they had."""

from __future__ import annotations

import base64
import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ebb import _categories
from ebb._errors import Error
from ebb._rows import Input, Levels

_CAST_ERRORS = (pa.ArrowInvalid, pa.ArrowNotImplementedError)
_STRINGS = (pa.string(), pa.large_string(), pa.string_view())
_MOST_LABELS, _LONGEST_BLANK = 300, len("missing")


def frame_input(frame: Any, name: str) -> Input:
    try:
        library, table = _to_arrow(frame)
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        raise Error(f"{name}: {'; '.join(map(str, error.args))}") from error
    table = table.unify_dictionaries()
    plain = pa.table([_plain(column) for column in table.columns], names=table.column_names)
    # A field's metadata may list its categories, so it is left behind.
    empty = pa.table([_empty(column) for column in table.columns], table.column_names, metadata=table.schema.metadata)
    types = {name: "category" for name in empty.column_names if _categories.are_codes(empty[name].chunk(0))}
    return Input(name, _serialize(plain), FrameForm(library, empty), types, _labels(plain))


def _labels(table: pa.Table) -> list[str]:
    """Return the short texts of columns that have few. A frame has blanks of its own, so "N/A" is an answer there."""
    labels: set[str] = set()
    for column in table.columns:
        if column.type in _STRINGS and len(distinct := column.unique()) <= _MOST_LABELS:
            labels.update(text for text in distinct.to_pylist() if text and len(text) <= _LONGEST_BLANK)
    return sorted(labels)


def only_nulls_filled(sent: pa.Table, filled: pa.Table) -> pa.Table:
    """Put back any text that the program took for a blank, such as an empty string."""
    draws = filled.num_rows // sent.num_rows
    for j, column in enumerate(sent.columns):
        if column.type in _STRINGS:
            own = pa.chunked_array(column.chunks * draws)
            text = pc.coalesce(own.cast(pa.large_string()), filled[j].cast(pa.large_string()))
            filled = filled.set_column(j, filled.field(j).name, text)
    return filled


def _to_arrow(frame: Any) -> tuple[str, pa.Table]:
    if isinstance(frame, pa.Table):
        return "arrow", frame.replace_schema_metadata()
    if (polars := sys.modules.get("polars")) and isinstance(frame, polars.DataFrame):
        return "polars", frame.to_arrow()
    from ebb import _pandas

    return "pandas", _pandas.to_arrow(frame)


def _plain(column: pa.ChunkedArray) -> Any:
    """Return a column without the types that only its library knows."""
    if pa.types.is_dictionary(column.type):
        return _categories.decode(column)
    if isinstance(column.type, pa.BaseExtensionType):
        return column.combine_chunks().storage
    return column


def _empty(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return _categories.empty(column)
    return pa.nulls(0, column.type)


def _serialize(table: pa.Table) -> memoryview:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        # A table with no rows has no batches, and only a batch brings the categories along.
        for batch in table.to_batches() if table.num_rows else [_only_batch(table)]:
            writer.write_batch(batch)
    return memoryview(sink.getvalue()).cast("B")


def _only_batch(table: pa.Table) -> pa.RecordBatch:
    return pa.record_batch([column.chunk(0) for column in table.columns], schema=table.schema)


def read(data: io.BytesIO) -> pa.Table:
    return pa.ipc.open_stream(pa.py_buffer(data.getbuffer())).read_all()


def _is_text(dtype: pa.DataType) -> bool:
    return dtype in (*_STRINGS, pa.binary(), pa.large_binary())


@dataclass(frozen=True)
class FrameForm:
    library: str
    empty: pa.Table | None = None
    """No rows, with the types and the categories. Without it, the program's own types stay."""

    def request(self) -> dict[str, Any]:
        return {"text": {"": self.text_columns()}}

    def text_columns(self) -> list[str]:
        columns = zip(self.empty.column_names, self.empty.columns, strict=True) if self.empty is not None else ()
        return [
            name
            for name, column in columns
            if _is_text(_categories.keys(column.chunk(0)).type if pa.types.is_dictionary(column.type) else column.type)
        ]

    def restore(self, data: io.BytesIO, first_row: int = 0) -> Any:
        return self.convert(read(data), first_row)

    def convert(self, table: pa.Table, first_row: int = 0) -> Any:
        """Return a table as a frame of the library, in the dtypes."""
        table, widened = table.replace_schema_metadata(), set()
        if self.empty is not None:
            known, columns = set(self.empty.column_names), []
            for name, column in zip(table.column_names, table.columns, strict=True):
                try:
                    columns.append(_cast(column, self.empty[name].chunk(0)) if name in known else column)
                except _CAST_ERRORS:  # as when made-up keys are too long for int16
                    columns.append(column)
                    widened.add(name)
            table = pa.table(columns, table.column_names)
        if self.library == "pandas":
            from ebb import _pandas

            metadata = self.empty.schema.metadata if self.empty is not None else None
            return _pandas.from_arrow(table, metadata, widened, first_row)
        return _to_polars(table) if self.library == "polars" else table

    def kept_by(self, levels: Levels, is_public: Callable[[str], bool]) -> FrameForm:
        assert self.empty is not None
        names = [name for name in self.empty.column_names if name in levels]
        columns = [self.empty[name].chunk(0) for name in names]
        for j, name in enumerate(names):
            # A column without levels, such as a key, never gives its real values.
            if pa.types.is_dictionary(columns[j].type) and not (is_public(name) and levels[name]):
                columns[j] = _categories.kept(columns[j], levels[name] or [])
        return FrameForm(self.library, pa.table(columns, names, metadata=self.empty.schema.metadata))

    def encode(self) -> dict[str, Any]:
        stored = _serialize(_map_categories(self.empty, _categories.boxed))
        return {"library": self.library, "arrow": base64.b64encode(stored).decode()}

    @staticmethod
    def decode(fields: dict[str, Any]) -> FrameForm:
        if fields["library"] == "pandas":
            import pandas.core.arrays.arrow.extension_types  # noqa: F401 (teaches Arrow periods and intervals)
        stored = read(io.BytesIO(base64.b64decode(fields["arrow"])))
        return FrameForm(fields["library"], _map_categories(stored, _categories.unboxed))


def _map_categories(empty: pa.Table, change: Callable[[pa.DictionaryArray], pa.DictionaryArray]) -> pa.Table:
    columns = [change(column.chunk(0)) if pa.types.is_dictionary(column.type) else column for column in empty.columns]
    return pa.table(columns, empty.column_names, metadata=empty.schema.metadata)


def _cast(column: pa.ChunkedArray, like: pa.Array) -> Any:
    dtype = like.type
    if not len(column):
        return like
    if pa.types.is_dictionary(dtype):
        return _categories.encode(column, like)
    if isinstance(dtype, pa.BaseExtensionType):
        return dtype.wrap_array(column.cast(dtype.storage_type))
    if column.null_count == len(column):
        return pa.nulls(len(column), dtype)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    # A time may lose digits that its unit lacks. A number must fit.
    return column.cast(dtype, safe=not pa.types.is_temporal(dtype) and not pa.types.is_floating(dtype))


def _to_polars(table: pa.Table) -> Any:
    import polars as pl

    table = table.unify_dictionaries()
    enums = {
        field.name: pl.Enum(table[field.name].chunk(0).dictionary.to_pylist())
        for field in table.schema
        if pa.types.is_dictionary(field.type) and field.type.ordered and _is_text(field.type.value_type)
    }
    return pl.DataFrame(table).cast(enums)
