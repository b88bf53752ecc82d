"""Likelihoods, forward processes and optimal plans."""

import ebb
import numpy as np
import pandas as pd
import polars as pl
import pytest


def test_a_wrong_cell_is_found(people):
    frame = people[["region", "age", "income"]].set_axis(people.index + 1000)
    frame.loc[1007, ["age", "income"]] = 20, 5200.0
    worst = ebb.likelihood(frame, worst=3, quiet=True)
    assert worst.index[0] == 1007 and worst.row.iloc[0] == 7 and worst.column.iloc[0] in ("age", "income")
    assert worst.surprise.is_monotonic_decreasing and "unlikely" in worst.reason.iloc[0]


def test_every_dtype_is_scored(people, model):
    scores = ebb.likelihood(people, model=model)
    assert np.isfinite(scores.log_likelihood).all() and scores.surprise.median() < 1
    assert isinstance(ebb.likelihood(pl.DataFrame({"x": [2.0], "y": [0.0]}), model=ebb.open("ring8")), pl.DataFrame)


def test_the_flow_needs_only_a_function():
    settings = {"schedule": "sigma", "prediction_type": "sample", "sigma_min": 0.002, "sigma_max": 80}
    normal = ebb.from_function(lambda x, sigma: x / (1 + np.reshape(sigma, (-1, 1)) ** 2), shape=(3,), scheduler=settings)
    x = np.random.default_rng(0).normal(size=(5, 3))
    exact = -(x**2).sum(1) / 2 - 1.5 * np.log(2 * np.pi)
    assert ebb.likelihood(x, model=normal).log_likelihood == pytest.approx(exact, abs=0.01)


def test_inverting_and_reversing_give_the_rows_back():
    ring = ebb.open("ring8")
    x = ring.sample(200, seed=1)
    noisy = ebb.denoise(x, model=ring, task="invert", sigma=5, steps=200)
    assert noisy.std() > 4 and np.median(abs(ebb.denoise(noisy, model=ring, task="reverse", sigma=5, steps=200) - x)) < 1e-3


def test_a_process_runs_forwards_and_has_a_score(tmp_path):
    (tmp_path / "cir.yaml").write_text("{kind: cir, speed: 1, mean: 1, volatility: 1, rates: [2]}")
    cir = ebb.open(tmp_path / "cir.yaml")
    later = ebb.noise(np.full(20_000, 3), model=cir, time=1, seed=1)
    assert later.shape == (20_000,) and later.mean() == pytest.approx(1 + 2 / np.e, abs=0.03)
    rates = pd.DataFrame({"rate": [0.5, 2.0]}, index=["a", "b"])
    score = ebb.denoise(rates, model=cir, task="score", time=0.5)
    assert list(score.index) == ["a", "b"] and score.iloc[:, 0].to_numpy() == pytest.approx(1 / rates.rate.to_numpy() - 2)


def test_the_plan_costs_the_distance():
    a, b = np.random.default_rng(0).normal(size=(2, 60, 3))
    report = ebb.compare(a, b, p=1, plan=True)
    cost = report.plan.mass @ np.linalg.norm(a[report.plan.row_a] - b[report.plan.row_b], axis=1)
    assert cost == pytest.approx(report.figures["w1"]) == sum(side.potential.mean() for side in report.potentials)
    assert "W₁" in report.text
