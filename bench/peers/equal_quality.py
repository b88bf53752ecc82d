"""Times Ebb and a compiled JAX loop to samples of equal quality, on random mixtures and on networks trained on them.

    bench/peers/python bench/peers/equal_quality.py [--seed 1] [MODEL ...]

A model is `mixture:DIM:COMPONENTS` or `network:DIM:COMPONENTS`. A sampler's error is the sliced W₂ to its converged
solution from the same normals. It is timed at the fewest steps whose error is under the sampling noise of 50,000 rows.

Ebb's time is the whole command, with its default solver and the fit of its grid; `ebb` must be on the path. JAX's is a
warm loop that writes nothing. Its solver, grid, batch size, layout and threads are the best of a search that is not timed.
On one core, as under `taskset -c 0`, both are timed in processor time, which other work on the machine hardly changes.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import jax_solvers
import numpy as np
from jax_models import Mixture, Network
from jax_solvers import Setting

MODELS = ("mixture:2:25", "mixture:8:25", "mixture:32:64", "network:2:8", "network:8:12")
CORES = len(os.sched_getaffinity(0))
VARIANCE, TRAINING_ROWS = 0.01, 10_000
JUDGED_ROWS, SCREENED_ROWS, CONVERGED_STEPS = 50_000, 8192, 96
STEPS = (*range(2, 13), 14, 16, 18, 20, 24, 28, 32, 40, 48)
CHOICES: dict[str, Any] = {
    "highest": (1.25, 2.5, 5, 10, 20, 80),
    "lowest": (0.002, 0.01, 0.02, 0.04, 0.08, 0.15),
    "rho": (1, 3, 7, 1000),
    "solver": tuple(jax_solvers.SOLVERS),
    "taper": (False, True),
}


def ebb(*arguments: object) -> None:
    subprocess.run(["ebb", *map(str, arguments), "-q"], env=os.environ | {"EBB_CACHE": ""}, check=True)


def make_model(name: str, seed: int, folder: Path) -> Path:
    kind, dim, components = name.split(":")
    rng, spec = np.random.default_rng(seed), folder / f"{kind}-{dim}-{components}-{seed}.json"
    means = rng.standard_normal((int(components), int(dim)))
    spec.write_text(json.dumps({"kind": "mixture", "means": means.tolist(), "variances": [VARIANCE] * len(means)}))
    if kind == "mixture":
        return spec
    data, trained = spec.with_suffix(".npy"), spec.with_suffix(".safetensors")
    if not trained.exists():
        np.save(data, (rng.choice(means, TRAINING_ROWS) + VARIANCE**0.5 * rng.standard_normal((TRAINING_ROWS, int(dim)))).astype("f4"))
        ebb("train", data, "-o", trained)
    return trained


def slices(x: np.ndarray) -> np.ndarray:
    directions = np.random.default_rng(0).standard_normal((32, x.shape[1]))
    return np.sort((directions / np.linalg.norm(directions, axis=1, keepdims=True)).astype("f4") @ x.astype("f4").T)


def distance(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.sqrt(np.mean((a - b) ** 2)))


def processor_time() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))


def seconds(run: Callable[[], object]) -> float:
    clock = processor_time if CORES == 1 else time.perf_counter
    began = clock()
    run()
    return clock() - began


class Contest:
    """Finds the steps that each side needs for one model."""

    def __init__(self, path: Path) -> None:
        self.path, self.model = path, Mixture(path) if path.suffix == ".json" else Network(path)
        self.converged = self.with_ebb("--grid", "log", "--steps", CONVERGED_STEPS, "--precision", "float32")
        others = [self.with_ebb("--steps", 48, "--seed", seed) for seed in range(2, 8)]
        self.goal = float(np.mean([distance(self.converged, other) for other in others]))
        fine = Setting("UniPC-2", 1000, 40, 0.002, False)
        self.targets = {rows: self.with_jax(fine, CONVERGED_STEPS, rows) for rows in (JUDGED_ROWS, SCREENED_ROWS)}
        if not distance(self.targets[JUDGED_ROWS], self.converged) < 2 * self.goal:
            raise ValueError(f"the two sides do not sample the same law of {path}")

    def with_ebb(self, *flags: object) -> np.ndarray:
        out = self.path.with_name("rows.npy")
        ebb("sample", self.path, "-n", JUDGED_ROWS, "--seed", 1, "-o", out, *flags)
        return slices(np.load(out))

    def with_jax(self, setting: Setting, steps: int, rows: int) -> np.ndarray:
        x = jax_solvers.sample(self.model.denoisers[-1], rows, False, jax_solvers.plan(self.model, setting, steps), 0)
        return slices(self.model.finish(np.asarray(x)))

    def ebb_steps(self) -> int:
        return next(steps for steps in STEPS if distance(self.with_ebb("--steps", steps), self.converged) <= self.goal)

    def jax_steps(self) -> tuple[int, Setting]:
        """Improve one choice at a time on a few rows, until none helps. The best few settings are then judged in full."""
        best = Setting("UniPC-2", 7, 5, 0.04, False)

        @cache
        def error(steps: int, rows: int, setting: Setting) -> float:
            return distance(self.with_jax(setting, steps, rows), self.targets[rows])

        for steps in STEPS:
            screened, tried, before = partial(error, steps, SCREENED_ROWS), {best}, None
            while best != before:
                before = best
                for field, values in CHOICES.items():
                    tried |= {best._replace(**{field: value}) for value in values}
                    best = min(sorted(tried), key=screened)
            for setting in sorted(sorted(tried), key=screened)[:3]:
                if error(steps, JUDGED_ROWS, setting) <= self.goal:
                    return steps, setting
        raise ValueError(f"JAX does not reach the goal on {self.path}")


def time_jax(model: Any, setting: Setting, steps: int, rows: int) -> float:
    arguments = jax_solvers.plan(model, setting, steps)

    def run(rows: int, denoise: Callable, batch: int, unroll: bool, threads: int) -> float:
        def draw(seed: int) -> None:
            jax_solvers.sample(denoise, batch, unroll, arguments, seed).block_until_ready()

        draw(0)
        batches = max(rows // batch, threads)
        with ThreadPoolExecutor(threads) as pool:
            return seconds(lambda: list(pool.map(draw, range(batches)))) * rows / (batches * batch)

    ways = product(model.denoisers, (1024, 4096, 16384), (False, True), {1, CORES})
    best = sorted(ways, key=lambda way: run(rows // 40, *way))[:3]
    return 4 * min(run(rows // 4, *way) for way in best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--values", type=float, default=4e7, help="in a timed run of a mixture; a network draws a twentieth as many rows")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the models and the searches, for timing them again")
    parser.add_argument("--search-only", action="store_true")
    a = parser.parse_args()
    print("| Model | Rows | Ebb's steps | Seconds | JAX's best | Steps | Seconds | Ratio |")
    print("| --- | ---: | ---: | ---: | --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for name in a.models:
            path = make_model(name, a.seed, a.keep or Path(folder))
            found = path.with_suffix(".steps")
            if not found.exists():
                contest = Contest(path)
                found.write_text(json.dumps([contest.ebb_steps(), *contest.jax_steps()]))
            if not a.search_only:
                report(name, path, a.values, *json.loads(found.read_text()))


def report(name: str, path: Path, values: float, own_steps: int, peer_steps: int, choices: list) -> None:
    model, setting = Mixture(path) if path.suffix == ".json" else Network(path), Setting(*choices)
    rows = int(values / len(model.covariance) if isinstance(model, Mixture) else values / 20)
    command = partial(ebb, "sample", path, "-n", rows, "--steps", own_steps, "-o", path.with_name("rows.npy"))
    own, peer = min(seconds(command) for _ in range(3)), time_jax(model, setting, peer_steps, rows)
    best = f"{setting.solver}, ρ = {setting.rho}, σ from {setting.highest} to {setting.lowest}"
    print(f"| {name} | {rows:,} | {own_steps} | {own:.2f} | {best} | {peer_steps} | {peer:.2f} | {peer / own:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
