"""Lattice QCD with autotuned GPU kernels.

Arrays come from NumPy, CuPy or PyTorch, and a result is of the same kind and on the same device as its input. Their
axes run (t, z, y, x) over this rank's sites; extents and positions are given as (x, y, z, t). On several ranks every
call that computes is collective. `quiver.plot` draws results.
"""

from . import _core
from ._core import Error
from .analysis import MassFit, effective_mass, fit_mass
from .correlators import mesons, nucleon
from .lattice import Lattice
from .links import Links, quenched_chain
from .operators import Operator, clover, hisq, laplace, mobius, staggered, twisted_mass, wilson
from .solver import NotConverged, Report, Solver

__version__ = _core.version
#: "cuda" or "host": where this installation's kernels run.
target = _core.target.lower()

__all__ = [
    "Error",
    "Lattice",
    "Links",
    "MassFit",
    "NotConverged",
    "Operator",
    "Report",
    "Solver",
    "clover",
    "effective_mass",
    "fit_mass",
    "hisq",
    "laplace",
    "mesons",
    "mobius",
    "nucleon",
    "quenched_chain",
    "staggered",
    "target",
    "twisted_mass",
    "wilson",
]
