"""Categorical columns. Their dtype lists real values, so it must keep no more of them than the model does."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

_MOST_CODES = 10_000


def keys(column: pa.DictionaryArray) -> pa.Array:
    """Return the categories as the program sees them. The intervals of `pandas.cut`, say, are text."""
    values = column.dictionary
    if isinstance(values.type, pa.BaseExtensionType):
        return pa.array([str(value) for value in values.to_pandas()], pa.string())
    return values


def decode(column: pa.ChunkedArray) -> pa.Array:
    whole = column.combine_chunks()
    return keys(whole).take(whole.indices)


def empty(column: pa.ChunkedArray) -> pa.DictionaryArray:
    whole = column.combine_chunks()
    return _build(whole.indices[:0], whole.dictionary, whole.type)


def are_codes(column: pa.Array) -> bool:
    """Report whether a column has categories that would otherwise be read as numbers or dates."""
    if not pa.types.is_dictionary(column.type) or not 0 < len(column.dictionary) <= _MOST_CODES:
        return False
    return not any(isinstance(key, str) and any(map(str.isalpha, key)) for key in keys(column).to_pylist())


def kept(column: pa.DictionaryArray, levels: list[str]) -> pa.DictionaryArray:
    """Return an empty column with only those categories that are among a model's levels, in their order."""
    known = keys(column)
    try:
        found = pc.is_in(known, pa.array(levels, pa.string()).cast(known.type))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        found = pa.repeat(False, len(known))
    return _build(column.indices, column.dictionary.filter(found), column.type)


def encode(cells: pa.ChunkedArray, like: pa.DictionaryArray) -> pa.DictionaryArray:
    """Return cells in the categories of like. Values that it lacks, such as made-up ones, come after those."""
    known, values = keys(like), like.dictionary
    # The work is done once for each distinct value.
    whole = cells.unify_dictionaries().combine_chunks().dictionary_encode()
    distinct = whole.dictionary.cast(known.type)
    used = distinct.take(whole.indices.unique().drop_null()).unique()
    new = used.filter(pc.invert(pc.is_in(used, known))).sort()
    if len(new):
        known = values = pa.concat_arrays([known, new])
    return _build(pc.index_in(distinct, known).take(whole.indices), values, like.type)


def boxed(column: pa.DictionaryArray) -> pa.DictionaryArray:
    """Put each category in a struct. Arrow's streams lose a type such as pandas' interval directly under a dictionary."""
    return _build(column.indices, pa.StructArray.from_arrays([column.dictionary], ["value"]), column.type)


def unboxed(column: pa.DictionaryArray) -> pa.DictionaryArray:
    return _build(column.indices, column.dictionary.field(0), column.type)


def _build(indices: pa.Array, values: pa.Array, like: pa.DictionaryType) -> pa.DictionaryArray:
    if len(values) <= 2 ** (like.index_type.bit_width - 1):
        indices = indices.cast(like.index_type)
    return pa.DictionaryArray.from_arrays(indices, values, ordered=like.ordered, safe=False)
