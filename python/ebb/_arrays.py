"""The arrays that condition a model of points: an observation, a mask and a network's vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ebb import _rows
from ebb._errors import OptionError

Observation = Sequence[Any] | Mapping[str, Any] | str
"""`(matrix, values, noise)`, a dict of those keys, or the name of a file that has them."""

_PARTS = ("matrix", "values", "noise")


def inputs(observe: Observation | None = None, **arrays: Any) -> dict[str, _rows.Input]:
    """Return the arrays that are not None, by the names that the program knows."""
    named = {name: array for name, array in (arrays | _observed(observe)).items() if array is not None}
    return {name: _rows.to_input(array, f"the {name}") for name, array in named.items()}


def _observed(observe: Any) -> dict[str, Any]:
    if observe is None or _rows.is_path(observe):
        return {"observe": observe}
    if isinstance(observe, tuple | list) and len(observe) == len(_PARTS):
        observe = dict(zip(_PARTS, observe, strict=True))
    if not isinstance(observe, Mapping) or observe.keys() - _PARTS or any(observe.get(key) is None for key in _PARTS[1:]):
        raise OptionError("observe= takes (matrix, values, noise), or a dict of those keys; only the matrix may be None")
    parts = {key: _rows.to_array(part) for key, part in observe.items() if part is not None}
    if "matrix" in parts:
        parts["matrix"] = np.atleast_2d(parts["matrix"])
    return parts | {key: parts[key].ravel() for key in _PARTS[1:]}


def added(request: dict[str, Any], arrays: Mapping[str, _rows.Input]) -> dict[str, Any]:
    """Return a request whose inputs end with the arrays."""
    return request | {"arrays": list(arrays), "inputs": [*request.get("inputs", ()), *(one.describe() for one in arrays.values())]}


def bodies(arrays: Mapping[str, _rows.Input]) -> list[bytes | memoryview]:
    return [one.data for one in arrays.values()]
