"""Related tables: a dict of frames on its way to the program, and back."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ebb import _rows
from ebb._errors import OptionError
from ebb._frames import FrameForm, frame_input


def tables_input(data: Mapping[Any, Any], name: str) -> _rows.Input:
    if not data:
        raise OptionError(f"{name} is a dict with no table in it")
    tables = {}
    for table, rows in data.items():
        if not isinstance(table, str) or not table:
            raise TypeError(f"{name}: a table is named by a string that is not empty, and not by {table!r}")
        if not (_rows.is_frame(rows) or _rows.is_path(rows)):
            raise TypeError(f"{name}: table {table!r} must be a DataFrame or a path, not this {type(rows).__name__}")
        tables[table] = frame_input(rows, f"table {table!r}") if _rows.is_frame(rows) else _rows.Input(_rows.path(rows))
    types = {f"{table}.{column}": kind for table, one in tables.items() for column, kind in one.types.items()}
    labels = [label for one in tables.values() for label in one.labels]
    return _rows.Input(name, types=types, labels=labels, tables=tables)


@dataclass(frozen=True)
class TablesForm:
    """The form of each table that came as a frame."""

    tables: dict[str, FrameForm]

    @staticmethod
    def kept_of(rows: _rows.Input, levels: Mapping[str, _rows.Levels], is_public: Callable[[str], bool]) -> TablesForm:
        """Return the forms of some tables, without any table or value that their model has left out."""

        def keep(name: str, form: FrameForm) -> FrameForm:
            return form.kept_by(levels[name], lambda column: is_public(name) or is_public(f"{name}.{column}"))

        forms = {name: one.form for name, one in rows.tables.items() if name in levels}
        return TablesForm({name: keep(name, form) for name, form in forms.items() if isinstance(form, FrameForm)})

    def request(self) -> dict[str, Any]:
        return {"text": {name: form.text_columns() for name, form in self.tables.items()}}

    def restore(self, streams: Mapping[str, io.BytesIO], output: _rows.Output | None) -> dict[str, Any]:
        """Return the tables that the program wrote, in their own libraries unless another is asked for."""
        return {name: _rows.choose(self.tables.get(name), output, points=False).restore(streams[name]) for name in streams}

    def encode(self) -> dict[str, Any]:
        return {"tables": {name: form.encode() for name, form in self.tables.items()}}

    @staticmethod
    def decode(fields: dict[str, Any]) -> TablesForm:
        return TablesForm({name: FrameForm.decode(form) for name, form in fields["tables"].items()})
