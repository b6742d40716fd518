"""Solutions of M x = b."""

import os
from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import _arrays, _core
from ._arrays import Array
from .links import Path
from .operators import Operator


@dataclass(frozen=True)
class Report:
    """How a solve went."""

    #: For each source.
    iterations: list[int]
    #: |b - M x| / |b| for each source, recomputed in double precision.
    residuals: list[float]
    #: The largest relative residual after each iteration, which `quiver.plot.residuals` draws.
    history: list[float]


class NotConverged(_core.Error):
    """A solve missed its tolerance. `solution` is the best that it found."""

    solution: Array = None
    report: Report | None = None


class Solver:
    """Solves with one operator, and keeps its set-up from solve to solve.

    "auto" starts with a Krylov method, and sets up once the solves show that this will pay; tell it how many `sources`
    are to come. "mg" and "low-modes" set up at once. `load` names a file that `save` has written.
    """

    def __init__(
        self,
        matrix: Operator,
        method: Literal["auto", "cg", "bicgstab", "block-cg", "mg", "low-modes"] = "auto",
        sources: int = 0,
        load: Path = "",
    ) -> None:
        self._take(matrix)
        self._core = _core.Solver(matrix._core, {"solver": method, "sources": sources}, os.fspath(load))
        self.matrix = matrix
        #: That of the latest solve.
        self.report: Report | None = None

    @staticmethod
    def _take(matrix: Operator) -> None:
        if not isinstance(matrix, Operator):
            raise TypeError(f"the matrix is of type {type(matrix).__name__}; make it with quiver.clover or its kin")
        matrix._refuse_adjoint("a solver")

    @property
    def choice(self) -> str:
        """The method that is in use, and why."""
        return self._core.choice

    @property
    def bytes(self) -> int:
        """This rank's device memory in the set-up."""
        return self._core.bytes

    def solve(self, b: Array, tolerance: float = 1e-10, guess: Array = None, max_iterations: int = 50000) -> Array:
        """x with |b - M x| <= tolerance |b|, and each time slice accurate too. A batch is far faster than its members.

        Raises `NotConverged` if a source misses the tolerance.
        """
        sources, shape = _arrays.batch("b", b, [self.matrix.vector_shape])
        if guess is not None and np.shape(guess) != np.shape(b):
            raise ValueError(f"the guess has the shape {tuple(np.shape(guess))}, and b has {tuple(np.shape(b))}")
        guesses = None if guess is None else _arrays.batch("the guess", guess, [shape])[0]
        return self._solve(sources, guesses, tolerance, max_iterations, tuple(np.shape(b)))

    def propagator(self, sources: Array = None, tolerance: float = 1e-10, max_iterations: int = 50000) -> Array:
        """The same for sources of four dimensions: by default `Operator.point_sources()`.

        For Moebius quarks these and the solutions are the quarks on the walls.
        """
        sources = self.matrix.point_sources() if sources is None else sources
        b, _ = _arrays.batch("the batch of sources", sources, [self.matrix.quark_shape])
        return self._solve(b, None, tolerance, max_iterations, tuple(np.shape(sources)))

    def _solve(self, b: Array, guesses: Array, tolerance: float, max_iterations: int, shape: _arrays.Shape) -> Array:
        x = _arrays.zeros(tuple(b.shape), b)
        on_walls = tuple(b.shape[1:]) != self.matrix.vector_shape
        limits = {"tolerance": tolerance, "max_iterations": max_iterations}
        iterations, residuals, history, failure = self._core.solve(x, b, guesses, on_walls, limits)
        self.report = Report(iterations, residuals, history)
        if failure:
            error = NotConverged(failure)
            error.solution, error.report = x.reshape(shape), self.report
            raise error
        return x.reshape(shape)

    def update(self, matrix: Operator) -> None:
        """Goes on with another mass or other links, and keeps as much of the set-up as still serves."""
        self._take(matrix)
        self._core.update(matrix._core)
        self.matrix = matrix

    def save(self, path: Path) -> None:
        """Writes the vectors of the set-up."""
        self._core.save(os.fspath(path))
