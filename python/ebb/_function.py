"""Models that are a function or a PyTorch module of this process."""

from __future__ import annotations

import itertools
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ebb_model

from ebb import _bridge, _rows
from ebb._model import Model


def from_function(
    predict: Callable[..., Any],
    *,
    shape: Sequence[int],
    scheduler: Mapping[str, Any] | Any,
    whole_time: bool = False,
    classes: int = 0,
    null_class: int | None = None,
    batch: int = 0,
    condition: Sequence[int] | None = None,
    null_condition: Any = None,
    decode: Callable[..., Any] | None = None,
) -> Model:
    """Return the model of a network in this process. It is called from the thread that samples.

    Args:
        predict: takes the rows, a time for each, a label for each if there are classes, and a vector for each if
            there is a condition. It returns its prediction in the rows' shape. A function gets NumPy arrays. A
            PyTorch module gets tensors on its own device, and runs in eval mode without gradients.
        shape: that of one row.
        scheduler: how the network was trained: a diffusers scheduler, or the keys of one.
        whole_time: the network takes only whole timesteps, as when it looks them up in a table.
        classes: the number of labels, from 0, that the network takes.
        null_class: the label that stands for no class. Guidance needs one.
        batch: the rows that a call should have. The default follows their size.
        condition: the shape of a vector that the network takes, such as a text embedding.
        null_condition: the vector that stands for none. Guidance towards a vector needs one.
        decode: a function or a module that turns finished latents into the rows that `sample` returns.
    """
    if (torch := sys.modules.get("torch")) and isinstance(predict, torch.nn.Module):
        predict = _module_function(torch, predict, whole_time)
    if torch and isinstance(decode, torch.nn.Module):
        decode = _module_function(torch, decode, whole_time)
    more = ebb_model.optional_keys(shape, condition, None if null_condition is None else _rows.to_array(null_condition), decode)
    greeting = ebb_model.greeting("function", uuid.uuid4().hex, shape, scheduler, whole_time, classes, null_class, batch, **more)
    return Model(_bridge.Source("the function", greeting, lambda call: ebb_model.answer(predict, call, decode)))


def _module_function(torch: Any, module: Any, whole_time: bool) -> Callable[..., Any]:
    def predict(*arrays: Any) -> Any:
        tensors = itertools.chain(module.parameters(), module.buffers(), [torch.empty(0)])
        weight = next(tensor for tensor in tensors if tensor.is_floating_point())
        inputs = [torch.from_numpy(array).to(weight.device) for array in arrays]
        for k, tensor in enumerate(inputs):
            if k == 1:  # Half precision cannot tell one late timestep from the next.
                inputs[k] = tensor.long() if whole_time else tensor.to(torch.promote_types(weight.dtype, torch.float32))
            elif tensor.is_floating_point():
                inputs[k] = tensor.to(weight.dtype)
        modes = [(part, part.training) for part in module.modules()]
        try:
            with torch.no_grad():
                prediction = module.eval()(*inputs)
        finally:
            for part, training in modes:
                part.training = training
        return getattr(prediction, "sample", prediction).float().cpu().numpy()  # diffusers wraps its tensor

    return predict
