"""Ebb's verbs for DataFrames and arrays. They run in the `ebb` program, which this package holds.

import ebb

model = ebb.train(frame)
rows = model.sample(100_000, seed=1, given={"region": "north", "age": (60, 80)})
ebb.compare(frame, rows)

tables = ebb.train({"customers": customers, "orders": orders}).sample(scale=2)
"""

from ebb._bridge import close
from ebb._density import DensityModel, density, from_numpyro, from_pymc
from ebb._errors import CheckError, Error, MissingFileError, OptionError
from ebb._function import from_function
from ebb._likelihood import likelihood
from ebb._model import Model, open, sample_and_report, train
from ebb._points import denoise, noise
from ebb._reports import Comparison, Inspection
from ebb._verbs import compare, impute, inspect

__all__ = [
    "CheckError",
    "Comparison",
    "DensityModel",
    "Error",
    "Inspection",
    "MissingFileError",
    "Model",
    "OptionError",
    "close",
    "compare",
    "denoise",
    "density",
    "from_function",
    "from_numpyro",
    "from_pymc",
    "impute",
    "inspect",
    "likelihood",
    "noise",
    "open",
    "sample_and_report",
    "train",
]
