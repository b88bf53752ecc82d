"""Ebb and four peers on a log density. Each reports its draws, and the processor seconds that 100,000 effective ones take.

A peer makes a shorter run. Its compiling and warm-up count once, and the rest is scaled.
"""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from density_targets import Array, Target

WANTED = 100_000


@dataclass
class Run:
    x: Array
    effective: float
    seconds: float
    log_z: float | None = None
    weights: Array = None
    figures: dict[str, Any] = field(default_factory=dict)


def clock() -> float:
    """Return the processor seconds of this process and of its children that have ended."""
    return sum(os.times()[:4])


def kish(weights: Array) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())


def run_ebb(target: Target, seed: int) -> Run:
    """Its defaults. The rows become a JAX array first, since a function of operators alone would pass for NumPy."""
    import ebb

    start = clock()
    model = ebb.density(lambda x: target.f(jnp.asarray(x)), dim=target.dim, seed=seed, quiet=True)
    x = model.sample(WANTED, seed=seed, quiet=True)
    ebb.close()
    return Run(x.astype(float), WANTED, clock() - start, model.log_z, figures=model.exploration)


def run_nuts(target: Target, seed: int) -> Run:
    """Four chains from NumPyro's default starts, each of 1,000 steps of warm-up and 3,000 draws, compiled once."""
    from numpyro.diagnostics import effective_sample_size
    from numpyro.infer import NUTS

    start, kernel = clock(), NUTS(potential_fn=lambda x: -target.f(x[None])[0])

    def step(state: Any, _: None) -> Any:
        state = kernel.sample(state, (), {})
        return state, state.z

    begin = jax.jit(lambda key, x: kernel.init(key, 1000, x, (), {}))
    advance = jax.jit(lambda state: jax.lax.scan(step, state, length=1000))
    chains, sampling = [], 0.0
    for k, x in enumerate(np.random.default_rng(seed).uniform(-2, 2, (4, target.dim))):
        state, draws = begin(jax.random.PRNGKey(4 * seed + k), x), []
        state = jax.tree.map(np.asarray, state)  # without weak types, which would compile twice
        state = jax.tree.map(np.asarray, advance(state)[0])
        sampling -= clock()
        for _ in range(3):
            state, block = jax.tree.map(np.asarray, advance(state))
            draws.append(block)
        sampling += clock()
        chains.append(np.vstack(draws))
    fixed, effective = clock() - start - sampling, float(effective_sample_size(np.stack(chains)).min())
    return Run(np.vstack(chains), effective, fixed + sampling * WANTED / effective)


def run_smc(target: Target, seed: int) -> Run:
    """BlackJAX's adaptive tempering from a wide normal, with 10 HMC moves of 10 leaps at each temperature.

    HMC has no default step, so the particles give the mass matrix, and the rate of acceptance tunes the step.
    """
    import blackjax
    from blackjax.smc import extend_params, resampling

    start, count = clock(), 10_000 if target.dim <= 10 and target.log_z is not None else 4000
    centre, spread = (target.high + target.low) / 2, (target.high - target.low) / 4

    def prior(x: Array) -> Array:
        return jax.scipy.stats.norm.logpdf(x, centre, spread).sum()

    def smc(size: Array, particles: Array) -> Any:
        tuning = extend_params({"step_size": size, "inverse_mass_matrix": particles.var(0), "num_integration_steps": 10})
        hmc = blackjax.hmc.build_kernel(), blackjax.hmc.init
        return blackjax.adaptive_tempered_smc(prior, lambda x: target.f(x[None])[0] - prior(x), *hmc, tuning, resampling.systematic, 0.5)

    def step(key: Array, state: Any, size: Array) -> Any:
        state, info = smc(size, state.particles).step(key, state)
        return state, size * jnp.exp(2 * (info.update_info.acceptance_rate.mean() - 0.75)), info.log_likelihood_increment

    particles, size = np.random.default_rng(seed).normal(centre, spread, (count, target.dim)), np.float64(0.1)
    state, log_z = jax.tree.map(np.asarray, smc(size, particles).init(particles)), 0.0
    keys = iter(np.asarray(jax.random.split(jax.random.PRNGKey(seed), 10_000)))
    compiled = jax.jit(step).lower(next(keys), state, size).compile()
    fixed = clock() - start
    while state.tempering_param < 1:
        state, size, increment = jax.tree.map(np.asarray, compiled(next(keys), state, size))
        log_z += float(increment)
    effective = kish(state.weights)
    return Run(state.particles, effective, fixed + (clock() - start - fixed) * WANTED / effective, log_z, state.weights)


def box_likelihood(target: Target) -> Callable[[Array], Array]:
    """Return the likelihood that gives the target under a uniform prior on its box. Batches are padded, to compile seldom."""
    f, log_volume = jax.jit(target.f), np.log(target.high - target.low).sum()
    return lambda x: np.asarray(f(np.resize(x, (128 * math.ceil(len(x) / 128), target.dim))))[: len(x)] + log_volume


def run_pocomc(target: Target, seed: int) -> Run:
    """Its defaults, which stop at 4,096 effective draws. The time is not scaled, so it is a lower bound."""
    import pocomc
    from scipy.stats import uniform

    start = clock()
    prior = pocomc.Prior([uniform(low, high - low) for low, high in zip(target.low, target.high, strict=True)])
    sampler = pocomc.Sampler(prior, box_likelihood(target), vectorize=True, random_state=seed)
    sampler.run(progress=False)
    x, weights, *_ = sampler.posterior()
    return Run(x, kish(weights), clock() - start, float(sampler.evidence()[0]), weights)


def run_nautilus(target: Target, seed: int) -> Run:
    """Its defaults, which stop at 10,000 effective draws. The cost of 3,000 more is scaled."""
    import nautilus

    start, width = clock(), target.high - target.low
    sampler = nautilus.Sampler(lambda u: target.low + u * width, box_likelihood(target), target.dim, vectorized=True, seed=seed)
    sampler.run()
    fixed, first = clock() - start, sampler.n_eff
    sampler.run(n_eff=first + 3000)
    seconds = fixed + (clock() - start - fixed) * max(0, WANTED - first) / (sampler.n_eff - first)
    x, log_weights, _ = sampler.posterior()
    return Run(x, float(sampler.n_eff), seconds, float(sampler.log_z), np.exp(log_weights))


# Each with the module to import before its clock starts.
SAMPLERS = {
    "ebb": ("ebb", run_ebb),
    "nuts": ("numpyro", run_nuts),
    "smc": ("blackjax", run_smc),
    "pocomc": ("pocomc", run_pocomc),
    "nautilus": ("nautilus", run_nautilus),
}
