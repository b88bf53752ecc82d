"""Rows on their way to the program, and the form in which they come back."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast

import numpy as np

from ebb._errors import Error, OptionError

if TYPE_CHECKING:
    from ebb._tables import TablesForm

Data = Any
"""A pandas or Polars DataFrame, an Arrow table, an array, a dict of frames, or the name of a file or a database."""

Levels = Mapping[str, list[str] | None]
"""The levels that a model can give in each column of a table."""

Output = Literal["pandas", "polars", "arrow", "numpy"]


class Form(Protocol):
    """The type of some rows: their library and their dtypes."""

    def request(self) -> dict[str, Any]:
        """Return how the program is to write rows of this form."""

    def restore(self, data: io.BytesIO, first_row: int = 0) -> Any:
        """Return the rows that the program wrote."""

    def kept_by(self, levels: Levels, is_public: Callable[[str], bool]) -> Form:
        """Return the form without any value that a model has left out, unless its column is public."""

    def encode(self) -> dict[str, Any]:
        """Return the form as plain data."""


@dataclass(frozen=True)
class ArrayForm:
    """The dtype of an array, and whether it had only one axis. The model knows any other shape."""

    dtype: str | None = None
    flat: bool = False

    def request(self) -> dict[str, Any]:
        return {"format": "npy"}

    def restore(self, data: io.BytesIO, first_row: int = 0) -> Any:
        rows = np.load(data)
        dtype = np.dtype(self.dtype or rows.dtype)
        if dtype.kind == "b":
            rows = rows > 0.5
        elif dtype.kind in "iu" and rows.dtype.kind == "f":
            limits = np.iinfo(dtype)
            rows = np.rint(rows.astype(np.float64)).clip(limits.min, limits.max)
        return (rows.reshape(-1) if self.flat else rows).astype(dtype, copy=False)

    def kept_by(self, levels: Levels, is_public: Callable[[str], bool]) -> Form:
        return self

    def encode(self) -> dict[str, Any]:
        return {"dtype": self.dtype, "flat": self.flat}


@dataclass(frozen=True)
class Input:
    """Rows for the program to read: a file, or bytes that a name stands for."""

    name: str
    data: bytes | memoryview = b""
    form: Form | None = None
    types: dict[str, str] = field(default_factory=dict)
    """Kinds that the dtypes settle."""
    labels: list[str] = field(default_factory=list)
    """Texts that are values, though a file might spell a blank so."""
    tables: dict[str, Input] = field(default_factory=dict)
    """Those of a database that came as a dict."""

    def describe(self) -> dict[str, Any]:
        tables = [one.describe() | {"table": name} | ({"path": ""} if one.data else {}) for name, one in self.tables.items()]
        return {"path": self.name, "size": len(self.data), "tables": tables}

    def bodies(self) -> list[bytes | memoryview]:
        return [self.data, *(one.data for one in self.tables.values())]


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def is_frame(data: Data) -> bool:
    """Report whether data is a table in memory. It imports no library that the caller has not."""
    classes = ("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "Table")
    return any(isinstance(data, getattr(sys.modules.get(module), name, ())) for module, name in classes)


def to_input(data: Data, name: str) -> Input:
    if is_path(data):
        return Input(path(data))
    if isinstance(data, Mapping):
        from ebb._tables import tables_input

        return tables_input(data, name)
    if is_frame(data):
        from ebb._frames import frame_input

        return frame_input(data, name)
    array = to_array(data)
    if array.ndim == 0 or array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be a DataFrame, a dict of them, an array of numbers or a path, not this {type(data).__name__}")
    file = io.BytesIO()
    np.save(file, array)
    return Input(name, file.getbuffer(), ArrayForm(array.dtype.name, array.ndim == 1))


def to_array(data: Data) -> np.ndarray[Any, Any]:
    return np.asarray(data.detach().cpu() if hasattr(data, "detach") else data)


def path(name: str | os.PathLike[str]) -> str:
    return os.path.expanduser(name)


def with_inputs(read: dict[str, Any], *inputs: Input) -> dict[str, Any]:
    """Return the part of a request that says what to read. The first input settles the kinds."""
    types = {name: kind for name, kind in inputs[0].types.items() if name not in read.get("drop", ())}
    labels = {label for one in inputs for label in one.labels}.difference(read.get("blanks", ()))
    return {
        "inputs": [one.describe() for one in inputs],
        "read": read | {"types": types | read.get("types", {}), "notblanks": [*labels, *read.get("notblanks", ())]},
    }


def check_output(output: Output | None) -> None:
    if output not in (None, "pandas", "polars", "arrow", "numpy"):
        raise OptionError(f'output= takes "pandas", "polars", "arrow" or "numpy", not {output!r}')


def choose(form: Form | None, output: Output | None, points: bool) -> Form:
    """Return the form for a model's rows: the one that it learnt, unless another library is asked for."""
    if output is None and form is not None:
        return form
    if output == "numpy" or output is None and points:
        return form if isinstance(form, ArrayForm) else ArrayForm()
    check_output(output)
    from ebb._frames import FrameForm

    if points and not isinstance(form, FrameForm) and output != "arrow":
        raise OptionError('points have no columns, so output= takes "numpy" or "arrow"')
    return FrameForm(output or "pandas", form.empty if isinstance(form, FrameForm) else None)


def untyped(form: Form | None) -> Form:
    """Return the form of the same library as some points, in which new numbers keep the program's own dtypes."""
    if form is None or isinstance(form, ArrayForm):
        return ArrayForm()
    from ebb._frames import FrameForm

    return FrameForm(cast(FrameForm, form).library)


def dumps(form: Form | TablesForm | None) -> str:
    """Return what a model's file keeps of a form."""
    return "" if form is None else json.dumps({"version": 1} | form.encode())


def loads(text: str) -> Form | TablesForm | None:
    if not text:
        return None
    fields = json.loads(text)
    if fields.pop("version") != 1:
        raise Error("the model's dtypes were saved by a later release: upgrade Ebb")
    if "tables" in fields:
        from ebb._tables import TablesForm

        return TablesForm.decode(fields)
    if "library" not in fields:
        return ArrayForm(**fields)
    from ebb._frames import FrameForm

    return FrameForm.decode(fields)
