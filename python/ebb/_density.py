"""Models that are a log density of this process, known up to a constant."""

from __future__ import annotations

import importlib
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ebb_density
import ebb_model
import numpy as np

from ebb import _bridge, _options, _rows
from ebb._errors import OptionError
from ebb._model import Model

_CHAINS = 4  # into which ArviZ gets the rows, since its diagnostics need several


class DensityModel(Model):
    """A density that Ebb has explored. It comes from `density`, `from_numpyro` or `from_pymc`."""

    log_z: float
    """The logarithm of the density's integral, which for a posterior is the log evidence."""
    log_z_error: float
    """The standard error of `log_z`."""
    exploration: dict[str, Any]
    """All the figures of the exploration, such as its `calls` of the density."""

    def __init__(self, make: Callable[[int], ebb_density.Density], seed: int, quiet: bool) -> None:
        seed = _options.whole("seed", seed)
        try:
            self._density = made = make(seed)
        except ebb_density.Refusal as refusal:
            raise OptionError(str(refusal)) from None
        greeting = ebb_model.density_greeting("density", uuid.uuid4().hex, made.describe(decoded=False))
        source = partial(_bridge.Source, "the density", greeting, partial(ebb_model.density_answer, made))
        found = _bridge.call({"verb": "explore", "explore": {"seed": seed}}, model=source(), quiet=quiet).result
        super().__init__(source(explored=found["explored"]))
        self.exploration = found["figures"]
        self.log_z, self.log_z_error = float(self.exploration["log_z"]), float(self.exploration["log_z_error"])
        self._names = ebb_density.flat_names(made.variables.shapes) if made.variables else made.space.names

    def sample(self, rows: int | None = None, *, output: _rows.Output | None = None, **options: Any) -> Any:
        """Draw independent rows: a pandas DataFrame if the coordinates have names, and else an array.

        The keywords are those of `Model.sample`.
        """
        if self._names is None:
            return super().sample(rows, output=output, **options)
        _rows.check_output(output)
        x = super().sample(rows, output="numpy", **options)
        if self._density.variables:
            x = self._density.answer({"decode": True}, x.astype(float))
        if output == "numpy":
            return x
        if output in (None, "pandas"):
            first = int(options.get("first_row", 0))
            return importlib.import_module("pandas").DataFrame(x, range(first, first + len(x)), self._names)
        columns = dict(zip(self._names, np.ascontiguousarray(x.T), strict=True))
        return (
            importlib.import_module("polars").DataFrame(columns)
            if output == "polars"
            else importlib.import_module("pyarrow").table(columns)
        )

    def to_arviz(self, rows: Any) -> Any:
        """Return rows of `sample` as ArviZ's posterior, with each variable in its own shape.

        The rows are independent, so a chain is just a quarter of them. They make one chain if four do not divide them.
        """
        arviz = importlib.import_module("arviz")
        x = np.column_stack([rows[name] for name in self._names]) if self._names and _rows.is_frame(rows) else np.asarray(rows)
        if x.ndim != 2 or x.shape[1] != self._cells() or not len(x):
            raise OptionError(f"to_arviz takes rows of {self._cells()} numbers, as sample gives them, and these have shape {x.shape}")
        variables = self._density.variables
        shapes = variables.shapes if variables else dict.fromkeys(self._names, ()) if self._names else {"x": x.shape[1:]}
        posterior = ebb_density.split(x.astype(float).reshape(1 if len(x) % _CHAINS else _CHAINS, -1, x.shape[1]), shapes)
        axes = variables.axes if variables else {}
        return arviz.from_dict(posterior if arviz.__version__.startswith("0.") else {"posterior": posterior}, **axes)

    def _cells(self) -> int:
        return len(self._names) if self._names else self._density.space.dim

    def __repr__(self) -> str:
        dim = self._density.space.dim
        return f"<ebb.DensityModel: {dim} coordinate{'s' * (dim > 1)}, log Z = {self.log_z:.3f} ± {self.log_z_error:.3f}>"


def density(
    f: Callable[[Any], Any],
    dim: int | None = None,
    *,
    names: Sequence[str] | None = None,
    bounds: ebb_density.Bounds | None = None,
    prior: ebb_density.Prior = None,
    seed: int = 0,
    quiet: bool = False,
) -> DensityModel:
    """Explore a log density that is known up to a constant, and return its model, which has `sample` and `log_z`.

    Args:
        f: takes rows of shape (n, dim), and returns n log densities, or those and their gradients. It gives -inf
            outside its support. It may be written in NumPy, JAX or PyTorch, and the last two are differentiated.
            It is called from the thread that explores or samples.
        dim: the number of coordinates, unless another argument settles it.
        names: one for each coordinate. With them, rows come as a DataFrame.
        bounds: one pair (low, high) for all coordinates, a pair for each, or a dict of pairs by name. None leaves
            an end open.
        prior: where the search starts. It is not multiplied into f. It is an array or a DataFrame of draws, a
            function that gives n draws, an object with SciPy's `rvs`, or a list or a dict with one for each coordinate.
        seed: the same seed gives the same model.
        quiet: show no progress and no notes.
    """
    return DensityModel(partial(ebb_density.of_function, f, dim, names, bounds, prior), seed, quiet)


def from_numpyro(model: Callable[..., Any], /, *args: Any, seed: int = 0, quiet: bool = False, **kwargs: Any) -> DensityModel:
    """Explore the posterior of a NumPyro model, which takes args and kwargs. `log_z` is the log evidence.

    Rows hold the latent and the deterministic variables, with a column for each element.
    """
    return DensityModel(partial(ebb_density.of_numpyro, model, args, kwargs), seed, quiet)


def from_pymc(model: Any, *, seed: int = 0, quiet: bool = False) -> DensityModel:
    """Explore the posterior of a PyMC model, with its data as they are now. `log_z` is the log evidence.

    Rows hold the free and the deterministic variables, with a column for each element.
    """
    return DensityModel(partial(ebb_density.of_pymc, model), seed, quiet)
