"""Points with known values, observations, vectors as conditions, and latents."""

import ebb
import numpy as np
import pandas as pd
import pytest

SIGMA = {"schedule": "sigma", "prediction_type": "sample", "sigma_min": 0.01, "sigma_max": 80}
COVARIANCE = 0.8 ** np.abs(np.subtract.outer(range(4), range(4)))


def normal(x, t):
    """The denoiser of N(0, COVARIANCE), for rows of any shape."""
    gain = np.linalg.solve(COVARIANCE + float(t[0]) ** 2 * np.eye(4), COVARIANCE)
    return (x.reshape(-1, 4) @ gain).reshape(x.shape)


def test_an_observation_gives_the_normal_posterior():
    model = ebb.from_function(normal, shape=(4,), scheduler=SIGMA)
    a, y, s = np.array([[1.0, -1, 0, 0], [0, 1, 1, 2]]), np.array([1.0, 3]), np.array([0, 0.7])
    rows = model.sample(1000, seed=1, observe=(a, y, s), particles=8)
    gain = COVARIANCE @ a.T @ np.linalg.inv(a @ COVARIANCE @ a.T + np.diag(s**2))
    np.testing.assert_allclose(rows @ a[0], 1, atol=1e-5)
    np.testing.assert_allclose(rows.mean(0), gain @ y, atol=0.07)
    np.testing.assert_allclose(np.cov(rows.T), COVARIANCE - gain @ a @ COVARIANCE, atol=0.06)


def test_an_observation_has_several_spellings(tmp_path):
    ring = ebb.open("ring8")
    np.save(tmp_path / "a.npy", [1.0, 0])
    (tmp_path / "seen.yaml").write_text("{matrix: a.npy, values: 1.4, noise: 0.1}")
    want = ring.sample(5, seed=1, observe=([1, 0], 1.4, 0.1))
    for seen in {"values": [1.4, np.nan], "noise": 0.1}, tmp_path / "seen.yaml":
        np.testing.assert_allclose(np.vstack([*ring.stream(5, batch_rows=2, seed=1, observe=seen)]), want, atol=1e-6)
    with pytest.raises(ebb.OptionError, match="matrix, values, noise"):
        ring.sample(observe=([1, 0], 1.4))
    assert (ring.sample(5, given={1: 1.5, 2: (None, 0)}) <= [1.5, 0]).all()


def test_images_keep_their_known_pixels():
    model = ebb.from_function(normal, shape=(1, 2, 2), scheduler=SIGMA)
    images = np.random.default_rng(1).normal(size=(3, 1, 2, 2))
    images[1, 0, 0, 0] = np.nan
    mask = np.array([[False, False], [True, False]])
    filled = ebb.impute(images, model=model, mask=mask, draws=2, seed=1, particles=4).reshape(2, *images.shape)
    holes = np.isnan(images) | mask
    assert filled.dtype == images.dtype and np.isfinite(filled).all()
    assert (filled[:, ~holes] == images[~holes]).all() and (filled[0, holes] != filled[1, holes]).all()
    with pytest.raises(ebb.OptionError, match="mask= has the shape"):
        ebb.impute(images, model=model, mask=np.ones(3))


def test_points_are_learnt_from_their_whole_rows():
    x = np.random.default_rng(1).normal(size=600)
    points = np.column_stack([x, 2 * x + 0.1 * np.random.default_rng(2).normal(size=600)])
    holed = points.copy()
    holed[:40, 1] = np.nan
    assert np.abs(ebb.impute(holed, points=True, updates=50, particles=8, seed=1) - points).max() < 0.7

    frame = pd.DataFrame(points, columns=["x", "y"])
    model = ebb.train(frame, points=True, updates=50)
    holed = pd.DataFrame({"name": ["a", "b"], "y": [None, 1.0], "x": [1.0, None]})
    filled = ebb.impute(holed, model=model, best=True, seed=1)
    assert list(filled.name) == ["a", "b"]
    np.testing.assert_allclose(filled[["x", "y"]], [[1, 2], [0.5, 1]], atol=0.1)


def test_vectors_steer_latents_that_are_then_decoded():
    model = ebb.from_function(
        lambda x, t, label, prompt: prompt.sum(1) + label[:, None],
        shape=(2,),
        scheduler=SIGMA,
        classes=2,
        condition=(3, 2),
        null_condition=np.zeros((3, 2)),
        decode=lambda z: np.stack([z, -z], 1),
    )
    prompts = np.arange(12).reshape(2, 3, 2)
    latents = 1 + 2 * prompts.sum(1)
    rows = model.sample(4, given={"class": 1}, condition=prompts, guidance=2)
    np.testing.assert_allclose(rows, np.stack([latents, -latents], 1)[[0, 1, 0, 1]], atol=1e-3)
    np.testing.assert_allclose(model.sample(1, given={"class": 0}, condition=prompts[1], latents=True), [[24, 27]], atol=1e-3)
    filled = ebb.impute(np.array([[6, np.nan], [np.nan, 27]]), model=model, given={"class": 0}, condition=prompts, particles=2)
    np.testing.assert_allclose(filled, [[6, 9], [24, 27]], atol=1e-3)
    with pytest.raises(ebb.Error, match="condition has the shape"):
        model.sample(given={"class": 1}, condition=np.zeros((2, 3)))
