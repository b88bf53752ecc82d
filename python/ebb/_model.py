"""Models: training, opening, sampling and saving."""

from __future__ import annotations

import dataclasses
import math
import os
import uuid
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from ebb import _arrays, _bridge, _options, _rows
from ebb._errors import OptionError
from ebb._reports import Comparison, Inspection

if TYPE_CHECKING:
    from typing_extensions import Unpack

_ROWS = 1000  # in a sample, by default
_BATCH_CELLS = 1 << 20  # in a batch of a stream, by default


class Model:
    """A law to draw from. It comes from `train`, `open` or `from_function`.

    Threads may share it, and one that is not a function can be pickled.
    """

    def __init__(self, source: _bridge.Source, nats: str | None = None) -> None:
        self._source, self._nats = source, nats
        described = _bridge.describe(source, "" if source.data else nats)
        self._inspection = Inspection(described["figures"], described["text"])
        self._form = _rows.loads(described.get("origin", ""))
        self._levels: dict[str, _rows.Levels] = described.get("levels", {})
        self._learnt_from: list[str] = []  # never written to, and never saved

    def sample(
        self,
        rows: int | None = None,
        *,
        seed: int | None = None,
        given: Mapping[Any, Any] | None = None,
        observe: _arrays.Observation | None = None,
        condition: Any = None,
        first_row: int = 0,
        scale: float | None = None,
        to: str | os.PathLike[str] | None = None,
        append: bool = False,
        format: str | None = None,
        output: _rows.Output | None = None,
        nats: str | None = None,
        quiet: bool = False,
        **options: Unpack[_options.SampleOptions],
    ) -> Any:
        """Draw new rows, in the library and the dtypes of those that the model learnt.

        The model of a database gives a dict of frames or, with `to`, the number of rows that each table got.

        Args:
            rows: how many; 1,000 by default. A database takes a scale.
            seed: the same seed gives the same rows, here and in `ebb sample`. By default one is drawn.
            given: for some columns a value, a range `(low, high)` that holds its ends, or a list of alternatives.
                None is a blank, or an open end of a range. The coordinates of an array are numbered from 1.
            observe: `(A, y, s)`, to draw points x given y = A @ x + s * z for standard normals z. With None for A,
                y is of x itself, and NaN where nothing was seen. The noise s is one deviation, or one for each value.
            condition: a vector for a network that takes one, or several, which the rows take in turn.
            first_row: the number of the first row, to remake or extend part of a run.
            scale: the size of a new database, as a multiple of the real one; 1 by default.
            to: write a database to a SQLite file, a PostgreSQL URL, a workbook or a folder, whole or not at all.
            append: allow tables of `to` that have rows.
            format: that of the files in a folder; "csv" by default.
            output: another library for the rows. A model that learnt a file gives pandas, or NumPy for points.
            nats: the URL of a cluster to run on. By default it is the one given to `open`, or else $EBB_NATS.
                With "" the job runs on this machine.
            quiet: show no progress and no notes.
        """
        _options.check(options, _options.SampleOptions)
        if self._inspection.tables:
            single: dict[str, Any] = {"rows": rows, "given": given or None, "first_row": first_row or None}
            single |= {"observe": observe, "condition": condition}
            single |= _options.fields(options, _options.DrawOptions)
            _options.refuse("is for a single table: related tables are drawn whole, at a size that scale= gives", **single)
            tables = {"scale": _options.scale(scale), "seed": _options.seed(seed), "job": _options.job(options)}
            return self._sample_tables(tables, self._destination(to, append, format), output, nats, quiet)
        related = {"scale": scale, "to": to, "append": append or None, "format": format}
        _options.refuse("is for related tables: this model gives a single one, at a size that rows= gives", **related)
        form = _rows.choose(cast(_rows.Form | None, self._form), output, points="shape" in self._inspection.figures)
        first_row = _options.whole("first_row", first_row)
        sample = _options.fields(options, _options.DrawOptions) | {
            "rows": _options.whole("rows", _ROWS if rows is None else rows, least=1),
            "firstrow": first_row,
            "seed": _options.seed(seed),
            "given": _options.conditions(given),
            "job": _options.job(options),
        }
        arrays = _arrays.inputs(observe, condition=condition)
        request = _arrays.added({"verb": "sample", "sample": sample} | form.request(), arrays)
        reply = _bridge.call(request, _arrays.bodies(arrays), model=self._source, nats=self._cluster(nats), quiet=quiet)
        return form.restore(reply.data, first_row)

    def _destination(self, to: str | os.PathLike[str] | None, append: bool, format: str | None) -> dict[str, Any]:
        if to is None:
            _options.refuse("needs to=", append=append or None, format=format)
            return {}
        if not _rows.is_path(to) or not to:
            raise OptionError("to= takes the name of a SQLite file, a PostgreSQL URL, a workbook or a folder")
        return {"name": _rows.path(to), "append": append, "format": format, "sources": self._learnt_from}

    def _sample_tables(
        self, options: dict[str, Any], to: dict[str, Any], output: _rows.Output | None, nats: str | None, quiet: bool
    ) -> dict[str, Any]:
        from ebb._tables import TablesForm

        if to:
            _options.refuse("is for frames, and to= gives none", output=output)
        elif output not in (None, "pandas", "polars", "arrow"):
            raise OptionError(f'for related tables, output= takes "pandas", "polars" or "arrow", not {output!r}')
        form = self._form if isinstance(self._form, TablesForm) else TablesForm({})
        request = {"verb": "tables", "tables": options, "to": to} | form.request()
        reply = _bridge.call(request, model=self._source, nats=self._cluster(nats), quiet=quiet)
        if to:
            return dict.fromkeys(self._inspection.tables, 0) | dict(reply.result["rows"])
        return form.restore({name: reply.tables[name] for name in reply.result["sent"]}, output)

    def stream(
        self,
        rows: int | None = None,
        *,
        batch_rows: int | None = None,
        seed: int | None = None,
        given: Mapping[Any, Any] | None = None,
        observe: _arrays.Observation | None = None,
        condition: Any = None,
        first_row: int = 0,
        output: _rows.Output | None = None,
        nats: str | None = None,
        **options: Unpack[_options.SampleOptions],
    ) -> Iterator[Any]:
        """Yield the rows of `sample` in batches, without end unless rows is given.

        A batch is drawn when it is asked for, so memory holds only that one. By default it has about a million cells.
        """
        _options.check(options, _options.SampleOptions)
        if self._inspection.tables:
            raise OptionError("related tables cannot be streamed: sample(to=...) writes any scale in bounded memory")
        size = max(1, _BATCH_CELLS // self._cells()) if batch_rows is None else _options.whole("batch_rows", batch_rows, 1)
        first, drawn = _options.whole("first_row", first_row), _options.seed(seed)
        end = 2**63 if rows is None else first + _options.whole("rows", rows)
        known: dict[str, Any] = {"given": given, "observe": observe, "condition": condition}
        return (
            self.sample(min(size, end - at), seed=drawn, first_row=at, output=output, nats=nats, quiet=True, **known, **options)
            for at in range(first, end, size)
        )

    def _cells(self) -> int:
        return int(math.prod(self._inspection.figures.get("shape", [len(self._inspection.columns)])))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, with its dtypes, to a .safetensors file that `open` and the `ebb` command read."""
        request = {"verb": "save", "path": _rows.path(path), "origin": _rows.dumps(self._form)}
        _bridge.call(request, model=self._source, nats="" if self._source.data else self._nats)

    def inspect(self) -> Inspection:
        """Return the model's columns and rules, and what it keeps of its subjects."""
        return self._inspection

    def _cluster(self, nats: str | None) -> str | None:
        if self._source.answer is None:
            return self._nats if nats is None else nats
        if nats:
            raise OptionError("a cluster cannot call a function in this process: give its scorers a script with --exec")
        return ""

    @staticmethod
    def _placed(model: Model | None, nats: str | None) -> tuple[_bridge.Source | None, str | None]:
        """Return what a verb's model= stands for, and the cluster that it runs on."""
        if model is None:
            return None, nats
        if not isinstance(model, Model):
            raise TypeError("model= takes what ebb.train, ebb.open or ebb.from_function returns")
        return model._source, model._cluster(nats)

    def __repr__(self) -> str:
        if count := len(self._inspection.tables):
            return f"<ebb.Model: {count} related table{'s' * (count > 1)}>"
        return f"<ebb.Model: {self._inspection.text.splitlines()[0]}>"

    def __getstate__(self) -> dict[str, Any]:
        paths = [name for name in self._learnt_from if not _is_url(name)]  # a URL may hold a password
        return self.__dict__ | {"_form": _rows.dumps(self._form), "_learnt_from": paths}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A child forgets a model along with its source, so a copy has a key of its own.
        source = dataclasses.replace(state["_source"], key=uuid.uuid4().hex)
        self.__dict__ = state | {"_source": source, "_form": _rows.loads(state["_form"])}


def _is_url(name: str) -> bool:
    return "://" in name


def train(data: _rows.Data, *, seed: int = 0, quiet: bool = False, **options: Unpack[_options.LearnOptions]) -> Model:
    """Learn the law of a table, of related tables, or of the points in an array.

    Args:
        data: a pandas or Polars DataFrame, an Arrow table, an array with a point in each row, or a path.
            Related tables are a dict of frames or paths, a SQLite file, a PostgreSQL URL, a folder or a workbook.
        seed: the same seed gives the same model.
        quiet: show no progress and no notes.
    """
    return _learn(data, {"verb": "train"}, seed, quiet, options)[0]


def sample_and_report(
    data: _rows.Data,
    rows: int | None = None,
    *,
    report: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    quiet: bool = False,
    **options: Unpack[_options.LearnOptions],
) -> tuple[Any, Comparison]:
    """Train on a table, draw new rows, and judge them in a page that shows no real row. It is `ebb sample --report`.

    A fifth of the real rows are held out of training, so the new ones differ from those of `train(data).sample()`.

    Args:
        data: one table, or points, as for `train`.
        rows: how many; 1,000 by default.
        report: an HTML file to write the page to. The comparison that is returned has it too.
        seed: the same seed gives the same rows. By default one is drawn.
        quiet: show no progress and no notes.
    """
    count, seed = _options.whole("rows", _ROWS if rows is None else rows, least=1), _options.seed(seed)
    verb = {"verb": "report", "sample": {"rows": count, "seed": seed}, "report": "" if report is None else _rows.path(report)}
    model, result = _learn(data, verb, 0, quiet, options)
    judged = Comparison(result["figures"], result["text"], result["html"], result.get("passes", False))
    return model.sample(count, seed=seed, quiet=True), judged


def _learn(data: _rows.Data, verb: dict[str, Any], seed: int, quiet: bool, options: _options.LearnOptions) -> tuple[Model, Any]:
    """Call a verb that trains, and return its model and its result."""
    _options.check(options, _options.LearnOptions)
    rows = _rows.to_input(data, "the data")
    training: dict[str, Any] = _options.training(options) | {"seed": _options.whole("seed", seed)}
    request = _rows.with_inputs(_options.fields(options, _options.ReadOptions), rows) | verb | {"train": training}
    reply = _bridge.call(request | _options.fields(options, _options.KeyOptions), rows.bodies(), quiet=quiet)
    model = Model(_bridge.Source("the model", reply.data.getvalue()))

    def is_public(name: str) -> bool:
        return options.get("min_subjects") == 1 or name in training.get("public", ())

    if rows.tables:
        from ebb._tables import TablesForm

        model._form = TablesForm.kept_of(rows, model._levels, is_public)
    elif rows.form:
        model._form = rows.form.kept_by(model._levels.get("", {}), is_public)
    files = [one.name for one in (rows, *rows.tables.values()) if not one.data and not one.tables]
    model._learnt_from = [name if _is_url(name) else os.path.abspath(name) for name in files]
    return model, reply.result


def open(name: str | os.PathLike[str], *, nats: str | None = None) -> Model:
    """Return the model in a .safetensors file or a .yaml or .json spec, or a built-in one such as "ring8".

    Args:
        name: the path, or the name.
        nats: the URL of a cluster that runs the model's jobs.
    """
    path = _rows.path(name)
    data = _bridge.call({"verb": "open", "path": path}, nats=nats).data.getvalue()
    return Model(_bridge.Source(path if data else os.path.abspath(path), data), nats)
