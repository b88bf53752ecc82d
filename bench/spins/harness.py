"""Random matrices made by NumPy, and the `ebb` on PATH run on them."""

import subprocess
from pathlib import Path

import numpy as np


def wigner(rng: np.random.Generator, n: int) -> np.ndarray:
    upper = np.triu(rng.standard_normal((n, n)), 1)
    return np.asarray((upper + upper.T) / np.sqrt(n))


def spiked_matrix(rng: np.random.Generator, n: int, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a matrix with a zero diagonal, and the spike in it."""
    spike = rng.choice([-1.0, 1.0], n)
    return wigner(rng, n) + beta / n * (np.outer(spike, spike) - np.eye(n)), spike


def write_spec(folder: Path, matrix: np.ndarray, beta: float) -> Path:
    """Describe a spiked model if beta is above 1, and else an SK model."""
    np.save(folder / "matrix.npy", matrix)
    kind, key = ("spiked", "observed") if beta > 1 else ("sk", "couplings")
    spec = folder / "model.yaml"
    spec.write_text(f"kind: {kind}\n{key}: matrix.npy\nbeta: {beta}\n")
    return spec


def ebb(folder: Path, *arguments: object) -> np.ndarray:
    """Run a command that writes rows, and return them."""
    output = folder / "rows.npy"
    done = subprocess.run(["ebb", *map(str, arguments), "-o", output], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return np.asarray(np.load(output))


def sample(spec: Path, rows: int, seed: int = 1) -> np.ndarray:
    return ebb(spec.parent, "sample", spec, "-n", rows, "--seed", seed)


def energy(matrix: np.ndarray, spins: np.ndarray) -> float:
    return float(np.mean(spins @ matrix * spins) / 2)
