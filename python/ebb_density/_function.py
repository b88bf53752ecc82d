"""A density from a function, whose library is found by trying it on a few rows."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ebb_density._density import Density, Evaluator, Floats, Refusal
from ebb_density._domain import with_nan_for_errors
from ebb_density._libraries import (
    Function,
    as_numpy,
    is_pair,
    jax_precision,
    on_tensors,
    plain,
    with_jax,
    with_torch,
)
from ebb_density._space import Bounds, Prior, space_of

_WRONG_LIBRARY = re.compile("ndarray|Tensor|Tracer|numpy")  # in an error, suggests that f wants another kind of array


def of_function(f: Function, dim: int | None, names: Sequence[str] | None, bounds: Bounds | None, prior: Prior, seed: int) -> Density:
    """Return the density of f. `ebb.density` documents the arguments."""
    if not callable(f):
        raise Refusal(f"the log density must be a function, not this {type(f).__name__}")
    space = space_of(dim, names, bounds, prior, seed)
    x = space.trial_rows()
    with np.errstate(all="ignore"):
        evaluator = _evaluator(f, x)
        check_rows_apart(evaluator, x)
    return Density(space, with_nan_for_errors(evaluator, space.dim))


def check_rows_apart(evaluator: Evaluator, x: Floats) -> None:
    """Refuse a function whose value for a row depends on anything but that row."""
    if not np.allclose(evaluator.values(x)[1:], evaluator.values(x[:0:-1])[::-1], rtol=1e-4, atol=1e-4, equal_nan=True):
        raise Refusal("the log density of a row changes from one batch to another: it is random, or a sum lacks axis=1")


def _evaluator(f: Function, x: Floats) -> Evaluator:
    errors = []
    for way in _ways(f, x):
        try:
            return way()
        except Exception as error:  # noqa: BLE001 (f is the user's, and another way may suit it)
            errors.append(error)
    if _takes_one_point(f, x[0]):
        raise Refusal(
            f"the log density is written for one point, and must take rows of shape (n, {x.shape[1]}) and return n numbers: "
            "index as x[:, 0] and sum with axis=1, or wrap it in jax.vmap, torch.vmap or np.apply_along_axis"
        )
    raise min(errors, key=lambda error: (not isinstance(error, Refusal), bool(_WRONG_LIBRARY.search(str(error)))))


def _ways(f: Function, x: Floats) -> Iterator[Callable[[], Evaluator]]:
    """Yield the ways to call f that are worth a try, the best first."""
    library = _library(f, x)
    if library in ("torch", None) and "torch" in sys.modules:
        yield from (partial(with_torch, f, x, double) for double in (True, False))
    if library in ("jax", None) and "jax" in sys.modules:
        yield from (partial(with_jax, f, x, double) for double in (True, False))
    if library == "jax":  # but it cannot be compiled
        yield partial(plain, partial(_in_double, f), x)
    yield partial(plain, f, x)


def _in_double(f: Function, x: Floats) -> Any:
    with jax_precision(True):
        return f(x)


def _library(f: Function, x: Floats) -> str | None:
    """Return the library of what f gives for a NumPy array, or None if it takes none."""
    found = []

    def look() -> None:
        result = f(x.copy())
        values = result[0] if is_pair(result) else result
        kinds = {"jax": "Array", "torch": "Tensor"}
        found.extend([name for name, kind in kinds.items() if isinstance(values, getattr(sys.modules.get(name), kind, ()))] or ["numpy"])

    if jax := sys.modules.get("jax"):
        with contextlib.suppress(Exception), jax_precision(True):
            jax.eval_shape(look)  # Outside a trace, JAX would compile each operation of f.
    if not found:
        with contextlib.suppress(Exception):
            look()
    return found[0] if found else None


def _takes_one_point(f: Function, point: Floats) -> bool:
    for call in [f, on_tensors(f, double=True)] if "torch" in sys.modules else [f]:
        with contextlib.suppress(Exception):
            result = call(point.copy())
            value = as_numpy(result[0] if is_pair(result) else result)
            return bool(value.ndim == 0 and value.dtype.kind == "f")
    return False
