"""The posterior of a NumPyro model, over the unconstrained coordinates that its NUTS uses."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ebb_density._density import (
    Density,
    Refusal,
    Space,
    Variables,
    flat_names,
    refuse_latents,
    split,
)
from ebb_density._libraries import jax_compiled, jax_precision, with_jax
from ebb_density._space import starts_within

_DRAWS = 1024  # of the prior


def of_numpyro(model: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any], seed: int) -> Density:
    """Return the joint density of model(*args, **kwargs), with the Jacobians that make its integral the evidence."""
    jax: Any = importlib.import_module("jax")
    numpyro: Any = importlib.import_module("numpyro")
    handlers, util = numpyro.handlers, numpyro.infer.util
    program = partial(model, *args, **kwargs)
    coordinates: dict[str, tuple[int, ...]] = {}
    shapes: dict[str, tuple[int, ...]] = {}

    def flat(arrays: Mapping[str, Any], order: Mapping[str, Any]) -> Any:
        return jax.numpy.concatenate([jax.numpy.ravel(arrays[name]) for name in order])

    def draw(key: Any) -> Any:
        """Return a draw of the prior, and note the shapes."""
        sites = handlers.trace(handlers.substitute(handlers.seed(program, key), substitute_fn=numpyro.infer.init_to_sample)).get_trace()
        latent = _latent(sites)
        free = {name: numpyro.distributions.biject_to(sites[name]["fn"].support).inv(sites[name]["value"]) for name in latent}
        coordinates.update({name: np.shape(value) for name, value in free.items()})
        shapes.update({name: np.shape(site["value"]) for name, site in sites.items() if name in latent or site["type"] == "deterministic"})
        return flat(free, coordinates)

    def log_density(point: Any) -> Any:
        return -util.potential_energy(handlers.seed(program, 0), (), {}, split(point, coordinates))

    def variables(point: Any) -> Any:
        return flat(util.constrain_fn(handlers.seed(program, 0), (), {}, split(point, coordinates), return_deterministic=True), shapes)

    with jax_precision(True):
        draws = np.asarray(jax.jit(lambda: jax.vmap(draw)(jax.random.split(jax.random.PRNGKey(seed % 2**63), _DRAWS)))(), float)
    upper = np.full(draws.shape[1], np.inf)
    space = Space(-upper, upper, flat_names(coordinates), starts_within(draws, -upper, upper))
    return Density(space, with_jax(jax.vmap(log_density), space.trial_rows()), Variables(shapes, jax_compiled(jax.vmap(variables))))


def _latent(sites: Mapping[str, Any]) -> list[str]:
    """Return the names of the latent variables, or refuse a model that has no smooth, fixed density."""
    latent = [name for name, site in sites.items() if site["type"] == "sample" and not site["is_observed"]]
    refuse_latents(latent, [name for name in latent if sites[name]["fn"].support.is_discrete])
    for name, site in sites.items():
        if site["type"] == "plate" and site["args"][1] not in (None, site["args"][0]):
            raise Refusal(f"the plate {name} takes a subsample, which makes the density random: remove its subsample_size")
    return latent
