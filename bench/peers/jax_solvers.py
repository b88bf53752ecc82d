"""UniPC (Zhao et al. 2023) and DPM-Solver++ (Lu et al. 2022) as one compiled JAX loop.

Every step of both is linear in the rows and the last estimates, so the coefficients are worked out before the loop.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

SOLVERS = {"DPM-Solver++ 2M": (2, False), "UniPC-2": (2, True), "UniPC-3": (3, True)}  # the order, and whether it corrects


class Setting(NamedTuple):
    """A solver and its grid, whose ends are in deviations of the data."""

    solver: str
    rho: float  # steps are equal in σ^(1/ρ): 7 is Karras's grid, and a large ρ the logarithmic one
    highest: float
    lowest: float
    taper: bool  # the last steps are of lower order


def unipc_weights(log_sigmas: np.ndarray, i: int, order: int, corrected: bool) -> np.ndarray:
    """Return the weights in step i, with B(h) = e^h - 1, of the estimates at the levels i + 1, i, i - 1 and i - 2."""
    h = log_sigmas[i + 1] - log_sigmas[i]
    b, ratios = math.expm1(h), [(log_sigmas[i - k] - log_sigmas[i]) / h for k in range(1, order)] + [1.0] * corrected
    phi, moments = b / h - 1, []
    for k in range(1, len(ratios) + 1):
        moments.append(phi * math.factorial(k) / b)
        phi = phi / h - 1 / math.factorial(k + 1)
    rhos = np.linalg.solve(np.vander(ratios, increasing=True).T, moments) if len(ratios) > 1 else [0.5] * len(ratios)
    weights = np.array([0, -b, 0, 0])
    for place, rho, ratio in zip([*range(2, order + 1), 0], rhos, ratios):
        weights[place] -= b * rho / ratio
        weights[1] += b * rho / ratio
    return weights


def coefficients(sigmas: np.ndarray, setting: Setting) -> np.ndarray:
    """Return for each step the weight of the rows and those of the estimates, the latest first."""
    (most, corrects), logs, steps = SOLVERS[setting.solver], np.log(sigmas), len(sigmas)
    table, correction = np.zeros((steps, 5)), np.zeros(4)
    for i in range(steps - 1):
        order, shrink = min(most, i + 1, steps - i if setting.taper else most), sigmas[i + 1] / sigmas[i]
        predicted = unipc_weights(logs, i, order, False)
        table[i] = [shrink, *(np.roll(predicted, -1) + shrink * correction)]
        correction = corrects * (unipc_weights(logs, i, order, True) - predicted)
    table[-1, 1] = 1
    return table[:, : 1 + most + corrects]


def plan(model: Any, setting: Setting, steps: int) -> Any:
    """Return the arguments of the loop. Rows start with the covariance of the noised data, as Ebb's do."""
    values, vectors = np.linalg.eigh(model.covariance)
    first, last = setting.highest ** (1 / setting.rho), setting.lowest ** (1 / setting.rho)
    sigmas = np.linspace(first, last, steps) ** setting.rho * values.mean() ** 0.5
    levels = jax.tree.map(lambda *parts: np.stack(parts), *map(model.at_level, sigmas))
    root = vectors * (values + sigmas[0] ** 2) ** 0.5 @ vectors.T
    return jax.tree.map(lambda a: jnp.asarray(a, jnp.float32), (root, coefficients(sigmas, setting), levels))


@partial(jax.jit, static_argnums=(0, 1, 2))
def sample(denoise: Callable, rows: int, unroll: bool, arguments: Any, seed: int) -> jax.Array:
    root, table, levels = arguments

    def step(state: Any, scanned: Any) -> tuple[Any, None]:
        (x, earlier), (weights, level) = state, scanned
        estimates = [denoise(x, level), *earlier]
        return (weights[0] * x + sum(w * d for w, d in zip(weights[1:], estimates)), estimates[:-1]), None

    x = jax.random.normal(jax.random.key(seed), (rows, len(root))) @ root
    return jax.lax.scan(step, (x, [jnp.zeros_like(x)] * (table.shape[1] - 2)), (table, levels), unroll=unroll)[0][0]
