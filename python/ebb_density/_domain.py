"""Functions that raise an error where others give NaN, as for a scale that has underflowed or a matrix that is singular."""

from __future__ import annotations

import warnings

import numpy as np

from ebb_density._density import Evaluator, Floats, OfRows, Refusal


def _is_of_domain(error: Exception) -> bool:
    arithmetic = isinstance(error, ValueError | OverflowError) or type(error).__name__.endswith("LinAlgError")
    return arithmetic and not isinstance(error, Refusal)


def with_nan_for_errors(evaluator: Evaluator, dim: int) -> Evaluator:
    """Return an evaluator that gives NaN for the rows that raise such an error, and warns of the first.

    Ebb's search goes where there is no mass, and passes over a NaN there. Anywhere else it fails, and names the point.
    """
    warned = False

    def guarded(f: OfRows, width: int) -> OfRows:
        def call(x: Floats) -> Floats:
            nonlocal warned
            try:
                return f(x)
            except Exception as error:
                if not _is_of_domain(error):
                    raise
                said = f"{type(error).__name__}: {error}".splitlines()[0]
            if len(x) > 1:
                return np.concatenate([call(half) for half in np.array_split(x, 2)])
            if not warned:
                warned = True
                point = np.array2string(x[0], precision=4, threshold=32)
                warnings.warn(f"the log density counts as NaN at {point}, where it raised {said}", RuntimeWarning, stacklevel=1)
            return np.full((1, width), np.nan)

        return call

    return Evaluator(guarded(evaluator.values, 1), evaluator.gradients and guarded(evaluator.gradients, 1 + dim))
