"""Log densities as users write them, and what Ebb's calls get from them. No `ebb` process runs here."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from ebb_density import Refusal, of_function

X = np.random.default_rng(1).normal(size=(700, 3))
WANT = np.column_stack([-(X**4).sum(1) / 4, -(X**3)])


def made(f=lambda x: -(x**4).sum(1) / 4, dim=None, names=None, bounds=None, prior=None):
    return of_function(f, dim, names, bounds, prior, seed=0)


def check(f, gradient, rtol=1e-12):
    density = made(f, 3)
    assert density.describe(decoded=False) == {"dim": 3, "gradient": gradient}
    np.testing.assert_allclose(density.answer({}, X.copy()), WANT[:, :1], rtol=rtol)
    if gradient:
        np.testing.assert_allclose(density.answer({"gradient": True}, X.copy()), WANT, rtol=rtol)


def law(mean):
    return SimpleNamespace(rvs=lambda size, random_state: random_state.normal(mean, 1, (size, *np.shape(mean))))


def test_numpy():
    check(lambda x: -(x**4).sum(1) / 4, False)
    check(lambda x: -(x**4).sum(1, keepdims=True) / 4, False)
    check(lambda x: [-sum(row**4) / 4 for row in x], False)
    check(lambda x: -np.power(x, 4, out=x).sum(1) / 4, False)
    check(lambda x: (-(x**4).sum(1) / 4, -(x**3)), True)


def test_jax():
    jax = pytest.importorskip("jax")
    jnp, before, traced = jax.numpy, jax.config.jax_enable_x64, []

    def f(x):
        traced.append(x.shape)
        return -jnp.sum(x**4, 1) / 4

    density = made(f, 3)
    traced.clear()
    for n in 1, 77, 513:
        np.testing.assert_array_equal(density.answer({}, X[:n]), density.answer({}, X)[:n])
        density.answer({"gradient": True}, X[:n])
    assert not traced

    def loop(x):
        return jax.lax.while_loop(lambda s: s[0] < 2, lambda s: (s[0] + 1, s[1] ** 2), (0, x))[1]

    check(f, True)
    check(jax.vmap(lambda point: -(point**4).sum() / 4), True)
    check(lambda x: f(x.at[0].add(0)), True)
    check(lambda x: (f(x), -(x**3)), True)
    check(lambda x: -loop(x).sum(1) / 4, False)
    check(lambda x: f(np.asarray(x)), False)
    check(lambda x: f(jax.lax.mul(x, np.float32(1))), True, rtol=1e-5)
    assert jax.config.jax_enable_x64 == before
    with pytest.raises(Refusal, match="one point"):
        made(lambda x: jnp.dot(x, x), 3)


def test_torch():
    torch = pytest.importorskip("torch")

    def f(x):
        return -torch.sum(x**4, 1) / 4

    def with_gradients(x):
        values = f(x.requires_grad_())
        return values, torch.autograd.grad(values.sum(), x)[0]

    layer = torch.nn.Linear(3, 3, bias=False)
    torch.nn.init.eye_(layer.weight)
    check(f, True)
    with torch.inference_mode():
        check(f, True)
    check(with_gradients, True)
    check(lambda x: f(layer(x)), True, rtol=1e-5)
    check(lambda x: f(x.detach()), False)
    check(lambda x: f(torch.from_numpy(x)), False)
    assert layer.weight.grad is None
    with pytest.raises(Refusal, match="one point"):
        made(lambda x: torch.dot(x, x), 3)
    with pytest.raises(ZeroDivisionError):
        made(lambda x: f(x) + 1 / 0, 3)


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda x: -np.sum(x**2), "one point"),
        (lambda x: -(x[0] ** 2) - x[1] ** 2, "one point"),
        (lambda x: -x @ x, "one point"),
        (lambda x: (-np.sum(x**2), -2 * x), "one point"),
        (lambda x: -(x**2), r"a number for each row, and gave shape \(5, 3\)"),
        (lambda x: (x[:, 0], x[:, 0]), "the gradients must have the shape"),
        (lambda x: None, "gave None"),
        (lambda x: x[:, 0] > 0, "real numbers"),
        (lambda x: x[:, 0] - np.sum(x**2), "lacks axis=1"),
        (lambda x: np.random.default_rng().random(len(x)), "random"),
        ("f", "must be a function"),
    ],
)
def test_a_wrong_function_is_refused(f, message):
    with pytest.raises(Refusal, match=message):
        made(f, 3)


def test_an_exception_comes_through():
    with pytest.raises(KeyError, match="scale"):
        made(lambda x: {}["scale"], 3)


def test_bounds():
    def ends(**keywords):
        keys = made(**keywords).describe(decoded=False)
        return keys.get("lower"), keys.get("upper")

    assert ends(dim=2, bounds=(0, None)) == ([0, 0], None)
    assert ends(bounds=[(0, 1), (-np.inf, 5)]) == ([0, None], [1, 5])
    assert ends(bounds=np.array([[0, 1]])) == ([0], [1])
    assert ends(names=["a", "b"], bounds={"b": (None, -3)}) == (None, [None, -3])


@pytest.mark.parametrize(
    "keywords",
    [
        {"prior": X[:, :2] + [10, 20]},
        {"prior": lambda n: np.resize(X[:, :2], (n, 2)) + [10, 20]},
        {"prior": law([10, 20])},
        {"prior": [law(10), law(20)]},
        {"prior": {"a": law(10), "b": law(20)}},
        {"prior": pd.DataFrame({"b": X[:, 0] + 20, "a": X[:, 1] + 10}), "names": ["a", "b"]},
    ],
)
def test_priors(keywords):
    np.testing.assert_allclose(made(**keywords).space.starts.mean(0), [10, 20], atol=0.2)


def test_starts_fit_the_bounds_and_the_greeting():
    starts = made(dim=200, prior=law(3), bounds=(0, None)).space.starts
    assert starts.shape == (500, 200) and starts.min() > 0 and abs(np.corrcoef(starts.T)[0, 1]) < 0.2


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "dim="),
        ({"dim": 0}, "from 1 up"),
        ({"dim": 3, "names": ["a", "b"]}, "3 in dim=, 2 in names="),
        ({"dim": 2, "prior": X}, "3 in prior="),
        ({"names": "ab"}, "a list"),
        ({"names": ["a", "b", "b"]}, "b more than once"),
        ({"names": ["a"], "bounds": {"b": (0, 1)}}, "b, which is not in names="),
        ({"names": ["a"], "bounds": (1, 1)}, "the bounds of a"),
        ({"dim": 1, "bounds": (np.nan, 1)}, "the bounds of coordinate 0"),
        ({"dim": 2, "bounds": [(0, 1), None]}, "bounds= takes"),
        ({"dim": 3, "bounds": (0, 1, 2)}, "bounds= takes"),
        ({"names": ["a"], "prior": {"b": law(0)}}, "not the names"),
        ({"prior": X, "bounds": (9, 10)}, "no draw"),
        ({"prior": "normal"}, "prior= takes"),
    ],
)
def test_wrong_coordinates_are_refused(keywords, message):
    with pytest.raises(Refusal, match=message):
        made(**keywords)
