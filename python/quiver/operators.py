"""Dirac operators. They are periodic in space, and antiperiodic in time unless `periodic` is set."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _arguments, _arrays, _core
from ._arrays import Array
from .links import Links


class Operator:
    """A matrix M, made by `wilson`, `clover` and their kin. `M @ psi` applies it, and `M.H` is its adjoint.

    A vector has the axes `vector_shape`: (t, z, y, x, spin, colour) in the DeGrand-Rossi basis, with no spin for
    staggered quarks and the Laplacian, and with the fifth dimension first for Moebius quarks. Axes before those are a
    batch. SciPy takes an operator as a LinearOperator on flattened vectors, on one rank.
    """

    dtype = np.dtype(np.complex128)

    def __init__(self, links: Links, action: str, periodic: bool, **parameters: Any) -> None:
        if not isinstance(links, Links):
            raise TypeError(f"links is of type {type(links).__name__}; make it with quiver.Links(array) or Links.read")
        self.lattice = links.lattice
        self._parameters = {"action": action, "time_boundary": 1 if periodic else -1, **parameters}
        self._core = _core.Operator(links._core, self._parameters)
        self._adjoint = False
        slices, numbers = self._core.site
        #: The axes of a vector of four dimensions.
        self.quark_shape = (*self.lattice.shape, 4, 3) if numbers == 12 else (*self.lattice.shape, 3)
        self.vector_shape = (slices, *self.quark_shape) if slices > 1 else self.quark_shape
        self.shape = (math.prod(self.vector_shape),) * 2

    def __repr__(self) -> str:
        return f"Operator({self._parameters}){'.H' * self._adjoint}"

    @property
    def H(self) -> "Operator":
        """The adjoint."""
        other = copy.copy(self)
        other._adjoint = not self._adjoint
        return other

    def __matmul__(self, psi: Array) -> Array:
        if tuple(np.shape(psi)[:1]) == self.shape[:1] and len(np.shape(psi)) <= 2:
            return self.matmat(psi)
        vectors, _ = _arrays.batch("psi", psi, [self.vector_shape])
        out = _arrays.zeros(tuple(vectors.shape), vectors)
        self._core.apply(out, vectors, self._adjoint)
        return out.reshape(np.shape(psi))

    def matmat(self, columns: Array) -> Array:
        """M on a flattened vector, or on the columns of a matrix."""
        if self.lattice.grid != (1, 1, 1, 1):
            raise ValueError(f"the lattice is split as {self.lattice.grid}; flattened vectors are for one rank")
        columns = _arrays.complex_array(columns)
        if columns.ndim not in (1, 2) or columns.shape[0] != self.shape[1]:
            raise ValueError(f"the array has the shape {tuple(columns.shape)}, and the matrix has {self.shape}")
        vectors = columns.reshape(self.shape[1], -1).T.reshape((-1, *self.vector_shape))
        return (self @ vectors).reshape(-1, self.shape[0]).T.reshape(columns.shape)

    def rmatmat(self, columns: Array) -> Array:
        """The same with the adjoint."""
        return self.H.matmat(columns)

    matvec = matmat
    rmatvec = rmatmat

    def point_sources(self, position: Sequence[int] = (0, 0, 0, 0), like: Array = None) -> Array:
        """The 12 or 3 unit sources at (x, y, z, t), in four dimensions. Number 3 s + c has spin s and colour c."""
        count = math.prod(self.quark_shape[4:])
        sources = _arrays.zeros((count, *self.lattice.shape, count), like)
        place = np.subtract(self.lattice._position("position", position), self.lattice.origin)[::-1].tolist()
        if all(0 <= x < n for x, n in zip(place, self.lattice.shape, strict=True)):
            for k in range(count):
                sources[(k, *place, k)] = 1
        return sources.reshape((count, *self.quark_shape))

    def eigenpairs(
        self, count: int, tolerance: float = 1e-9, even_odd: bool = False, like: Array = None
    ) -> tuple[npt.NDArray[np.float64], Array]:
        """The lowest eigenvalues of K^dagger K, and its vectors along the first axis.

        K is M, or its even-odd form, whose vectors are zero on the odd sites. Where K is Hermitian and positive (the
        Laplacian, and staggered quarks with `even_odd`) they are those of K. The tolerance bounds |A v - lambda v|.
        """
        self._refuse_adjoint("eigenpairs")
        pairs = self._core.eigenpairs(_arguments.whole("count", count, 1), _arguments.tolerance(tolerance), even_odd)
        if pairs.failure:
            raise _core.Error(pairs.failure)
        vectors = _arrays.zeros((count, *self.vector_shape), like)
        pairs.to_array(vectors)
        return np.array(pairs.values).real, vectors

    def _refuse_adjoint(self, what: str) -> None:
        if self._adjoint:
            raise ValueError(f"{what} takes an operator, not its adjoint")


def wilson(links: Links, kappa: float, periodic: bool = False) -> Operator:
    """M = 1 - kappa D"""
    return Operator(links, "wilson", periodic, kappa=kappa)


def clover(links: Links, kappa: float, csw: float, periodic: bool = False) -> Operator:
    """M = A - kappa D, where A is the clover term."""
    return Operator(links, "clover", periodic, kappa=kappa, csw=csw)


def twisted_mass(links: Links, kappa: float, mu: float, csw: float = 0, periodic: bool = False) -> Operator:
    """M = A + 2 i kappa mu gamma_5 - kappa D, where A is the clover term, or 1."""
    return Operator(links, "twisted-mass", periodic, kappa=kappa, mu=mu, csw=csw)


def staggered(links: Links, mass: float, periodic: bool = False) -> Operator:
    """M = 2 mass - D, with MILC's phases."""
    return Operator(links, "staggered", periodic, mass=mass)


def hisq(links: Links, mass: float, periodic: bool = False) -> Operator:
    """The same with HISQ links, which it makes."""
    return Operator(links, "hisq", periodic, mass=mass)


def mobius(
    links: Links,
    mass: float,
    m5: float,
    ls: int,
    b5: complex | Sequence[complex] = 1.5,
    c5: complex | Sequence[complex] = 0.5,
    periodic: bool = False,
) -> Operator:
    """Moebius quarks on `ls` slices. m5 is the wall's height; b5 and c5 may be complex, and have a value a slice."""
    b, c = (np.atleast_1d(np.asarray(values, complex)).tolist() for values in (b5, c5))
    return Operator(links, "mobius", periodic, mass=mass, m5=m5, ls=ls, b5=b, c5=c)


def laplace(links: Links, directions: int = 4) -> Operator:
    """Minus the covariant Laplacian in 3 or 4 directions, over twice their number. It is periodic in time."""
    return Operator(links, "laplace", True, directions=directions)
