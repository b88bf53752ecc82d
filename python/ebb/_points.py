"""The verbs that add noise to points, and take it away."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from ebb import _bridge, _options, _rows
from ebb._model import Model

if TYPE_CHECKING:
    from typing_extensions import Unpack


def noise(
    data: _rows.Data,
    *,
    time: float = 0,
    process: str | None = None,
    sigma: float = 0,
    model: Model | None = None,
    seed: int | None = None,
    nats: str | None = None,
    quiet: bool = False,
    **options: Unpack[_options.ReadOptions],
) -> Any:
    """Run a forward process on points, and return them in their own library.

    Args:
        data: an array with a point in each row, a frame of numbers, or a path.
        time: run the process to this time.
        process: one of those in docs/theory.md; "ou" by default.
        sigma: or add normal noise of this deviation, and nothing else.
        model: one of kind gbm, cir or jacobi, whose own process runs.
        seed: the same seed gives the same points. By default one is drawn.
        nats: the URL of a cluster to run on.
        quiet: show no progress and no notes.
    """
    _options.check(options, _options.ReadOptions)
    own = _levels(sigma, time) | {"process": process, "seed": _options.seed(seed)}
    return _transform({"verb": "noise", "noise": own}, data, model, nats, quiet, options)


def denoise(
    data: _rows.Data,
    *,
    sigma: float = 0,
    model: Model | None = None,
    task: Literal["mean", "draw", "score", "reverse", "invert"] = "mean",
    time: float = 0,
    seed: int | None = None,
    nats: str | None = None,
    quiet: bool = False,
    **options: Unpack[_options.DenoiseOptions],
) -> Any:
    """Estimate the clean points behind noisy ones, and return them in their own library.

    Args:
        data: an array with a point in each row, a frame of numbers, or a path.
        sigma: the deviation of the noise.
        model: the law of the clean points. Without one the data is a single column, whose law is
            estimated from itself. The result then has two: each posterior's mean, and its deviation.
        task: each row's posterior mean, a draw from its posterior, or the score there. With "reverse" any
            solver runs down from the rows, and "invert" undoes that.
        time: in place of sigma, that of a score under a model of kind gbm, cir or jacobi.
        seed: the same seed gives the same draws. By default one is drawn.
        nats: the URL of a cluster to run on.
        quiet: show no progress and no notes.
    """
    _options.check(options, _options.DenoiseOptions)
    own = _levels(sigma, time) | {"seed": _options.seed(seed), "job": _options.job(options)}
    return _transform({"verb": "denoise", "denoise": own, "task": task}, data, model, nats, quiet, options)


def _levels(sigma: float, time: float) -> dict[str, Any]:
    return {"sigma": _options.plain("sigma", sigma), "time": _options.plain("time", time)}


def _transform(request: dict[str, Any], data: _rows.Data, model: Model | None, nats: str | None, quiet: bool, options: Any) -> Any:
    rows = _rows.to_input(data, "the data")
    form = _rows.untyped(rows.form)
    request |= _rows.with_inputs(_options.fields(options, _options.ReadOptions), rows) | form.request()
    source, cluster = Model._placed(model, nats)
    result = form.restore(_bridge.call(request, rows.bodies(), model=source, nats=cluster, quiet=quiet).data)
    if isinstance(rows.form, _rows.ArrayForm) and rows.form.flat and result.shape[1:] == (1,):
        return result[:, 0]
    if hasattr(result, "index") and hasattr(data, "iloc"):
        result.index = data.index
    return result
