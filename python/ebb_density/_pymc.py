"""The posterior of a PyMC model, over the unconstrained coordinates that its NUTS uses."""

from __future__ import annotations

import importlib
import math
from typing import Any

import numpy as np

from ebb_density._density import (
    Density,
    Evaluator,
    Floats,
    OfRows,
    Refusal,
    Space,
    Variables,
    flat_names,
    in_blocks,
    refuse_latents,
)
from ebb_density._function import check_rows_apart
from ebb_density._space import starts_within

_DRAWS = 256  # of the prior
_BLOCK = 128  # rows in a call, which bounds the memory that a large data set takes


def of_pymc(model: Any, seed: int) -> Density:
    """Return the joint density of a model, with the Jacobians that make its integral the evidence."""
    pymc: Any = importlib.import_module("pymc")
    pytensor: Any = importlib.import_module("pytensor")
    if not isinstance(model, pymc.Model):
        raise Refusal(f"the model must be a pymc.Model, not this {type(model).__name__}")
    discrete = [rv.name for rv in model.free_RVs if model.rvs_to_values[rv] in model.discrete_value_vars]
    refuse_latents(model.free_RVs, discrete)

    first = model.initial_point(seed)
    coordinates = {value.name: first[value.name].shape for value in model.value_vars}
    space = _space(pymc, model, coordinates, seed)
    named = model.free_RVs + model.deterministics
    point = pytensor.tensor.tensor("point", shape=(space.dim,), dtype="float64")
    graphs = [model.logp(), *model.replace_rvs_by_values(named)]
    logp, *values = _of_point(pytensor, graphs, model.value_vars, point, coordinates)
    # The rewrite makes an invalid parameter give -inf for its own row, where it would raise for the whole batch.
    logp = pytensor.graph.rewrite_graph(logp, include=(), custom_rewrite=_invalid_to_zero(pymc, pytensor))
    logp = pymc.pytensorf.rewrite_pregrad(logp)

    def compiled(*outputs: Any) -> OfRows:
        rows = pytensor.tensor.tensor("rows", shape=(_BLOCK, space.dim), dtype="float64")
        flat = pytensor.tensor.concatenate([output.ravel() for output in outputs])
        return in_blocks(pymc.compile([rows], pytensor.graph.vectorize_graph(flat, {point: rows})), _BLOCK)

    try:
        gradients = compiled(logp, pytensor.grad(logp, point, disconnected_inputs="ignore"))
    except (NotImplementedError, pytensor.gradient.NullTypeGradError):  # an operation of the user's has no derivative
        gradients = None
    evaluator = Evaluator(compiled(logp), gradients)
    check_rows_apart(evaluator, space.trial_rows())
    sizes = pymc.compile([point], [value.shape for value in values], mode="FAST_COMPILE", on_unused_input="ignore")(space.trial_rows()[0])
    shapes = {variable.name: tuple(size.tolist()) for variable, size in zip(named, sizes, strict=True)}
    coords, dims = pymc.backends.arviz.coords_and_dims_for_inferencedata(model)
    return Density(space, evaluator, Variables(shapes, compiled(*values), {"coords": coords, "dims": dims}))


def _invalid_to_zero(pymc: Any, pytensor: Any) -> Any:
    return pytensor.graph.rewriting.basic.in2out(pymc.logprob.utils.local_check_parameter_to_ninf_switch)


def _of_point(pytensor: Any, graphs: list[Any], inputs: list[Any], point: Any, coordinates: dict[str, tuple[int, ...]]) -> Any:
    """Return graphs as functions of one flat point. The data becomes constant, so that a later set_data changes nothing."""
    parts, at = {}, 0
    for value in inputs:
        shape = coordinates[value.name]
        part = point[at : at + math.prod(shape)].reshape(shape).astype(value.dtype)
        parts[value], at = value.type.filter_variable(part), at + math.prod(shape)
    for data in pytensor.graph.graph_inputs(graphs):
        if isinstance(data, pytensor.tensor.sharedvar.TensorSharedVariable):
            parts[data] = pytensor.tensor.constant(data.get_value())
    return pytensor.graph.graph_replace(graphs, parts, strict=False)


def _space(pymc: Any, model: Any, coordinates: dict[str, tuple[int, ...]], seed: int) -> Space:
    # PyMC leaves an angle unbounded, and its density then repeats without end.
    circular = pymc.distributions.transforms.CircularTransform
    angles = {model.rvs_to_values[rv].name for rv in model.free_RVs if isinstance(model.rvs_to_transforms[rv], circular)}
    upper = np.concatenate([np.full(math.prod(shape), np.pi if name in angles else np.inf) for name, shape in coordinates.items()])
    return Space(-upper, upper, flat_names(coordinates), _starts(pymc, model, upper, seed))


def _starts(pymc: Any, model: Any, upper: Floats, seed: int) -> Floats | None:
    draw = pymc.initial_point.make_initial_point_fn(model=model, default_strategy="prior", return_transformed=True)
    try:
        with np.errstate(all="ignore"):
            points = [draw(int(each)) for each in np.random.default_rng(seed).integers(2**30, size=_DRAWS)]
    except (NotImplementedError, ValueError):  # a flat prior has no draws, and a vague one may give an invalid parameter
        return None
    draws = np.array([np.concatenate([point[value.name].ravel() for value in model.value_vars]) for point in points], float)
    return starts_within(draws, -upper, upper)
