"""A function of rows in NumPy, JAX or PyTorch, as an evaluator of NumPy arrays."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ebb_density._density import Evaluator, Floats, OfRows, Refusal, in_blocks

Function = Callable[[Any], Any]

# JAX compiles for each shape, so it gets blocks of one size. A row's value then does not depend on its batch either.
_JAX_VALUES, _JAX_GRADIENTS = 512, 128
_ACCELERATOR = 8  # times as many rows


def is_pair(result: Any) -> bool:
    """Report whether a function gave gradients beside its log densities."""
    return isinstance(result, tuple | list) and len(result) == 2 and len(getattr(result[1], "shape", ())) > 0


def as_numpy(array: Any) -> Any:
    return np.asarray(array.detach().cpu() if hasattr(array, "detach") else array)


def columns(result: Any, x: Any, library: Any = np, convert: Function = as_numpy) -> Any:
    """Return what a function gave for the rows x as a column of log densities, with any gradients to its right."""
    values, *gradients = map(convert, result if is_pair(result) else [result])
    if values.dtype.kind not in "iuf":
        raise Refusal(f"the log density must return real numbers, and gave {'None' if result is None else values.dtype}")
    if values.shape not in (x.shape[:1], (len(x), 1)):
        raise Refusal(f"the log density must return a number for each row, and gave shape {values.shape} for rows of shape {x.shape}")
    if gradients and gradients[0].shape != x.shape:
        raise Refusal(f"the gradients must have the shape of the rows, {x.shape}, and have {gradients[0].shape}")
    return library.concatenate([values.reshape(-1, 1), *gradients], axis=1)


def plain(f: Function, x: Floats) -> Evaluator:
    """Call f as it is. It has gradients if it gives them for the trial rows x."""

    def both(rows: Floats) -> Floats:
        return np.asarray(columns(f(rows.copy()), rows), np.float64)  # f may write to its rows

    return Evaluator(lambda rows: both(rows)[:, :1], both if both(x).shape[1] > 1 else None)


def jax_precision(double: bool) -> Any:
    """Return a context in which JAX works in float64, or else as the user has set it."""
    jax: Any = sys.modules["jax"]
    if not double:
        return contextlib.nullcontext()
    return (jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")).enable_x64(True)


def jax_compiled(f: Function, size: int = _JAX_VALUES, double: bool = True) -> OfRows:
    """Return f compiled, for any number of rows."""
    jax: Any = sys.modules["jax"]
    blocked = in_blocks(jax.jit(f), size if jax.default_backend() == "cpu" else size * _ACCELERATOR)

    def compiled(x: Floats) -> Floats:
        with jax_precision(double):
            return blocked(x)

    return compiled


def with_jax(f: Function, x: Floats, double: bool = True) -> Evaluator:
    """Compile f, and differentiate it where JAX can."""
    jax: Any = sys.modules["jax"]

    def given(rows: Any) -> Any:
        return columns(f(rows), rows, jax.numpy, jax.numpy.asarray)

    def derived(rows: Any) -> Any:
        values, pull_back = jax.vjp(given, rows)
        return jax.numpy.hstack([values, *pull_back(jax.numpy.ones_like(values))])

    with jax_precision(double):
        both = given if jax.eval_shape(given, x).shape[1] > 1 else derived
    values = jax_compiled(lambda rows: given(rows)[:, :1], _JAX_VALUES, double)
    gradients = jax_compiled(both, _JAX_GRADIENTS, double)
    try:
        gradients(x)
    except (ValueError, NotImplementedError):  # as for a while loop or a callback
        return Evaluator(values)
    return Evaluator(values, gradients)


def on_tensors(f: Function, double: bool, record: bool = False) -> Function:
    """Return f as a function of NumPy arrays. With record, it gives the gradients too, if f leaves a record of its steps."""
    torch: Any = sys.modules["torch"]
    weight = next(f.parameters(), None) if isinstance(f, torch.nn.Module) else None
    dtype = torch.float64 if double else torch.get_default_dtype()

    def call(rows: Floats) -> Any:
        with torch.inference_mode(False), torch.set_grad_enabled(record):
            x = torch.as_tensor(rows, dtype=dtype, device=None if weight is None else weight.device).requires_grad_(record)
            result = f(x.clone())
            if not getattr(result, "requires_grad", False) or not record:
                return result
            (gradients,) = torch.autograd.grad(result.sum(), x, allow_unused=True)
            return result if gradients is None else (result, gradients)

    return call


def with_torch(f: Function, x: Floats, double: bool) -> Evaluator:
    """Call f on tensors, and differentiate it where PyTorch can."""
    try:
        recorded = plain(on_tensors(f, double, record=True), x)
    except RuntimeError:  # as for a step without a derivative
        return plain(on_tensors(f, double), x)
    try:
        return Evaluator(plain(on_tensors(f, double), x).values, recorded.gradients)
    except RuntimeError:  # f takes gradients itself
        return recorded
