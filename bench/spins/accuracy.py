"""Check the spin samplers and Efron's correction, through the `ebb` on PATH.

    bench/peers/python bench/spins/accuracy.py

The matrices, the noise and the right answers all come from NumPy. The exit status is 1 if any
figure is out of its limit.
"""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from harness import ebb, energy, sample, spiked_matrix, wigner, write_spec

Figure = tuple[str, float, float, float]  # name, value, right value, largest difference


def small_sk(folder: Path, rng: np.random.Generator) -> Iterator[Figure]:
    n, beta, tau = 12, 0.45, 0.5
    states = np.array(list(product([-1.0, 1.0], repeat=n)))
    pair_errors, mean_errors = [], []
    for seed in range(4):
        matrix = wigner(rng, n)
        spec = write_spec(folder, matrix, beta)
        law = np.exp(beta / 2 * (states @ matrix * states).sum(1))
        law /= law.sum()
        spins = sample(spec, 40_000, seed).astype(float)
        pair_errors.append(np.abs(spins.T @ spins / len(spins) - states.T * law @ states).max())

        noisy = rng.choice(states, 500, p=law) + rng.standard_normal((500, n)) / tau**0.5
        np.save(folder / "noisy.npy", noisy)
        means = ebb(folder, "denoise", folder / "noisy.npy", "--model", spec, "--sigma", tau**-0.5)
        posterior = law * np.exp(tau * noisy @ states.T)
        mean_errors.append(np.mean((means - posterior @ states / posterior.sum(1, keepdims=True)) ** 2))
    yield "sk, n = 12: worst pair correlation's error", max(pair_errors), 0, 0.025
    yield "sk, n = 12: squared error of the mean", max(mean_errors), 0, 5e-4


def large_sk(folder: Path, rng: np.random.Generator) -> Iterator[Figure]:
    matrix = wigner(rng, 1000)
    yield "sk, n = 1000: energy", energy(matrix, sample(write_spec(folder, matrix, 0.45), 512)), 0.225, 0.01


def spiked(folder: Path, rng: np.random.Generator) -> Iterator[Figure]:
    n, matrices, rows = 1000, 8, 96
    with_spike, with_other = [], []
    for seed in range(matrices):
        matrix, spike = spiked_matrix(rng, n, 2)
        spins = sample(write_spec(folder, matrix, 2), rows, seed).astype(float)
        with_spike.append(spins @ spike / n)
        with_other.append((spins[::2] * spins[1::2]).mean(1))
    yield "spiked: overlap with the spike", np.abs(with_spike).mean(), 0.9165, 0.03
    yield "spiked: overlap of two samples", np.abs(with_other).mean(), 0.9165, 0.03
    # Both signs of a spike are as likely, so only pairs can show that one matrix favours one sign.
    yield "spiked: share of positive signs", np.greater(with_spike, 0).mean(), 0.5, 2 / (matrices * rows) ** 0.5
    yield "spiked: share of pairs of one sign", np.greater(with_other, 0).mean(), 0.5, 2 / (matrices * rows / 2) ** 0.5


def selection_bias(folder: Path, rng: np.random.Generator) -> Iterator[Figure]:
    before, after = [], []
    for _ in range(20):
        truth = rng.exponential(size=5000)
        noisy = truth + rng.standard_normal(5000)
        np.savetxt(folder / "noisy.csv", noisy, "%.6f", header="effect", comments="")
        corrected = ebb(folder, "denoise", folder / "noisy.csv", "--sigma", 1)[:, 0]
        top = np.argsort(noisy)[-100:]
        before.append((noisy - truth)[top].mean())
        after.append((corrected - truth)[top].mean())
    yield "efron: bias of the 100 largest", float(np.mean(before)), 1, 0.1
    yield "efron: their bias once corrected", float(np.mean(after)), 0, 0.1


def main() -> None:
    missed = False
    for seed, check in enumerate([small_sk, large_sk, spiked, selection_bias]):
        with tempfile.TemporaryDirectory() as folder:
            for name, value, right, limit in check(Path(folder), np.random.default_rng(seed)):
                met = abs(value - right) <= limit
                missed |= not met
                print(f"{name:45} {value:10.4g}   {'within' if met else 'NOT within'} {limit:.2g} of {right}")
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main()
