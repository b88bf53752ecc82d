"""Serve a diffusion network or a log density to Ebb, from a script that `--exec` runs.

    from ebb_model import serve

    serve(predict, name="faces", shape=(3, 64, 64), weights=network.state_dict(), scheduler=scheduler)

This file needs only numpy: install it, or copy it beside the script. A density needs the folder ebb_density too.
Ebb's docs/models.md has the protocol.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import os
import queue
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from ebb_density import Bounds, Density, Prior

__all__ = ["serve", "serve_density", "serve_numpyro", "serve_pymc"]

_VERSION = 1
_REQUESTS, _REPLIES = 3, 4  # file descriptors
_LENGTHS = struct.Struct("<II")  # of a frame's header and body

_Floats = NDArray[np.float32]


class _DiffusersScheduler(Protocol):
    def to_json_string(self) -> str: ...


def serve(
    predict: Callable[..., ArrayLike],
    *,
    name: str,
    shape: Sequence[int],
    weights: Mapping[str, Any] | str,
    scheduler: _DiffusersScheduler | Mapping[str, Any],
    whole_time: bool = False,
    classes: int = 0,
    null_class: int | None = None,
    batch: int = 0,
    condition: Sequence[int] | None = None,
    null_condition: ArrayLike | None = None,
    decode: Callable[[_Floats], ArrayLike] | None = None,
) -> None:
    """Answer Ebb's calls until it has no more.

    Args:
        predict: the network. It takes the rows, a time for each, a label for each if there are classes, and a
            vector for each if there is a condition. It returns its prediction in the rows' shape. It is called from
            this thread, one call at a time.
        name: what jobs ask for.
        shape: that of one row.
        weights: the network's arrays by name, such as a `state_dict()`, or any text that changes when they do.
            With the script's source they make the fingerprint, which keeps two versions out of one job.
        scheduler: how the network was trained: a diffusers scheduler, or the keys of one.
        whole_time: the network takes only whole timesteps, as when it looks them up in a table.
        classes: the number of labels, from 0, that the network takes.
        null_class: the label that stands for no class. Guidance needs one.
        batch: the rows that a call should have. The default follows their size.
        condition: the shape of a vector that the network takes, such as a text embedding.
        null_condition: the vector that stands for none. Guidance towards a vector needs one.
        decode: turns finished latents into the rows that the user gets, such as images. Its weights belong in
            `weights` too. It is called once at the start, to learn their shape.
    """
    _require_ebb()
    more = optional_keys(shape, condition, null_condition, decode)
    first = greeting(name, _fingerprint(weights), shape, scheduler, whole_time, classes, null_class, batch, **more)
    _answer_calls(first, lambda call: answer(predict, call, decode))


def serve_density(
    f: Callable[[Any], Any],
    *,
    name: str,
    dim: int | None = None,
    names: Sequence[str] | None = None,
    bounds: Bounds | None = None,
    prior: Prior = None,
) -> None:
    """Answer Ebb's calls of a log density. Jobs ask for it by name, and `ebb.density` documents the other arguments."""
    from ebb_density import of_function

    _require_ebb()
    _serve_density(name, of_function(f, dim, names, bounds, prior, seed=0))


def serve_numpyro(model: Callable[..., Any], /, *args: Any, name: str, **kwargs: Any) -> None:
    """Answer Ebb's calls of the posterior of a NumPyro model, which takes the other arguments. Jobs ask for it by name."""
    from ebb_density import of_numpyro

    _require_ebb()
    _serve_density(name, of_numpyro(model, args, kwargs, seed=0))


def serve_pymc(model: Any, *, name: str) -> None:
    """Answer Ebb's calls of the posterior of a PyMC model. Jobs ask for it by name."""
    from ebb_density import of_pymc

    _require_ebb()
    _serve_density(name, of_pymc(model, seed=0))


def _serve_density(name: str, density: Density) -> None:
    first = density_greeting(name, _fingerprint(density.signature()), density.describe(decoded=True))
    _answer_calls(first, lambda call: density_answer(density, call))


def _require_ebb() -> None:
    if "EBB_MODEL_PROTOCOL" not in os.environ:
        sys.exit(f"this script serves a model to Ebb: run ebb sample --exec 'python {sys.argv[0]}'")


def _answer_calls(first: bytes, reply: Callable[[bytes], bytes]) -> None:
    # Two threads do the reading and writing, so that the next call is at hand when one ends.
    calls: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    answers.put(first)
    threading.Thread(target=_read, args=(os.fdopen(_prepared(_REQUESTS), "rb"), calls), daemon=True).start()
    threading.Thread(target=_write, args=(os.fdopen(_prepared(_REPLIES), "wb"), answers), daemon=True).start()
    while call := calls.get():
        try:
            answers.put(reply(call))
        except Exception as error:  # noqa: BLE001 (whatever it is, the job reports it)
            traceback.print_exc()
            answers.put(_frame({"error": f"{type(error).__name__}: {error}"[:1000]}))


def optional_keys(
    shape: Sequence[int],
    condition: Sequence[int] | None,
    null_condition: ArrayLike | None,
    decode: Callable[[_Floats], ArrayLike] | None,
) -> dict[str, Any]:
    """Return what a greeting says of a condition and a decoder."""
    keys: dict[str, Any] = {}
    if condition is not None:
        keys["condition"] = [int(size) for size in condition]
    if null_condition is not None:
        keys["null_condition"] = np.asarray(null_condition, np.float32).ravel()
    if decode is not None:
        keys["decoded"] = np.asarray(decode(np.zeros((1, *shape), np.float32))).shape[1:] or [0]
    return keys


def greeting(
    name: str,
    fingerprint: str,
    shape: Sequence[int],
    scheduler: _DiffusersScheduler | Mapping[str, Any],
    whole_time: bool,
    classes: int,
    null_class: int | None,
    batch: int,
    **optional: Any,
) -> bytes:
    """Return the frame that describes a model."""
    header: dict[str, Any] = {
        "protocol": _VERSION,
        "name": name,
        "fingerprint": fingerprint,
        "shape": [int(size) for size in shape],
        "whole_time": whole_time,
        "classes": classes,
        "null_class": null_class,
        "batch": batch,
        **optional,
    }
    if hasattr(scheduler, "to_json_string"):
        return _frame(header | {"diffusers_scheduler": scheduler.to_json_string()})
    return _frame(header | {"scheduler": dict(scheduler)})


def answer(predict: Callable[..., ArrayLike], frame: bytes, decode: Callable[..., ArrayLike] | None = None) -> bytes:
    """Return the frame that answers the frame of a call."""
    call, values = _parse(frame, "<f4")
    size = math.prod(call["shape"])
    x = values[:size].reshape(call["shape"])
    if decode is not None and call.get("decode"):
        prediction = np.asarray(decode(x))
    else:
        labels = [np.array(call["labels"], np.int64)] if "labels" in call else []
        vectors = [values[size:].reshape(call["condition"])] if "condition" in call else []
        prediction = np.asarray(predict(x, np.full(len(x), call["time"], np.float32), *labels, *vectors))
    return _frame({"shape": prediction.shape}, prediction.astype("<f4", casting="same_kind", copy=False).tobytes())


def density_greeting(name: str, fingerprint: str, keys: Mapping[str, Any]) -> bytes:
    """Return the frame that describes a density."""
    return _frame({"protocol": _VERSION, "name": name, "fingerprint": fingerprint, "density": keys})


def density_answer(density: Density, frame: bytes) -> bytes:
    """Return the frame that answers the frame of a call to a density."""
    call, values = _parse(frame, "<f8")
    rows = density.answer(call, values.reshape(call["shape"]))
    return _frame({"shape": rows.shape}, rows.astype("<f8", copy=False).tobytes())


def _parse(frame: bytes, dtype: str) -> tuple[dict[str, Any], NDArray[Any]]:
    body = _LENGTHS.size + _LENGTHS.unpack_from(frame)[0]
    return json.loads(frame[_LENGTHS.size : body]), np.frombuffer(frame, dtype, offset=body).copy()


def _fingerprint(weights: Mapping[str, Any] | str) -> str:
    digest = hashlib.sha256()
    if script := getattr(sys.modules["__main__"], "__file__", None):
        with contextlib.suppress(OSError):  # a script in an archive has no file
            digest.update(Path(script).read_bytes())
    if isinstance(weights, str):
        digest.update(weights.encode())
    else:
        for key in sorted(weights):
            value = weights[key]
            if hasattr(value, "detach"):  # a PyTorch tensor, on any device and of a type that numpy may lack
                value = value.detach().cpu().float()
            digest.update(key.encode())
            digest.update(np.ascontiguousarray(value, np.float32).data)
    return digest.hexdigest()


def _prepared(descriptor: int) -> int:
    import fcntl  # here, since package ebb imports this module on Windows too

    os.set_inheritable(descriptor, False)
    with contextlib.suppress(AttributeError, OSError):  # only Linux has larger pipes
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)
    return descriptor


def _frame(header: dict[str, Any], body: bytes = b"") -> bytes:
    text = json.dumps(header, allow_nan=False, default=lambda array: array.tolist()).encode()
    return _LENGTHS.pack(len(text), len(body)) + text + body


def _read(pipe: BinaryIO, calls: queue.SimpleQueue[bytes | None]) -> None:
    try:
        while lengths := pipe.read(_LENGTHS.size):
            calls.put(lengths + pipe.read(sum(_LENGTHS.unpack(lengths))))
    finally:
        calls.put(None)
    time.sleep(5)  # If Ebb was killed, nothing else ends a call that hangs.
    os._exit(1)


def _write(pipe: BinaryIO, answers: queue.SimpleQueue[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError):  # Ebb has gone, which the reader sees too
        while True:
            pipe.write(answers.get())
            pipe.flush()
