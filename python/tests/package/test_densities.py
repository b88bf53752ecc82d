"""Densities explored and sampled by the program, in this process and through a script."""

import io
import math
import shlex
import subprocess
import sys

import ebb
import numpy as np
import pandas as pd
import pytest
from ebb._program import PROGRAM

SCRIPT = """
import numpy as np
from ebb_model import serve_density

serve_density(lambda x: -((x[:, 0] - 3) ** 2) / 2 + 2 * np.log(x[:, 1]) - x[:, 1], name="pair", names=["a", "b"], bounds={"b": (0, None)})
"""


def normal_and_gamma(x):
    return -((x[:, 0] - 3) ** 2) / 2 + 2 * np.log(x[:, 1]) - x[:, 1]


def two_modes(x):
    return np.logaddexp(-((x - 5) ** 2).sum(1) / 2, math.log(3) - ((x + 5) ** 2).sum(1) / 2)


def served(folder, script, *flags):
    (folder / "model.py").write_text(script)
    command = [PROGRAM, "-q", "sample", "--exec", shlex.join([sys.executable, str(folder / "model.py")]), *flags]
    return pd.read_csv(io.BytesIO(subprocess.check_output([*command, "--format=csv"])))


@pytest.fixture(scope="module")
def named():
    return ebb.density(normal_and_gamma, names=["a", "b"], bounds={"b": (0, None)})


def test_modes_get_their_weights():
    model = ebb.density(two_modes, dim=2)
    x = model.sample(20_000, seed=1)
    assert isinstance(x, np.ndarray) and x.shape == (20_000, 2)
    assert (x[:, 0] > 0).mean() == pytest.approx(0.25, abs=0.01)
    assert model.log_z == pytest.approx(math.log(8 * math.pi), abs=0.02) and 0 < model.log_z_error < 0.02


def test_names_and_bounds(named):
    rows = named.sample(20_000, seed=1)
    assert list(rows) == ["a", "b"] and rows.b.min() > 0
    np.testing.assert_allclose([rows.mean(), rows.var()], [[3, 3], [1, 3]], rtol=0.05)
    assert named.log_z == pytest.approx(math.log(2 * math.sqrt(2 * math.pi)), abs=0.02)
    assert "2 coordinates, log Z = 1.6" in repr(named)


def test_a_seed_gives_the_same_rows_in_every_way(named, tmp_path):
    rows = named.sample(50, seed=1)
    ebb.close()
    pd.testing.assert_frame_equal(pd.concat(named.stream(50, batch_rows=20, seed=1)), rows)
    np.testing.assert_array_equal(named.sample(50, seed=1, output="numpy"), rows)
    assert named.sample(50, seed=1, output="polars")["b"].to_list() == rows.b.tolist()
    assert named.sample(50, seed=1, output="arrow")["b"].to_pylist() == rows.b.tolist()
    pd.testing.assert_frame_equal(served(tmp_path, SCRIPT, "-n50", "--seed=1"), rows, check_dtype=False)


def test_a_prior_leads_to_a_far_mode():
    def f(x):
        return np.where(abs(x[:, 0] - 1e5) < 50, -((x[:, 0] - 1e5) ** 2) / 2, -np.inf)

    model = ebb.density(f, prior=np.random.default_rng(1).normal(1e5, 100, 500))
    assert model.log_z == pytest.approx(math.log(2 * math.pi) / 2, abs=0.02)


def test_an_error_of_arithmetic_matters_only_where_there_is_mass():
    def within(reach):
        return lambda x: -(x[:, 0] ** 2) / 2 + 0 * np.linalg.cholesky(reach - abs(x[:, :, None]))[:, 0, 0]

    with pytest.warns(RuntimeWarning, match="raised LinAlgError"):
        assert ebb.density(within(700), dim=1).log_z == pytest.approx(math.log(2 * math.pi) / 2, abs=0.02)
    with pytest.warns(RuntimeWarning), pytest.raises(ebb.Error, match="not a number"):
        ebb.density(within(2), dim=1)


def test_errors(named):
    def tires(x):
        return two_modes(x) if len(x) < 10 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        ebb.density(tires, dim=2)
    with pytest.raises(ebb.OptionError, match="one point"):
        ebb.density(lambda x: -x @ x, dim=2)
    with pytest.raises(ebb.Error, match="not a number"):
        ebb.density(normal_and_gamma, dim=2)
    with pytest.raises(ebb.Error, match="gradient"):
        ebb.density(lambda x: (-(x**2).sum(1), -x), dim=2)
    with pytest.raises(ebb.OptionError, match="output="):
        named.sample(output="torch")


def test_arviz(named):
    pytest.importorskip("arviz")
    rows = named.sample(400, seed=1)
    np.testing.assert_array_equal(named.to_arviz(rows[["b", "a"]]).posterior["a"], rows.a.to_numpy().reshape(4, 100))
    with pytest.raises(ebb.OptionError, match="rows of 2 numbers"):
        named.to_arviz(np.zeros((8, 3)))


# Both programs have these conjugate parts, and parts without data, whose evidence is 1 if their Jacobians are right.
COUNTS, LEVELS = [3, 0, 9], [2, 5, 4]
EVIDENCE = math.log(1 / 91) + math.lgamma(13) - 13 * math.log(4) - sum(math.lgamma(k + 1) for k in LEVELS)

NUMPYRO = f"""
import numpy as np, numpyro, numpyro.distributions as dist

def program(counts, levels):
    shares = numpyro.sample("shares", dist.Dirichlet(np.ones(3)))
    rate = numpyro.sample("rate", dist.Gamma(2.0, 1.0))
    numpyro.sample("part", dist.Uniform(0, rate))
    numpyro.deterministic("wait", 1 / rate)
    numpyro.sample("counts", dist.Multinomial(12, shares), obs=counts)
    numpyro.sample("levels", dist.Poisson(rate), obs=levels)

counts, levels = np.array({COUNTS}), np.array({LEVELS})
"""

PYMC = f"""
import numpy as np, pymc as pm

with pm.Model(coords={{"kind": ["x", "y", "z"]}}) as program:
    shares = pm.Dirichlet("shares", np.ones(3), dims="kind")
    rate = pm.Gamma("rate", 2, 1)
    pm.Uniform("part", 0, rate)
    pm.VonMises("angle", 3, 1)
    pm.Deterministic("wait", 1 / rate)
    pm.Multinomial("counts", 12, shares, observed={COUNTS})
    pm.Poisson("levels", rate, observed=pm.Data("seen", {LEVELS}))
"""


def check_posterior(model, rows_of_script):
    rows = model.sample(20_000, seed=1)
    assert model.log_z == pytest.approx(EVIDENCE, abs=0.02)
    means = {"shares[0]": 4 / 15, "shares[1]": 1 / 15, "shares[2]": 10 / 15, "rate": 13 / 4, "part": 13 / 8, "wait": 4 / 12}
    assert rows.mean()[list(means)].to_dict() == pytest.approx(means, rel=0.03)
    assert (rows.part <= rows.rate).all()
    pd.testing.assert_frame_equal(rows_of_script, rows[:50], check_dtype=False, rtol=1e-4)
    posterior = model.to_arviz(rows).posterior
    assert posterior["shares"].shape == (4, 5000, 3)
    assert pytest.importorskip("arviz").ess(posterior)["rate"] > 15_000
    return posterior


def test_numpyro(tmp_path):
    numpyro, _ = pytest.importorskip("numpyro"), pytest.importorskip("arviz")
    exec(NUMPYRO, names := {})  # noqa: S102
    script = NUMPYRO + "import ebb_model; ebb_model.serve_numpyro(program, counts, levels=levels, name='counts')"
    model = ebb.from_numpyro(names["program"], names["counts"], levels=names["levels"])
    check_posterior(model, served(tmp_path, script, "-n50", "--seed=1"))

    def subsampled():
        with numpyro.plate("cases", 10, subsample_size=2):
            numpyro.sample("x", numpyro.distributions.Normal())

    with pytest.raises(ebb.OptionError, match=r"discrete latent variables \(coin\)"):
        ebb.from_numpyro(lambda: numpyro.sample("coin", numpyro.distributions.Bernoulli(0.5)))
    with pytest.raises(ebb.OptionError, match="plate cases"):
        ebb.from_numpyro(subsampled)


def test_pymc(tmp_path):
    pm, _ = pytest.importorskip("pymc"), pytest.importorskip("arviz")
    exec(PYMC, names := {})  # noqa: S102
    model = ebb.from_pymc(names["program"])
    pm.set_data({"seen": [90, 90, 90]}, model=names["program"])
    script = PYMC + "import ebb_model; ebb_model.serve_pymc(program, name='counts')"
    assert list(check_posterior(model, served(tmp_path, script, "-n50", "--seed=1"))["kind"].values) == ["x", "y", "z"]

    with pm.Model() as discrete:
        pm.Bernoulli("coin", 0.5)
    with pytest.raises(ebb.OptionError, match=r"discrete latent variables \(coin\)"):
        ebb.from_pymc(discrete)
