"""Time denoising score matching in JAX; print one JSON line.

    train_speed.py [DIM WIDTH DEPTH BATCH UPDATES]

Each update draws a batch and its noise, then runs the forward pass, the backward pass, Adam and a
moving average of the weights, all in float32 inside one compiled loop. Compilation is not timed.
"""

import json
import sys
from itertools import pairwise

import jax
import jax.numpy as jnp
from speed import clock

ROWS, TIME_FEATURES = 20_000, 16

Layers = list[tuple[jax.Array, jax.Array]]
State = tuple[Layers, Layers, Layers, Layers]


def main(dim: int = 16, width: int = 256, depth: int = 4, batch: int = 512, updates: int = 1000) -> None:
    key = jax.random.key(0)
    data = jax.random.normal(key, (ROWS, dim))
    sizes = [dim + TIME_FEATURES, *[width] * depth, dim]
    layers = [(jax.random.normal(key, (i, o)) * i**-0.5, jnp.zeros(o)) for i, o in pairwise(sizes)]

    def loss(layers: Layers, key: jax.Array) -> jax.Array:
        pick, level, draw = jax.random.split(key, 3)
        log_sigma, noise = jax.random.normal(level, (batch, 1)), jax.random.normal(draw, (batch, dim))
        x = data[jax.random.randint(pick, (batch,), 0, ROWS)] + jnp.exp(log_sigma) * noise
        h = jnp.concatenate([x, jnp.sin(log_sigma * jnp.arange(TIME_FEATURES))], 1)
        for w, b in layers[:-1]:
            h = jax.nn.silu(h @ w + b)
        return jnp.mean((h @ layers[-1][0] + layers[-1][1] - noise) ** 2)

    def update(state: State, key: jax.Array) -> tuple[State, None]:
        layers, mean, square, average = state
        gradient = jax.grad(loss)(layers, key)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * g * g, square, gradient)
        layers = jax.tree.map(lambda p, m, v: p - 1e-3 * m / (jnp.sqrt(v) + 1e-8), layers, mean, square)
        return (layers, mean, square, jax.tree.map(lambda a, p: 0.995 * a + 0.005 * p, average, layers)), None

    zeros = jax.tree.map(jnp.zeros_like, layers)
    train = jax.jit(lambda state: jax.lax.scan(update, state, jax.random.split(key, updates))[0])
    seconds = []
    for _ in range(3):
        start = clock()
        jax.block_until_ready(train((layers, zeros, zeros, layers)))
        seconds.append(clock() - start)
    print(json.dumps({"workload": "train", "peer": "jax", "rows_per_s": round(batch * updates / min(seconds))}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
