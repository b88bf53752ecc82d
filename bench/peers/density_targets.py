"""Log densities with known answers, as JAX functions of rows. Every sampler in bench/densities.py gets the same ones."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import log_sigmoid, logsumexp, sigmoid
from jax.scipy.stats import norm
from scipy import special

jax.config.update("jax_enable_x64", True)

Array = Any
Function = Callable[[Array], Array]


@dataclass
class Target:
    f: Function
    low: Array
    high: Array
    """With low, a box around the mass, for the samplers that need a prior. Ebb is not told."""
    log_z: float | None = None
    regions: Function | None = None
    """Gives each row's share in each mode, or in some other regions."""
    weights: Array = None
    """The true mean of those shares."""
    variables: Function | None = None
    """Gives a posterior's variables from its unconstrained coordinates."""
    means: Array = None
    deviations: Array = None

    @property
    def dim(self) -> int:
        return len(self.low)


def cube(dim: int, half: float) -> tuple[Array, Array]:
    return np.full(dim, -half), np.full(dim, half)


def gaussians() -> Target:
    means = np.random.default_rng(0).uniform(-40, 40, (40, 2))

    def terms(x: Array) -> Array:
        return -((x[:, :1] - means[:, 0]) ** 2 + (x[:, 1:] - means[:, 1]) ** 2) / 2 - math.log(40 * 2 * math.pi)

    return Target(lambda x: logsumexp(terms(x), 1), *cube(2, 50), 0, lambda x: special.softmax(terms(x), 1), np.full(40, 1 / 40))


def two_modes(dim: int, weight: float) -> Target:
    def f(x: Array) -> Array:
        first, second = (norm.logpdf(x, mean, math.sqrt(0.05)).sum(1) for mean in (-2 / 3, 4 / 3))
        return jnp.logaddexp(first + math.log(weight), second + math.log(1 - weight))

    return Target(f, *cube(dim, 3), 0, lambda x: np.eye(2)[1 * (x.mean(1) > 1 / 3)], np.array([weight, 1 - weight]))


def rings() -> Target:
    def f(x: Array) -> Array:
        radius = jnp.sqrt((x**2).sum(1))
        return logsumexp(norm.logpdf(radius[:, None], np.arange(1.0, 5), 0.15), 1) - jnp.log(8 * math.pi * radius)

    return Target(f, *cube(2, 6), 0, lambda x: np.eye(4)[np.digitize(np.hypot(*x.T), [1.5, 2.5, 3.5])], np.full(4, 1 / 4))


def funnel() -> Target:
    def f(x: Array) -> Array:
        return norm.logpdf(x[:, 0], 0, 3) - ((x[:, 1:] ** 2).sum(1) * jnp.exp(-x[:, 0]) + 9 * (x[:, 0] + math.log(2 * math.pi))) / 2

    edges, high = np.array([-6, -3, 0, 3, 6]), np.array([12.0] + [100] * 9)
    weights = np.diff([0, *special.ndtr(edges / 3), 1])
    return Target(f, -high, high, 0, lambda x: np.eye(6)[np.digitize(x[:, 0], edges)], weights)


def wells() -> Target:
    def regions(x: Array) -> Array:
        return np.eye(32)[(x > 0) @ 2 ** np.arange(5)]

    return Target(lambda x: -((x**2 - 4) ** 2).sum(1), *cube(5, 4), -0.541056, regions, np.full(32, 1 / 32))


def many_well() -> Target:
    def f(rows: Array) -> Array:
        x, y = rows[:, ::2], rows[:, 1::2]
        return (-(x**4) + 6 * x**2 + x / 2 - y**2 / 2).sum(1)

    return Target(f, *cube(32, 5), 164.695675, lambda x: x[:, ::2] > 0, np.full(16, 0.844307))


def phi4() -> Target:
    def f(x: Array) -> Array:
        steps = jnp.diff(jnp.pad(x, ((0, 0), (1, 1))))
        return -20 * (5 * (steps**2).sum(1) + ((1 - x**2) ** 2 / 4 + 0.005 * x).sum(1) / 10)

    return Target(f, *cube(100, 2), -196.6333, lambda x: np.eye(2)[1 * (x[:, 50] > 0)], special.expit([1.5588, -1.5588]))


def posterior(name: str) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return the data of one of posteriordb's models, and the moments of its reference draws."""
    entry = json.loads(Path(os.environ["EBB_SHARED"], "posteriors.json").read_text())[name]
    means, deviations = np.array([[one["mean"], one["sd"]] for one in entry["reference"].values()]).T
    return {key: np.array(value, float) for key, value in entry["data"].items()}, {"means": means, "deviations": deviations}


def eight_schools(centred: bool) -> Target:
    data, reference = posterior("eight_schools")

    def variables(x: Array) -> Array:
        mu, tau = x[:, 8:9], jnp.exp(x[:, 9:])
        return jnp.hstack([x[:, :8] if centred else mu + tau * x[:, :8], mu, tau])

    def f(x: Array) -> Array:
        theta, mu, tau = jnp.split(variables(x), [8, 9], 1)
        effects = norm.logpdf(theta, mu, tau) if centred else norm.logpdf(x[:, :8])
        priors = norm.logpdf(mu, 0, 5) + math.log(2 / (5 * math.pi)) - jnp.log1p((tau / 5) ** 2) + x[:, 9:]
        return priors[:, 0] + (effects + norm.logpdf(data["y"], theta, data["sigma"])).sum(1)

    half = 50.0 if centred else 5.0
    return Target(f, np.array([-half] * 8 + [-20, -7]), np.array([half] * 8 + [20, 5]), variables=variables, **reference)


def garch() -> Target:
    data, reference = posterior("garch")

    def variables(x: Array) -> Array:
        return jnp.stack([x[:, 0], jnp.exp(x[:, 1]), sigmoid(x[:, 2]), sigmoid(-x[:, 2]) * sigmoid(x[:, 3])], 1)

    def f(x: Array) -> Array:
        mu, alpha0, alpha1, beta1 = variables(x).T

        def step(state: Array, y: Array) -> Array:
            variance, total = state
            square = (y - mu) ** 2
            return (alpha0 + alpha1 * square + beta1 * variance, total - (square / variance + jnp.log(2 * math.pi * variance)) / 2), None

        jacobian = x[:, 1] + (log_sigmoid(x[:, 2:]) + log_sigmoid(-x[:, 2:])).sum(1) + log_sigmoid(-x[:, 2])
        return jax.lax.scan(step, (jnp.full(len(x), data["sigma1"] ** 2), jacobian), data["y"])[0][1]

    return Target(f, *cube(4, 10), variables=variables, **reference)


def kilpisjarvi() -> Target:
    data, reference = posterior("kilpisjarvi")

    def f(x: Array) -> Array:
        priors = norm.logpdf(x[:, 0], data["pmualpha"], data["psalpha"]) + norm.logpdf(x[:, 1], data["pmubeta"], data["psbeta"])
        return priors + x[:, 2] + norm.logpdf(data["y"], x[:, :1] + x[:, 1:2] * data["x"], jnp.exp(x[:, 2:])).sum(1)

    high = np.array([400, 0.13, 3])
    return Target(f, -high, high, variables=lambda x: jnp.hstack([x[:, :2], jnp.exp(x[:, 2:])]), **reference)


def gauss_mix() -> Target:
    data, reference = posterior("gauss_mix")

    def variables(x: Array) -> Array:
        return jnp.hstack([x[:, :1], x[:, :1] + jnp.exp(x[:, 1:2]), jnp.exp(x[:, 2:4]), sigmoid(x[:, 4:])])

    def f(x: Array) -> Array:
        v, shares = variables(x), (log_sigmoid(x[:, 4:]), log_sigmoid(-x[:, 4:]))
        terms = (shares[k] + norm.logpdf(data["y"], v[:, k, None], v[:, 2 + k, None]) for k in (0, 1))
        priors = norm.logpdf(v[:, :4], 0, 2).sum(1) + x[:, 1:4].sum(1) + 5 * (shares[0] + shares[1])[:, 0]
        return priors + jnp.logaddexp(*terms).sum(1)

    high = np.array([8.0, 3, 3, 3, 4])
    return Target(f, -high, high, variables=variables, **reference)


def chain(dim: int, correlation: float) -> Target:
    """Return a stationary autoregression of unit variance."""

    def f(x: Array) -> Array:
        return norm.logpdf(x[:, 0]) + norm.logpdf(x[:, 1:], correlation * x[:, :-1], math.sqrt(1 - correlation**2)).sum(1)

    return Target(f, *cube(dim, 6), 0, variables=lambda x: x, means=np.zeros(dim), deviations=np.ones(dim))


def turned_funnel() -> Target:
    """Return the funnel in a random basis, where no coordinate is its axis."""
    plain, basis = funnel(), np.linalg.qr(np.random.default_rng(0).normal(size=(10, 10)))[0]
    regions = plain.regions
    assert regions
    return Target(lambda x: plain.f(x @ basis), *cube(10, 100), 0, lambda x: regions(x @ basis), plain.weights)


TARGETS: dict[str, Callable[[], Target]] = {
    "40-gaussians": gaussians,
    **{f"two-modes-{dim}": partial(two_modes, dim, 2 / 3) for dim in (8, 16, 32, 64)},
    **{f"unequal-modes-{dim}": partial(two_modes, dim, 0.9) for dim in (8, 16, 32, 64)},
    "rings": rings,
    "funnel": funnel,
    "wells": wells,
    "many-well": many_well,
    "phi4": phi4,
    "eight-schools": partial(eight_schools, centred=True),
    "eight-schools-noncentred": partial(eight_schools, centred=False),
    "garch": garch,
    "kilpisjarvi": kilpisjarvi,
    "gauss-mix": gauss_mix,
    "chain-400": partial(chain, 400, 0.9),
    "turned-funnel": turned_funnel,
}
