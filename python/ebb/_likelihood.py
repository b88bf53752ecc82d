"""The verb that scores rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ebb import _bridge, _options, _rows
from ebb._model import Model, train

if TYPE_CHECKING:
    from typing_extensions import Unpack


def likelihood(
    data: _rows.Data,
    *,
    model: Model | None = None,
    worst: int | None = None,
    nats: str | None = None,
    quiet: bool = False,
    **options: Unpack[_options.LikelihoodOptions],
) -> Any:
    """Score each row under a model, and find the cells of a table that look wrong.

    The result is a frame of the data's library, or of pandas, with the columns of docs/likelihood.md. Its `row`
    counts from 0, and a pandas frame keeps the data's index. For an array it is a NumPy array with those fields.

    Args:
        data: a pandas or Polars DataFrame, an Arrow table, an array with a point in each row, or a path.
        model: by default one is trained on the data itself.
        worst: return only so many rows, the worst first.
        nats: the URL of a cluster whose scorers evaluate a flow.
        quiet: show no progress and no notes.
    """
    _options.check(options, _options.LikelihoodOptions)
    own = _options.fields(options, _options.FlowOptions) | {"worst": 0 if worst is None else _options.whole("worst", worst, 1)}
    if model is None:
        reading: dict[str, Any] = {name: value for name, value in options.items() if name in _options.ReadOptions.__annotations__}
        model = train(data, quiet=quiet, **reading)
    rows = _rows.to_input(data, "the data")
    request = _rows.with_inputs(_options.fields(options, _options.ReadOptions), rows) | {"verb": "likelihood", "likelihood": own}
    is_array = isinstance(rows.form, _rows.ArrayForm)
    request |= {"format": "npy"} if is_array else {"text": {"": ["column", "value", "expected", "reason"]}}
    source, cluster = Model._placed(model, nats)
    written = _bridge.call(request, rows.bodies(), model=source, nats=cluster, quiet=quiet).data
    if is_array:
        numbers, *figures = np.load(written).T
        fields = [("row", "i8"), ("log_likelihood", "f8"), ("error", "f8")]
        return np.rec.fromarrays([numbers - 1, *figures], dtype=fields[: 1 + len(figures)])

    import pyarrow.compute as pc

    from ebb import _frames

    scores = _frames.read(written)
    scores = scores.set_column(0, "row", pc.subtract(scores["row"], 1))
    frame = _frames.FrameForm(rows.form.library if isinstance(rows.form, _frames.FrameForm) else "pandas").convert(scores)
    if hasattr(data, "iloc"):
        frame.index = data.index[scores["row"].to_numpy()]
    return frame
