"""Models that are a function or a PyTorch module of this process."""

from __future__ import annotations

import itertools
import sys
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ebb_model

from ebb import _bridge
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
) -> Model:
    """Return the model of a network in this process. It is called from the thread that samples.

    Args:
        predict: takes the rows, a time for each and, if there are classes, a label for each. It returns its
            prediction in the rows' shape. A function gets NumPy arrays. A PyTorch module gets tensors on its own
            device, and runs in eval mode without gradients.
        shape: that of one row.
        scheduler: how the network was trained: a diffusers scheduler, or the keys of one.
        whole_time: the network takes only whole timesteps, as when it looks them up in a table.
        classes: the number of labels, from 0, that the network takes.
        null_class: the label that stands for no class. Guidance needs one.
        batch: the rows that a call should have. The default follows their size.
    """
    if (torch := sys.modules.get("torch")) and isinstance(predict, torch.nn.Module):
        predict = _module_function(torch, predict, whole_time)
    greeting = ebb_model.greeting("function", uuid.uuid4().hex, shape, scheduler, whole_time, classes, null_class, batch)
    return Model(_bridge.Source("the function", greeting, lambda call: ebb_model.answer(predict, call)))


def _module_function(torch: Any, module: Any, whole_time: bool) -> Callable[..., Any]:
    def predict(*arrays: Any) -> Any:
        tensors = itertools.chain(module.parameters(), module.buffers(), [torch.empty(0)])
        weight = next(tensor for tensor in tensors if tensor.is_floating_point())
        x, t, *labels = (torch.from_numpy(array).to(weight.device) for array in arrays)
        # Half precision cannot tell one late timestep from the next.
        t = t.long() if whole_time else t.to(torch.promote_types(weight.dtype, torch.float32))
        modes = [(part, part.training) for part in module.modules()]
        try:
            with torch.no_grad():
                prediction = module.eval()(x.to(weight.dtype), t, *labels)
        finally:
            for part, training in modes:
                part.training = training
        return getattr(prediction, "sample", prediction).float().cpu().numpy()  # diffusers wraps its tensor

    return predict
