"""The verbs that take rows and make no model: impute, compare and inspect."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from ebb import _arrays, _bridge, _options, _rows
from ebb._errors import CheckError, OptionError
from ebb._model import Model
from ebb._reports import Comparison, Inspection, coupling

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Rows = TypeVar("_Rows")


def impute(
    data: _Rows,
    *,
    model: Model | None = None,
    draws: int = 1,
    best: bool = False,
    mask: Any = None,
    given: Mapping[Any, Any] | None = None,
    condition: Any = None,
    seed: int | None = None,
    nats: str | None = None,
    quiet: bool = False,
    **options: Unpack[_options.ImputeOptions],
) -> _Rows:
    """Return a copy of a table in which each blank is a draw given the rest of its row. No other cell changes.

    Args:
        data: a pandas or Polars DataFrame, an Arrow table, or an array with NaN for blanks. An array is a
            table, unless it has a mask, more than two axes, a model of points, or points=True.
        model: one of such a table, or of such points. By default one is trained on the table itself.
        draws: fill the table so many times. The copies are stacked, and a table's get a last column that numbers them.
        best: fill the likeliest level and the mean, in place of a draw.
        mask: true at further holes of points. It has the shape of all the rows, of one row, or of one channel.
        given: the class of every row, for a network that takes one.
        condition: a vector for a network that takes one, or one for each row.
        seed: the same seed gives the same cells. By default one is drawn.
        nats: the URL of a cluster to run on.
        quiet: show no progress and no notes.
    """
    _options.check(options, _options.ImputeOptions)
    source, cluster = Model._placed(model, nats)
    arrays, draws = _arrays.inputs(mask=mask, condition=condition), _options.whole("draws", draws, least=1)

    def call(rows: _rows.Input, **more: Any) -> Any:
        fill = {"draws": draws, "best": best, "seed": _options.seed(seed), "given": _options.conditions(given)}
        request = _rows.with_inputs(_options.fields(options, _options.ReadOptions), rows) | {
            "verb": "impute",
            "train": _options.fields(options, _options.TrainOptions),
            "impute": fill | _options.fields(options, _options.SteerOptions) | {"job": _options.job(options)},
        }
        bodies = [rows.data, *_arrays.bodies(arrays)]
        return _bridge.call(_arrays.added(request | more, arrays), bodies, model=source, nats=cluster, quiet=quiet)

    if isinstance(data, np.ndarray):
        of_points = model is not None and "shape" in model.inspect().figures
        if data.ndim > 2 or of_points or mask is not None or options.get("points"):
            rows = _rows.to_input(data, "the data")
            return cast(_Rows, cast(_rows.Form, rows.form).restore(call(rows, format="npy").data))

    import pyarrow as pa

    from ebb import _frames

    if isinstance(data, np.ndarray) and data.ndim == 2:
        table = pa.table({f"c{j + 1}": pa.array(cells, from_pandas=True) for j, cells in enumerate(data.T)})
        table = impute(
            table, model=model, draws=draws, best=best, given=given, condition=condition, seed=seed, nats=nats, quiet=quiet, **options
        )
        return cast(_Rows, np.column_stack([column.to_numpy() for column in table.columns]).astype(data.dtype))
    if not _rows.is_frame(data):
        raise TypeError("impute takes a DataFrame or an array with two axes: for a file, run the command `ebb impute`")
    if mask is not None or options.get("points"):
        raise OptionError("mask= and points= are for an array: the holes of a frame are its blanks")

    rows = _frames.frame_input(data, "the data")
    reply = call(rows)
    form, filled = cast(_frames.FrameForm, rows.form), _frames.read(reply.data)
    if not options.get("blanks"):
        filled = _frames.only_nulls_filled(pa.ipc.open_stream(rows.data).read_all(), filled)
    if form.library != "pandas":
        return cast(_Rows, form.convert(filled))
    original = cast(Any, data)
    frame = form.convert(filled.remove_column(filled.num_columns - 1) if draws > 1 else filled)
    frame.index = original.index.append([original.index] * (draws - 1)) if draws > 1 else original.index
    frame.columns, frame.attrs = original.columns, original.attrs
    if draws > 1:
        frame[filled.column_names[-1]] = filled.columns[-1].to_numpy()
    return cast(_Rows, frame)


def compare(
    reference: _rows.Data,
    rows: _rows.Data,
    *,
    check: bool = False,
    max_points: int | None = None,
    p: int = 2,
    plan: bool = False,
    seed: int = 0,
    quiet: bool = False,
    **options: Unpack[_options.CompareOptions],
) -> Comparison:
    """Measure how far rows are from a reference, and judge them.

    Args:
        reference: the real rows or tables, or a mixture such as "ring8" to draw from exactly.
        rows: the rows or tables to judge.
        check: raise CheckError unless the verdict passes. A limit such as max_shape= raises it too.
        max_points: W₂ is exact up to this many rows of each, and subsampled beyond.
            By default it is 10,000, or 2,000 in a database.
        p: with 1, W₁ is measured too, and any plan is the one for W₁.
        plan: also find the optimal plan and its potentials.
        seed: picks subsamples and draws.
        quiet: show no progress and no notes.
    """
    _options.check(options, _options.CompareOptions)
    inputs = _rows.to_input(reference, "the reference"), _rows.to_input(rows, "the rows")
    read = _options.fields(options, _options.ReadOptions) | _options.fields(options, _options.PublicTables)
    most = 0 if max_points is None else _options.whole("max_points", max_points, 1)
    request = _rows.with_inputs(read, *inputs) | {
        "verb": "compare",
        **_options.fields(options, _options.KeyOptions),
        "compare": {"maxpoints": most, "seed": _options.whole("seed", seed), "p": _options.whole("p", p, 1), "plan": plan},
        "limits": _options.fields(options, _options.Limits) | {"verdict": check},
    }
    result = _bridge.call(request, [body for one in inputs for body in one.bodies()], quiet=quiet).result
    report = Comparison(result["figures"], result["text"], result["html"], result.get("passes", False), *coupling(result))
    if "failed" in result:
        error = CheckError(result["failed"])
        error.report = report
        raise error
    return report


def inspect(data: _rows.Data | Model | os.PathLike[str], *, quiet: bool = False, **options: Unpack[_options.LearnOptions]) -> Inspection:
    """Return how rows are read and what training would keep of them, or what a model holds. It trains nothing."""
    _options.check(options, _options.LearnOptions)
    if isinstance(data, Model):
        if options:
            raise OptionError(f"{next(iter(options))}= does not change a model: give it when the model is trained")
        return data.inspect()
    rows = _rows.to_input(data, "the data")
    request = _rows.with_inputs(_options.fields(options, _options.ReadOptions), rows) | {
        "verb": "inspect",
        "train": _options.training(options),
        **_options.fields(options, _options.KeyOptions),
    }
    result = _bridge.call(request, rows.bodies(), quiet=quiet).result
    return Inspection(result["figures"], result["text"])
