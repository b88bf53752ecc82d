"""Log densities in NumPy, JAX, PyTorch, NumPyro and PyMC, brought to the one form that Ebb calls.

`ebb.density` and `ebb_model.serve_density` are built on this package. It needs only numpy, and the density's own library.
"""

from ebb_density._density import Density, Refusal, flat_names, split
from ebb_density._function import of_function
from ebb_density._numpyro import of_numpyro
from ebb_density._pymc import of_pymc
from ebb_density._space import Bounds, Prior

__all__ = ["Bounds", "Density", "Prior", "Refusal", "flat_names", "of_function", "of_numpyro", "of_pymc", "split"]
