"""Times Ebb and diffusers to samples of equal quality, from the exact denoiser of a random mixture.

    bench/peers/python bench/peers/equal_quality.py [--seed 1]

Quality is the sliced W₂ to exact draws. The goal is a multiple of what other exact draws get, and each sampler is timed
at the fewest steps that reach it. Ebb's time is the whole command, with its default solver and no cached grid; `ebb`
must be on the path. That of diffusers is a warm PyTorch loop, at the best of three batch sizes.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch

DIM, COMPONENTS, VARIANCE = 8, 25, 0.01
JUDGED_ROWS, GOAL = 50_000, 1.5
STEPS = (4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96)
library: Any = diffusers

Sampler = Callable[[int, int], np.ndarray]  # of rows and steps


@torch.inference_mode()
def with_diffusers(scheduler: Any, means: torch.Tensor, batch: int, rows: int, steps: int) -> np.ndarray:
    parts, half_norms = [], 0.5 * (means**2).sum(1)
    for first in range(0, rows, batch):
        scheduler.set_timesteps(steps)
        state = torch.randn(min(batch, rows - first), DIM)
        for sigma, timestep in zip(scheduler.sigmas.tolist(), scheduler.timesteps):
            x, spread = state * (1 + sigma**2) ** 0.5, VARIANCE + sigma**2
            centre = torch.softmax((x @ means.T - half_norms) / spread, 1) @ means
            state = scheduler.step(centre + VARIANCE / spread * (x - centre), timestep, state).prev_sample
        parts.append(state)
    return torch.cat(parts).numpy()


def with_ebb(spec: Path, rows: int, steps: int) -> np.ndarray:
    out = spec.with_suffix(".npy")
    command = f"ebb sample {spec} -n {rows} --steps {steps} --seed 1 -q -o {out}"
    subprocess.run(command.split(), env=os.environ | {"EBB_CACHE": ""}, check=True)
    return np.load(out)


def seconds(sample: Sampler, rows: int, steps: int) -> float:
    began = time.perf_counter()
    sample(rows, steps)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=1_000_000, help="in a timed run")
    a = parser.parse_args()
    torch.manual_seed(a.seed)
    rng = np.random.default_rng(a.seed)
    means, directions = rng.standard_normal((COMPONENTS, DIM)), rng.standard_normal((DIM, 64))

    def slices(x: np.ndarray) -> np.ndarray:
        return np.sort((directions / np.linalg.norm(directions, axis=0)).T @ x.T)

    def exact() -> np.ndarray:
        return rng.choice(means, JUDGED_ROWS) + VARIANCE**0.5 * rng.standard_normal((JUDGED_ROWS, DIM))

    def distance(x: np.ndarray) -> float:
        return float(np.sqrt(np.mean((slices(x) - truth) ** 2)))

    truth = slices(exact())
    goal = GOAL * np.mean([distance(exact()) for _ in range(5)])
    print(f"{a.rows:,} rows within a sliced W₂ of {goal:.4f}.\n\n| sampler | steps | seconds |\n| --- | ---: | ---: |")

    def report(name: str, *variants: Sampler) -> None:
        steps = next((s for s in STEPS if distance(variants[0](JUDGED_ROWS, s)) <= goal), None)
        cells = f"{steps} | {min(seconds(v, a.rows, steps) for v in variants):.2f}" if steps else f"over {STEPS[-1]} |"
        print(f"| {name} | {cells} |", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "mixture.json")
        spec.write_text(json.dumps({"kind": "mixture", "means": means.tolist(), "variances": [VARIANCE] * COMPONENTS}))
        report("Ebb", *[partial(with_ebb, spec)] * 3)
    for name in ("DPMSolverMultistepScheduler", "UniPCMultistepScheduler"):
        for karras in (False, True):
            scheduler = getattr(library, name)(prediction_type="sample", use_karras_sigmas=karras)
            variants = (partial(with_diffusers, scheduler, torch.from_numpy(means).float(), b) for b in (32768, 8192, 131072))
            report(name + ", Karras grid" * karras, *variants)


if __name__ == "__main__":
    main()
