"""Checks a UNet through --exec on CUDA against the processor, and times it beside a Python loop.

    bench/gpu [--device cpu]

`ebb` and `scorer` must be on the path, and EBB_PYTHON (by default python3) must have PyTorch and NumPy. Nothing is
downloaded, and the cluster listens on loopback. The loop is DDIM, with diffusers' scheduler if that is installed, and
otherwise with the same update in PyTorch. A second scorer takes a second GPU if there is one, and otherwise shares the
first. With --device cpu everything is tiny, and a core stands in for a GPU. The exit status is 1 if a check fails.
"""

import argparse
import importlib
import importlib.util
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import gpu_network
import numpy as np
import torch
from gpu_network import BETA_END, BETA_START, SCHEDULER, TIMESTEPS
from programs import free_port, running, sampling_seconds
from torch import Tensor

# The largest difference of a value, as a share of the rows' deviation. Float32 sums in another order stay far below.
TOLERANCE = 1e-3
DEFAULTS = {
    "cuda": {"width": 128, "size": 32, "batch": 64, "batches": 12, "steps": 20, "turns": 3},
    "cpu": {"width": 8, "size": 16, "batch": 8, "batches": 6, "steps": 10, "turns": 1},
}
KEPT = np.cumprod(1 - np.linspace(BETA_START, BETA_END, TIMESTEPS))  # α² at each timestep

Step = Callable[[Tensor, int, Tensor], Tensor]  # from the prediction, the timestep and the rows, to the next rows


def timesteps(steps: int) -> range:
    return range(TIMESTEPS - 1, 0, -TIMESTEPS // steps)


def ddim(steps: int) -> tuple[str, Step]:
    """Return the name of the loop, and its step."""
    if importlib.util.find_spec("diffusers"):
        scheduler = importlib.import_module("diffusers").DDIMScheduler(**SCHEDULER, timestep_spacing="trailing")
        scheduler.set_timesteps(steps)
        return "a diffusers loop", lambda v, t, x: scheduler.step(v, t, x).prev_sample

    def step(v: Tensor, t: int, x: Tensor) -> Tensor:
        after = t - TIMESTEPS // steps
        turn = np.arccos(KEPT[t] ** 0.5) - (np.arccos(KEPT[after] ** 0.5) if after >= 0 else 0)
        return float(np.cos(turn)) * x - float(np.sin(turn)) * v

    return "a PyTorch loop, as diffusers is not installed", step


@torch.inference_mode()
def loop(network: gpu_network.UNet, step: Step, steps: int, x: Tensor) -> Tensor:
    for t in timesteps(steps):
        x = step(network(x, torch.full([len(x)], float(t), device=x.device)), t, x)
    return x.cpu()


def loop_seconds(network: gpu_network.UNet, step: Step, a: argparse.Namespace, batches: int) -> float:
    """Time the loop. CUDA's calls return before their work is done, so the device is idle at both ends."""
    if a.device == "cuda":
        torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(batches):
        loop(network, step, a.steps, torch.randn(a.batch, 3, a.size, a.size, device=a.device))  # its copy waits
    return time.perf_counter() - began


def agree(what: str, rows: np.ndarray, reference: np.ndarray) -> bool:
    difference = float(np.abs(rows - reference).max() / reference.std())
    passed = difference <= TOLERANCE  # which is false for NaN
    print(f"{what}: {difference:.1e} of their deviation at most, {'within' if passed else 'NOT within'} {TOLERANCE:g}")
    return passed


def run(a: argparse.Namespace, home: Path, stack: ExitStack) -> bool:
    address, spec, output, start = f"127.0.0.1:{free_port()}", home / "unet.yaml", home / "rows.npy", home / "start.npy"
    nats = "--nats=nats://" + address
    spec.write_text("kind: external\nname: unet\n")
    sigmas = ",".join(str(np.sqrt(1 / KEPT[t] - 1)) for t in timesteps(a.steps))

    def sample(rows: int) -> float:
        options = f"--solver=ddim --sigmas={sigmas},0 --batch={a.batch} --rows={rows} --seed=1".split()
        return sampling_seconds(spec, nats, *options, "-o", output)

    def add_scorer(number: int) -> None:
        device = f"cuda:{number % torch.cuda.device_count()}" if a.device == "cuda" else "cpu"
        print(f"scorer {number + 1}: {device}", torch.cuda.get_device_name(device) if a.device == "cuda" else "")
        child = shlex.join(map(str, [sys.executable, gpu_network.__file__, device, a.width, a.size, start]))
        stack.enter_context(running("msg=ready", home / f"scorer{number}", "scorer", nats, "--slots=2", "--exec", child))

    stack.enter_context(running("msg=ready", home / "serve", "ebb", "serve", "--no-dashboard", "--listen", address, "--store", home / "store"))
    add_scorer(0)
    name, step = ddim(a.steps)
    sample(min(4, a.batch))
    reference = loop(gpu_network.load(a.width, "cpu"), step, a.steps, torch.from_numpy(np.load(start)))
    passed = agree(f"Ebb's rows on {a.device}, from those of the loop on the processor", np.load(output), reference.numpy())

    torch.set_num_threads(1)  # as in the scorers
    network, rows = gpu_network.load(a.width, a.device), a.batch * a.batches
    loop_seconds(network, step, a, 1)  # the first call of a shape loads kernels, here and in each scorer
    sample(a.batch)
    turns = [(loop_seconds(network, step, a, a.batches), sample(rows)) for _ in range(a.turns)]
    alone = np.load(output)
    add_scorer(1)
    sample(4 * a.batch)
    times = [*zip(*turns), [sample(rows) for _ in range(a.turns)]]
    passed &= agree("the rows of two scorers, from those of one", np.load(output), alone)

    rates = [rows / statistics.median(seconds) for seconds in times]
    print(f"\n| {a.steps} steps, {a.batches} × {a.batch} rows, PyTorch {torch.__version__} | Rows a second | Ratio |\n| --- | ---: | ---: |")
    for who, rate in zip([name, "Ebb, one scorer", "Ebb, two scorers"], rates):
        print(f"| {who} | {rate:.1f} | {rate / rates[0]:.2f} |")
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/gpu", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=list(DEFAULTS), default="cuda")
    for key, value in DEFAULTS["cuda"].items():
        parser.add_argument("--" + key, type=int, metavar="N", help=f"{value} on CUDA, {DEFAULTS['cpu'][key]} on the processor")
    parser.set_defaults(**DEFAULTS[parser.parse_args().device])
    a = parser.parse_args()
    if a.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA device; --device cpu tries the rest")
    if min(getattr(a, key) for key in DEFAULTS["cpu"]) < 1 or a.width % 8 or a.size % 4 or TIMESTEPS % a.steps or a.steps == TIMESTEPS:
        parser.error(f"numbers must be above 0, --width a multiple of 8, --size one of 4, and --steps a proper divisor of {TIMESTEPS}")
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        passed = run(a, Path(home), stack)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
