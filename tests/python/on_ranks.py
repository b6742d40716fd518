"""Run under mpiexec: a split lattice gives what each rank finds alone, and errors reach all ranks."""

import signal

import numpy as np
import pytest
import quiver
from mpi4py import MPI


def pion(links):
    matrix = quiver.hisq(links, 0.1)
    return quiver.mesons(
        matrix, quiver.Solver(matrix).propagator(matrix.point_sources((0, 1, 0, 5))), origin=(0, 1, 0, 5)
    )


comm = MPI.COMM_WORLD.Dup()
alone, split = (next(quiver.quenched_chain(quiver.Lattice((4, 4, 4, 8), c), 6, 1, sweeps=3)) for c in (None, comm))
first = split.lattice.origin[3]
assert np.array_equal(split.array(), alone.array()[first : first + 4])
assert np.allclose(pion(split)["g5"], pion(alone)["g5"])
split.write("links.ildg")
assert quiver.Links.read("links.ildg", comm, grid=(2, 1, 1, 1)).plaquette() == pytest.approx(alone.plaquette())

with pytest.raises(quiver.Error, match="kappa"):
    quiver.wilson(split, 0.1 + 0.01 * comm.rank)
with pytest.raises(quiver.Error, match="missing"):
    quiver.Links.read("missing" if comm.rank == 1 else "links.ildg", comm)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.5 * comm.rank)
with pytest.raises(KeyboardInterrupt):
    next(quiver.quenched_chain(split, 6, 1, sweeps=10**9))
assert split.plaquette() == pytest.approx(alone.plaquette())
