"""The names, bounds and prior of a density's coordinates, from the forms in which users give them."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ebb_density._density import Floats, Refusal, Space
from ebb_density._libraries import as_numpy

_Pair = Sequence[float | None]

Bounds = _Pair | Sequence[_Pair] | Mapping[str, _Pair]
"""One pair (low, high) for all coordinates, a pair for each, or pairs by name. None leaves an end open."""

Prior = Any
"""Draws, a function that gives n of them, an object with SciPy's `rvs`, or a list or dict with such an object for each coordinate."""

_DRAWS = 1024  # that are asked of a prior
_MOST_STARTS, _MOST_NUMBERS = 4096, 100_000  # in a greeting


def space_of(dim: int | None, names: Sequence[str] | None, bounds: Bounds | None, prior: Prior, seed: int) -> Space:
    """Return the coordinates. Any of the arguments may settle their number, and all must agree on it."""
    if dim is not None and not (isinstance(dim, numbers.Integral) and dim >= 1):
        raise Refusal(f"dim= takes a whole number from 1 up, not {dim!r}")
    labels = list(prior.columns if hasattr(prior, "columns") else prior if isinstance(prior, Mapping) else ())
    if labels and all(isinstance(label, str) for label in labels):
        names = labels if names is None else names
        if set(names) != set(labels):
            raise Refusal(f"prior= has {', '.join(labels)}, which are not the names")
        prior = {name: prior[name] for name in names}
    names = None if names is None else _checked_names(names)
    pairs = _pairs(bounds, names)
    sizes = {"dim=": dim, "names=": len(names or ()), "bounds=": len(pairs) if pairs.ndim == 2 else None}
    said = {keyword: int(size) for keyword, size in sizes.items() if size}
    draws = None if prior is None else _draws(prior, max(said.values(), default=1), np.random.default_rng(seed))
    said |= {} if draws is None else {"prior=": draws.shape[1]}
    if not said:
        raise Refusal("give the number of coordinates as dim=, or their names as names=")
    if len(set(said.values())) > 1:
        raise Refusal("the number of coordinates differs: " + ", ".join(f"{size} in {keyword}" for keyword, size in said.items()))

    lower, upper = np.broadcast_to(pairs, (max(said.values()), 2)).T
    for k in np.flatnonzero(~(lower < upper)):
        raise Refusal(f"the bounds of {names[k] if names else f'coordinate {k}'} are {lower[k]} and {upper[k]}, with nothing between them")
    starts = None if draws is None else starts_within(draws, lower, upper)
    if draws is not None and starts is None:
        raise Refusal("no draw of prior= is finite and within the bounds")
    return Space(lower, upper, names, starts)


def starts_within(draws: Floats, lower: Floats, upper: Floats) -> Floats | None:
    """Return the draws that are within bounds, thinned evenly to as many as a greeting takes."""
    inside = draws[((lower < draws) & (draws < upper)).all(1)]
    count = min(len(inside), _MOST_STARTS, _MOST_NUMBERS // len(lower))
    return inside[np.arange(count) * len(inside) // count] if count else None


def _checked_names(names: Sequence[str]) -> list[str]:
    if isinstance(names, str) or not len(names) or not all(isinstance(name, str) and name for name in names):
        raise Refusal(f"names= takes a list with a text for each coordinate, not {names!r}")
    listed = [str(name) for name in names]
    if len(set(listed)) < len(listed):
        raise Refusal(f"names= has {max(listed, key=listed.count)} more than once")
    return listed


def _pairs(bounds: Any, names: list[str] | None) -> Floats:
    """Return one pair of bounds, or a matrix with a pair in each row."""
    if isinstance(bounds, Mapping):
        for name in bounds.keys() - set(names or ()):
            raise Refusal(f"bounds= has {name}, which is not in names=")
        bounds = [bounds.get(name, (None, None)) for name in names] if names else None
    try:
        pairs = np.array((None, None) if bounds is None else bounds, object)
        if pairs.ndim in (1, 2) and pairs.shape[-1] == 2:
            return np.where(np.vectorize(lambda end: end is None)(pairs), [-np.inf, np.inf], pairs).astype(float)
    except (TypeError, ValueError):
        pass
    raise Refusal("bounds= takes one pair (low, high), a pair for each coordinate, or a dict of pairs by name")


def _draws(prior: Prior, dim: int, random: np.random.Generator) -> Floats:
    def draw(law: Any) -> Any:
        return law.rvs(size=_DRAWS, random_state=random) if hasattr(law, "rvs") else law

    if isinstance(prior, Mapping):
        draws = np.column_stack([draw(law) for law in prior.values()])
    elif isinstance(prior, Sequence) and prior and all(hasattr(law, "rvs") for law in prior):
        draws = np.column_stack([draw(law) for law in prior])
    elif hasattr(prior, "rvs"):
        draws = draw(prior)
        if np.ndim(draws) == 1:  # a law of one number serves every coordinate
            draws = np.column_stack([draws, *(draw(prior) for _ in range(dim - 1))])
    else:
        draws = prior(_DRAWS) if callable(prior) else prior
    array = as_numpy(draws)
    if array.ndim not in (1, 2) or array.dtype.kind not in "iuf" or not array.size:
        raise Refusal("prior= takes draws in rows, a function that gives n of them, or objects with SciPy's rvs")
    return np.asarray(array, dtype=float).reshape(len(array), -1)
