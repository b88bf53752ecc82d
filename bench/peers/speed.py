"""Time the peers on the reference workloads; print one JSON line for each peer and workload.

    speed.py [--peers jax,torch-compile] [--repeat 3] [WORKLOAD ...]

A workload is a name from WORKLOADS, or `mlp:DIM:WIDTH:DEPTH:SAMPLES:STEPS`, or
`mixture:DIM:COMPONENTS:SAMPLES:STEPS`. Each draws up to SAMPLES rows in float32 with STEPS ancestral
steps: one denoiser call and one fresh Gaussian draw for each row and step. The network has DEPTH
hidden SiLU layers. Like those that Ebb trains, it also reads sines and cosines in few dimensions.
Peers get every advantage: compilation is not timed, the time embedding is
folded into a bias, and the best of several batch sizes counts. `torch-bfloat16` alone runs the
network at a lower precision. On one core, time is processor time.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

WORKLOADS = {
    "mixture-2d": "mixture:2:25:262144:64",
    "mixture-32d": "mixture:32:64:32768:64",
    "mlp-small": "mlp:2:64:3:131072:32",
    "mlp-medium": "mlp:16:256:4:16384:32",
    "mlp-large": "mlp:64:1024:3:4096:16",
}
BATCHES = (64, 512, 2048, 8192, 32768)
LONG_ENOUGH = 0.75  # seconds, after which a timed run starts no other batch
COMPONENT_VARIANCE = 0.01
MAX_WAVE_DIM, OCTAVES = 4, 5

clock = time.process_time if len(os.sched_getaffinity(0)) == 1 else time.perf_counter

Array = Any  # of whichever library is being timed
Sampler = Callable[[int], object]


class Work:
    """Random parameters and step coefficients for one workload."""

    def __init__(self, spec: str) -> None:
        self.spec = WORKLOADS.get(spec, spec)
        self.kind, *numbers = self.spec.split(":")
        self.dim, *shape, self.samples, self.steps = map(int, numbers)
        rng = np.random.default_rng(0)

        def normal(*size: int) -> np.ndarray:
            return rng.standard_normal(size, dtype=np.float32)

        if self.kind == "mlp":
            width, depth = shape
            frequencies = np.repeat(2.0 ** np.arange(OCTAVES if self.dim <= MAX_WAVE_DIM else 0), 2)
            self.frequencies = np.kron(frequencies, np.eye(self.dim)).astype(np.float32)
            self.phases = np.resize(np.repeat([0, np.pi / 2], self.dim), self.frequencies.shape[1]).astype(np.float32)
            self.wave_weights = normal(len(self.phases), width) * 0.1
            sizes = [self.dim, *[width] * depth, self.dim]
            self.weights = [normal(i, o) * i**-0.5 for i, o in pairwise(sizes)]
            self.biases = [normal(o) * 0.1 for o in sizes[1:]]
            self.time_bias = normal(self.steps, width) * 0.1
        else:
            self.means = normal(shape[0], self.dim)
            self.time_bias = np.zeros((self.steps, 1), np.float32)
        sigma = np.geomspace(10, 0.01, self.steps + 1)
        keep = (sigma[1:] / sigma[:-1]) ** 2
        columns = [sigma[:-1], keep, 1 - keep, sigma[1:] * np.sqrt(1 - keep)]
        self.coefficients = np.stack(columns, 1).astype(np.float32)


def denoiser(work: Work, array: Callable, silu: Callable, sin: Callable, softmax: Callable) -> Callable:
    """Return E[x0 | x] as a function of (x, sigma, time bias), in any array library."""
    if work.kind == "mlp":
        weights, biases = [*map(array, work.weights)], [*map(array, work.biases)]
        frequencies, phases, wave_weights = map(array, (work.frequencies, work.phases, work.wave_weights))

        def network(x: Array, sigma: Array, time_bias: Array) -> Array:
            h = x @ weights[0] + (biases[0] + time_bias)
            h = silu(h + sin(x @ frequencies + phases) @ wave_weights if len(phases) else h)
            for w, b in zip(weights[1:-1], biases[1:-1]):
                h = silu(h @ w + b)
            return h @ weights[-1] + biases[-1]

        return network
    means, half_norms = array(work.means), array(0.5 * (work.means**2).sum(1))

    def mixture(x: Array, sigma: Array, time_bias: Array) -> Array:
        variance = COMPONENT_VARIANCE + sigma * sigma
        centre = softmax((x @ means.T - half_norms) / variance) @ means
        return centre + COMPONENT_VARIANCE / variance * (x - centre)

    return mixture


def with_jax(work: Work) -> Sampler:
    import jax
    import jax.numpy as jnp

    denoise = denoiser(work, jnp.asarray, jax.nn.silu, jnp.sin, jax.nn.softmax)

    def step(x: Array, scanned: Array) -> tuple[Array, None]:
        (sigma, keep, move, spread), time_bias, key = scanned
        noise = jax.random.normal(key, x.shape)
        return keep * x + move * denoise(x, sigma, time_bias) + spread * noise, None

    def run(batch: int, key: Array) -> Array:
        first, *keys = jax.random.split(key, work.steps + 1)
        x = 10 * jax.random.normal(first, (batch, work.dim))
        return jax.lax.scan(step, x, (work.coefficients, work.time_bias, jnp.stack(keys)))[0]

    compiled = jax.jit(run, static_argnums=0)
    return lambda batch: compiled(batch, jax.random.key(0)).block_until_ready()


def with_torch(work: Work, compile_step: bool = False, bfloat16: bool = False) -> Sampler | None:
    import torch

    if bfloat16 and work.kind != "mlp":
        return None
    dtype = torch.bfloat16 if bfloat16 else torch.float32

    def array(a: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(a).to(dtype)

    denoise = denoiser(work, array, torch.nn.functional.silu, torch.sin, lambda a: a.softmax(-1))
    coefficients, time_bias = torch.from_numpy(work.coefficients), array(work.time_bias)

    def step(x: Array, c: Array, bias: Array, noise: Array) -> Array:
        return c[1] * x + c[2] * denoise(x.to(dtype), c[0], bias).float() + c[3] * noise

    if compile_step:
        torch.compiler.reset()
        step = torch.compile(step, dynamic=False)

    @torch.inference_mode()
    def run(batch: int) -> Array:
        x = 10 * torch.randn(batch, work.dim)
        for c, bias in zip(coefficients, time_bias):
            x = step(x, c, bias, torch.randn_like(x))
        return x

    return run


def with_onnxruntime(work: Work) -> Sampler | None:
    import onnxruntime
    import torch
    from onnx import TensorProto, helper, numpy_helper

    if work.kind != "mlp":
        return None
    nodes, constants, h = [], [], "x"
    for i, (w, b) in enumerate(zip(work.weights, work.biases)):
        constants += [numpy_helper.from_array(w, f"w{i}"), numpy_helper.from_array(b, f"b{i}")]
        nodes.append(helper.make_node("Gemm", [h, f"w{i}", f"b{i}"], [h := f"z{i}"]))
        if i == 0 and len(work.phases):
            named: dict[str, np.ndarray] = {"f": work.frequencies, "p": work.phases, "w": work.wave_weights}
            constants += [numpy_helper.from_array(value, name) for name, value in named.items()]
            nodes += [helper.make_node("Gemm", ["x", "f", "p"], ["angles"]), helper.make_node("Sin", ["angles"], ["waves"])]
            nodes.append(helper.make_node("Gemm", ["waves", "w", h], [h := "with_waves"]))
        if i < len(work.weights) - 1:
            nodes.append(helper.make_node("Sigmoid", [h], [f"s{i}"]))
            nodes.append(helper.make_node("Mul", [h, f"s{i}"], [h := f"h{i}"]))
    x_in, out = (helper.make_tensor_value_info(n, TensorProto.FLOAT, ["n", work.dim]) for n in ("x", h))
    graph = helper.make_graph(nodes, "mlp", [x_in], [out], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    torch.set_num_threads(1)  # leave the cores to ONNX Runtime; torch only draws the noise

    def run(batch: int) -> Array:
        x = 10 * torch.randn(batch, work.dim).numpy()
        for _, keep, move, spread in work.coefficients:
            noise = torch.randn(batch, work.dim).numpy()
            x = keep * x + move * session.run(None, {"x": x})[0] + spread * noise
        return x

    return run


PEERS: dict[str, Callable[[Work], Sampler | None]] = {
    "jax": with_jax,
    "torch": with_torch,
    "torch-compile": lambda work: with_torch(work, compile_step=True),
    "torch-bfloat16": lambda work: with_torch(work, bfloat16=True),
    "onnxruntime": with_onnxruntime,
}


def best_rate(work: Work, sample: Sampler, repeat: int) -> tuple[float, int]:
    """Return the highest samples per second over the batch sizes, and that batch size."""
    rates = []
    for batch in sorted({min(b, work.samples) for b in BATCHES}):
        sample(batch)
        for _ in range(repeat):
            start, rows = clock(), 0
            while rows < work.samples and clock() - start < LONG_ENOUGH:
                sample(batch)
                rows += batch
            rates.append((rows / (clock() - start), batch))
            if batch / rates[-1][0] > 5 * LONG_ENOUGH:
                break
        if batch / max(rates)[0] > 2 * LONG_ENOUGH:
            break  # a call this long has no overhead left for a larger batch to spread
    return max(rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--peers", default=",".join(PEERS))
    parser.add_argument("--repeat", type=int, default=2)
    args = parser.parse_args()
    for peer in args.peers.split(","):
        for name in args.workloads:
            work = Work(name)
            if sample := PEERS[peer](work):
                rate, batch = best_rate(work, sample, args.repeat)
                row = {"workload": name, "spec": work.spec, "peer": peer, "samples_per_s": round(rate), "batch": batch}
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
