"""Time `ebb sample` on spin models beside the same algorithm in JAX.

    bench/peers/python bench/spins/beside_jax.py [--size 1000] [--rows 4608] [--repeat 2]

`ebb` must be on PATH. Its time is that of the whole command, from reading the matrix to closing
the output. JAX takes the same steps with the same number of products in each, and gets every
advantage: compilation and the spike's eigenvector are not timed, and the best batch size counts.
The two take turns, and the best time of each is reported.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from harness import energy, sample, spiked_matrix, wigner, write_spec

TAUS = np.linspace(0.01, 5, 100)
BATCHES = (192, 768)

Array = Any  # of JAX or NumPy


def products(beta: float, tau: float) -> int:
    """Count the products that state evolution asks for at tau, by Ebb's rule."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)

    def advance(q: float, tau: float) -> float:
        gamma = beta**2 * q + tau
        return float(weights @ np.tanh(gamma + gamma**0.5 * nodes) ** 2 / weights.sum())

    q = max(1 - beta**-2, 0)
    for _ in range(100):
        q = advance(q, 0)
    q = advance(q, tau)
    for k in range(100):
        q, before = advance(q, tau), q
        if q - before <= 1e-4 * q:
            return max(k, 2)
    return 100


def jax_sampler(matrix: Array, beta: float, rows: int) -> Callable[[Array], Array]:
    """Return a compiled function from a key to rows of spins."""
    n = len(matrix)
    couplings = jnp.asarray(beta * matrix, jnp.float32)
    strengths = jnp.asarray((matrix**2).sum(1), jnp.float32)

    def amp(couplings: Array, y: Array, z: Array, previous: Array) -> tuple[Array, Array]:
        m = jnp.tanh(z)
        q = (m * m * strengths).sum(-1, keepdims=True) / strengths.sum()
        return m @ couplings + y - beta**2 * (1 - q) * strengths * previous, m

    rest = before_rest = jnp.zeros(n)
    if beta > 1:
        rest = jnp.asarray(np.linalg.eigh(matrix)[1][:, -1] * np.sqrt(n * beta**2 * (beta**2 - 1)))
        before_rest = rest / beta**2
        for _ in range(100):
            rest, before_rest = amp(couplings, 0.0, rest, before_rest)

    def barycentre(couplings: Array, y: Array, count: int) -> Array:
        side = jnp.tanh((y * before_rest).sum(1, keepdims=True)) if beta > 1 else 1.0
        z, previous = y + jnp.sign(side) * rest, jnp.sign(side) * before_rest
        for _ in range(count):
            z, previous = amp(couplings, y, z, previous)
        return jnp.abs(side) * jnp.tanh(z)

    counts, gap = [products(beta, tau) for tau in TAUS], float(TAUS[1] - TAUS[0])

    def step(couplings: Array, count: int, y: Array, key: Array) -> tuple[Array, None]:
        return y + gap * barycentre(couplings, y, count) + gap**0.5 * jax.random.normal(key, y.shape), None

    def run(couplings: Array, key: Array) -> Array:
        key, start, rounding, coin = jax.random.split(key, 4)
        y = float(TAUS[0] + TAUS[0] ** 2) ** 0.5 * jax.random.normal(start, (rows, n))
        for count, alike in groupby(counts[:-1]):
            key, noise = jax.random.split(key)
            y, _ = jax.lax.scan(partial(step, couplings, count), y, jax.random.split(noise, len(list(alike))))
        up = 2 * jax.random.uniform(rounding, y.shape) < 1 + barycentre(couplings, y, counts[-1])
        return jnp.where(up ^ jax.random.bernoulli(coin, shape=(rows, 1)), 1, -1).astype(jnp.int8)

    compiled = jax.jit(run).lower(couplings, jax.random.key(0)).compile()
    return partial(compiled, couplings)


def run_batches(sampler: Callable[[Array], Array], batches: int) -> Array:
    return np.concatenate([sampler(jax.random.key(i)) for i in range(batches)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=4608, help=f"a multiple of {max(BATCHES)}")
    parser.add_argument("--repeat", type=int, default=2)
    args = parser.parse_args()
    if args.rows % max(BATCHES):
        parser.error(f"--rows must be a multiple of {max(BATCHES)}")
    rng = np.random.default_rng(0)
    for beta, matrix in (0.45, wigner(rng, args.size)), (2.0, spiked_matrix(rng, args.size, 2.0)[0]):
        with tempfile.TemporaryDirectory() as folder:
            runs: dict[str, Callable[[], Array]] = {
                "ebb": partial(sample, write_spec(Path(folder), matrix, beta), args.rows)
            }
            for batch in BATCHES:
                runs[f"jax-{batch}"] = partial(run_batches, jax_sampler(matrix, beta, batch), args.rows // batch)
            seconds, energies = dict.fromkeys(runs, np.inf), {}
            for _ in range(args.repeat):
                for name, run in runs.items():
                    start = time.perf_counter()
                    spins = run()
                    seconds[name] = min(seconds[name], time.perf_counter() - start)
                    energies[name] = energy(matrix, spins)
        operations = 2 * args.size**2 * args.rows * sum(products(beta, tau) for tau in TAUS)
        for name, took in seconds.items():
            result = {"sampler": name, "beta": beta, "rows_per_second": round(args.rows / took)}
            print(json.dumps(result | {"gflops": round(operations / took / 1e9, 1), "energy": round(energies[name], 4)}))


if __name__ == "__main__":
    main()
