"""A lattice, and the ranks that share it."""

import functools
import importlib
from collections.abc import Sequence
from typing import Any

from . import _arguments, _core

Communicator = Any  # an mpi4py.MPI.Intracomm

# Making and freeing a context are collective, so each lasts as long as its communicator.
_Contexts = dict[tuple[tuple[int, ...], int], _core.Ranks]
_serial: _Contexts = {}


@functools.cache
def _key() -> int:
    return int(importlib.import_module("mpi4py.MPI").Comm.Create_keyval())


def address_of(comm: Communicator | None) -> int:
    if comm is None:
        return 0
    mpi = importlib.import_module("mpi4py.MPI")
    if not isinstance(comm, mpi.Intracomm) or comm == mpi.COMM_NULL:
        raise TypeError(f"comm is {comm!r}; it must be None or a living mpi4py intracommunicator")
    return int(mpi._addressof(comm))


def _contexts_of(comm: Communicator | None) -> _Contexts:
    if comm is None:
        return _serial
    if comm.Get_attr(_key()) is None:
        comm.Set_attr(_key(), {})
    contexts: _Contexts = comm.Get_attr(_key())
    return contexts


class Lattice:
    """Even extents (x, y, z, t).

    With an mpi4py communicator the lattice is split over its ranks, by `grid` or else with the least surface. Without
    one, this process works alone. The ranks of a host take its GPUs in turn, unless `device` names one.
    """

    def __init__(
        self,
        extents: Sequence[int],
        comm: Communicator | None = None,
        grid: Sequence[int] | None = None,
        device: int | None = None,
    ) -> None:
        address = address_of(comm)
        self.extents = _arguments.four("extents", extents, 2)
        if grid is None:
            grid = (1, 1, 1, 1) if comm is None else _core.usual_grid(self.extents, comm.size)
        self.grid = _arguments.four("grid", grid, 1)
        if comm is None and self.grid != (1, 1, 1, 1):
            raise ValueError(f"grid is {self.grid}, but comm is None; give a communicator with that many ranks")
        key = (self.grid, -1 if device is None else _arguments.whole("device", device))
        contexts = _contexts_of(comm)
        if key not in contexts:
            contexts[key] = _core.Ranks(address, *key)
        self._core = _core.Lattice(contexts[key], self.extents)
        #: The axes (t, z, y, x) of this rank's arrays.
        self.shape = tuple(reversed(self._core.local))
        #: The position (x, y, z, t) of this rank's first site.
        self.origin = tuple(self._core.origin)
        #: The name of the GPU or of the processor.
        self.device = self._core.device

    def __repr__(self) -> str:
        return f"Lattice({self.extents}, grid={self.grid}) on {self.device}"

    def _position(self, name: str, position: Sequence[int]) -> tuple[int, ...]:
        return _arguments.four(name, position, 0, [n - 1 for n in self.extents])
