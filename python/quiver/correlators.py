"""Two-point functions: sums over space with exp(-i p (x - origin)), by the time since the source.

A propagator has the solutions for 12 or 3 sources along its first axis, as `Solver.propagator` gives it. With
`momenta`, each three whole numbers in units of 2 pi / L, a correlator has a row for each. All ranks get the result.
"""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from . import _arguments, _arrays, _core
from ._arrays import Array
from .operators import Operator

Correlator = npt.NDArray[np.complex128]
Momenta = Sequence[Sequence[int]]


def _propagator(name: str, matrix: Operator, array: Array) -> Array:
    shape = (12 if len(matrix.quark_shape) == 6 else 3, *matrix.quark_shape)
    if tuple(np.shape(array)) != shape:
        raise ValueError(f"{name} has the shape {tuple(np.shape(array))}; a propagator of this operator has {shape}")
    return _arrays.complex_array(array)


def _channels(
    matrix: Operator, quark: Array, antiquark: Array, origin: Sequence[int], momenta: Momenta | None, boundary: int
) -> Correlator:
    asked = [(0, 0, 0)] if momenta is None else momenta
    if np.shape(asked)[1:] != (3,):
        raise ValueError(f"momenta is {momenta!r}; it must be a list of (px, py, pz)")
    waves = [[_arguments.whole("a momentum", p, -16384, 16384) for p in wave] for wave in asked]
    quark = _propagator("quark", matrix, quark)
    antiquark = None if antiquark is None else _propagator("antiquark", matrix, antiquark)
    lattice = matrix.lattice
    sums = _core.correlators(lattice._core, quark, antiquark, waves, lattice._position("origin", origin), boundary)
    table = np.array(sums, np.complex128).reshape(len(waves), -1, lattice.extents[3])
    return table[0] if momenta is None else table.swapaxes(0, 1)


def mesons(
    matrix: Operator,
    quark: Array,
    antiquark: Array = None,
    origin: Sequence[int] = (0, 0, 0, 0),
    momenta: Momenta | None = None,
) -> dict[str, Correlator]:
    """The 16 mesons, by the names that `quiver spectrum` uses: "g5" is the pion, and "gx", "gy" and "gz" the rho."""
    return dict(zip(_core.gamma_names, _channels(matrix, quark, antiquark, origin, momenta, 0), strict=True))


def nucleon(
    matrix: Operator, quark: Array, origin: Sequence[int] = (0, 0, 0, 0), momenta: Momenta | None = None
) -> Correlator:
    """The nucleon of positive parity, with equal masses and without the boundary's sign."""
    if len(matrix.quark_shape) != 6:
        raise ValueError("the nucleon needs quarks with four spins")
    return np.asarray(_channels(matrix, quark, None, origin, momenta, matrix._parameters["time_boundary"])[0])
