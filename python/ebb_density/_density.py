"""The form in which Ebb calls a log density."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
OfRows = Callable[[Floats], Floats]
Shapes = Mapping[str, tuple[int, ...]]


class Refusal(ValueError):
    """A density, or what was said about it, cannot be used."""


@dataclass(frozen=True)
class Space:
    """The coordinates of a density."""

    lower: Floats
    upper: Floats
    names: list[str] | None = None
    starts: Floats | None = None
    """Draws of a prior, all within the bounds."""

    @property
    def dim(self) -> int:
        return len(self.lower)

    def trial_rows(self) -> Floats:
        """Return a few fixed points within the bounds. Their number is not the dimension, so that a shape tells the two apart."""
        share = np.random.default_rng(0).uniform(0.1, 0.9, (7 if self.dim in (4, 5) else 5, self.dim))
        low = np.where(np.isfinite(self.lower), self.lower, np.where(np.isfinite(self.upper), self.upper - 2, -1))
        high = np.where(np.isfinite(self.upper), self.upper, low + 2)
        return np.asarray(low * (1 - share) + high * share)


@dataclass(frozen=True)
class Evaluator:
    values: OfRows
    """Gives a column of log densities."""
    gradients: OfRows | None = None
    """Gives that column, and the gradients to its right."""


@dataclass(frozen=True)
class Variables:
    """The variables of a probabilistic program, which are a function of its unconstrained coordinates."""

    shapes: Shapes
    of: OfRows
    """Gives all of them, flat and side by side."""
    axes: dict[str, Any] = field(default_factory=dict)
    """Their `coords` and `dims`, as ArviZ takes them."""


@dataclass(frozen=True)
class Density:
    space: Space
    evaluator: Evaluator
    variables: Variables | None = None

    def describe(self, decoded: bool) -> dict[str, Any]:
        """Return the density's part of a greeting. If decoded, Ebb is to turn finished rows into the variables."""
        keys = {
            "dim": self.space.dim,
            "names": self.space.names,
            "lower": _ends(self.space.lower),
            "upper": _ends(self.space.upper),
            "gradient": self.evaluator.gradients is not None,
            "starts": self.space.starts,
            "variables": flat_names(self.variables.shapes) if decoded and self.variables else None,
        }
        return {key: value for key, value in keys.items() if value is not None}

    def signature(self) -> str:
        """Return a text that changes with the density's data, but seldom with a machine's rounding."""
        return " ".join(f"{value:.6g}" for value in self.answer({}, self.space.trial_rows()).ravel())

    def answer(self, call: Mapping[str, Any], x: Floats) -> Floats:
        """Return the rows that answer a call."""
        with np.errstate(all="ignore"):  # The search goes far out, and Ebb itself reports a NaN.
            if call.get("decode") and self.variables:
                return self.variables.of(x)
            if call.get("gradient") and self.evaluator.gradients:
                return self.evaluator.gradients(x)
            return self.evaluator.values(x)


def _ends(bounds: Floats) -> list[float | None] | None:
    return [end if math.isfinite(end) else None for end in bounds.tolist()] if np.isfinite(bounds).any() else None


def flat_names(shapes: Shapes) -> list[str]:
    """Return a name for each element of some arrays, such as mu, theta[0] and L[1,0]."""
    return [f"{name}[{','.join(map(str, at))}]" if at else name for name, shape in shapes.items() for at in np.ndindex(*shape)]


def split(flat: Any, shapes: Shapes) -> dict[str, Any]:
    """Cut the last axis of an array into arrays of the given shapes."""
    arrays, at = {}, 0
    for name, shape in shapes.items():
        arrays[name] = flat[..., at : at + math.prod(shape)].reshape((*flat.shape[:-1], *shape))
        at += math.prod(shape)
    return arrays


def in_blocks(f: Callable[[Floats], Any], size: int) -> OfRows:
    """Return f as a function that calls it on `size` rows at a time, and fills the last block with copies."""

    def blocked(x: Floats) -> Floats:
        padded = np.concatenate([x, np.repeat(x[-1:], -len(x) % size, 0)])
        blocks = [f(padded[at : at + size]) for at in range(0, len(x), size)]
        return np.concatenate([np.asarray(block) for block in blocks], dtype=np.float64)[: len(x)]

    return blocked


def refuse_latents(latent: list[str], discrete: list[str]) -> None:
    """Refuse a probabilistic program that has nothing to draw, or something discrete."""
    if discrete:
        raise Refusal(f"the model has discrete latent variables ({', '.join(discrete)}): sum them out, as a mixture distribution does")
    if not latent:
        raise Refusal("the model has no latent variable")
