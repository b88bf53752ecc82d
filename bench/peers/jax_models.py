"""Ebb's mixtures and networks for points, as JAX denoisers of centred rows."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from safetensors import safe_open

LEVEL_FEATURES = 16


class Mixture:
    """Components of equal weight and variance. Rows or columns may be the faster layout, so there are both."""

    def __init__(self, spec: Path) -> None:
        parameters = json.loads(spec.read_text())
        means, self.width = np.array(parameters["means"]), parameters["variances"][0]
        self.shift, self.means = means.mean(0), (means - means.mean(0)).astype(np.float32)
        self.covariance = self.means.T @ self.means / len(means) + self.width * np.eye(means.shape[1])
        self.denoisers = (self.by_rows, self.by_columns)

    def at_level(self, sigma: float) -> Any:
        return self.width + sigma**2

    def by_rows(self, x: jax.Array, spread: jax.Array) -> jax.Array:
        centre = jax.nn.softmax((x @ self.means.T - 0.5 * (self.means**2).sum(1)) / spread) @ self.means
        return centre + self.width / spread * (x - centre)

    def by_columns(self, x: jax.Array, spread: jax.Array) -> jax.Array:
        logits = (self.means @ x.T - 0.5 * (self.means**2).sum(1, keepdims=True)) / spread
        weights = jnp.exp(logits - logits.max(0))
        centre = (self.means.T @ weights / weights.sum(0)).T
        return centre + self.width / spread * (x - centre)

    def finish(self, x: np.ndarray) -> np.ndarray:
        return x + self.shift


@jax.tree_util.register_dataclass
@dataclass
class Level:
    """What a network needs of a noise level. It is worked out before the loop."""

    gain: Any
    skip: Any
    out: Any
    heights: Any
    bias: Any


class Network:
    """A model file of one group. The loop runs in its rotated coordinates, which saves two products a step."""

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy") as file:
            names, entries = file.keys(), file.metadata()
            self.tensors = {name: file.get_tensor(name) for name in names}
        entry, self.codec = json.loads(entries["ebb.network"]), json.loads(entries["ebb.codec"])
        points = entry.get("points", {"groups": 1, "octaves": 0})
        if points["groups"] != 1:
            raise ValueError(f"{path} has several groups")
        self.depth, self.frequencies = entry["depth"], 2.0 ** np.arange(points["octaves"], dtype=np.float32)[:, None]
        self.variance = self.tensors.get("groups.variance", self.tensors["variance"]).ravel()
        self.rotation = np.eye(len(self.variance))
        for mirror in self.tensors.get("mirrors", []):
            self.rotation -= 2 * np.outer(self.rotation @ mirror, mirror)
        self.covariance = self.rotation.T @ self.tensors["covariance"] @ self.rotation
        self.denoisers = (self.denoise,)

    def at_level(self, sigma: float) -> Any:
        low, high = np.log([0.002 * self.variance.min() ** 0.5, 40 * self.variance.max() ** 0.5])
        at = np.clip((np.log(sigma) - low) / (high - low), 0, 1) * (LEVEL_FEATURES - 2)
        piece = min(int(at), LEVEL_FEATURES - 3)
        first, last = (1 - at + piece) ** 2 / 2, (at - piece) ** 2 / 2
        bias = self.tensors["layers.0.bias"] + [first, 1 - first - last, last] @ self.tensors["level.weight"][piece : piece + 3]
        total = self.variance + sigma**2
        heights = (1 + sigma**2 / total / 4 * self.frequencies**2) ** -2
        return Level(total**-0.5, self.variance / total, sigma * (self.variance / total) ** 0.5, heights, bias)

    def denoise(self, x: jax.Array, level: Level) -> jax.Array:
        h, weights, dim = x * level.gain, self.tensors["layers.0.weight"], len(self.variance)
        if len(self.frequencies):
            angles, heights = (h[:, None] * self.frequencies).reshape(len(x), -1), level.heights.ravel()
            h = jnp.concatenate([h, heights * jnp.sin(angles), heights * jnp.cos(angles)], 1)
            weights = np.concatenate([weights[:dim], weights[dim::2], weights[dim + 1 :: 2]])
        h = h @ weights + level.bias
        for layer in range(1, self.depth + 1):
            h = jax.nn.silu(h) @ self.tensors[f"layers.{layer}.weight"] + self.tensors[f"layers.{layer}.bias"]
        return level.skip * x + level.out * h

    def finish(self, x: np.ndarray) -> np.ndarray:
        return x @ self.rotation.T * self.codec["scale"] + self.codec["shift"]
