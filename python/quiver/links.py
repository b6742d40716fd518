"""Gauge fields: files, quenched updates, smearing, flow and gauge fixing."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import numpy.typing as npt

from . import _arguments, _arrays, _core
from ._arrays import Array
from .lattice import Communicator, Lattice, address_of

Path = str | os.PathLike[str]
FlowKind = Literal["wilson", "symanzik", "zeuthen"]


def _lattice(lattice: Lattice | Sequence[int]) -> Lattice:
    return lattice if isinstance(lattice, Lattice) else Lattice(lattice)


class Links:
    """SU(3) links on the device, without phases or boundary signs. They never change: methods return new ones."""

    def __init__(self, array: Array, lattice: Lattice | None = None) -> None:
        """From the axes (t, z, y, x, direction, row, column). On several ranks, give the lattice and its part."""
        array = _arrays.complex_array(array)
        shape = tuple(array.shape)
        if shape[4:] != (4, 3, 3) or (lattice is not None and shape[:4] != lattice.shape):
            sites = ", ".join(map(str, lattice.shape)) if lattice else "t, z, y, x"
            raise ValueError(f"the links have the shape {shape}; it must be ({sites}, 4, 3, 3)")
        self.lattice = lattice or Lattice(shape[3::-1])
        self._core = _core.Links.from_array(self.lattice._core, array)

    @classmethod
    def _of(cls, lattice: Lattice, core: _core.Links) -> "Links":
        links = cls.__new__(cls)
        links.lattice, links._core = lattice, core
        return links

    @classmethod
    def unit(cls, lattice: Lattice | Sequence[int]) -> "Links":
        """The free field, on a lattice or on those extents."""
        lattice = _lattice(lattice)
        return cls._of(lattice, _core.Links.unit(lattice._core))

    @classmethod
    def read(
        cls, path: Path, comm: Communicator | None = None, grid: Sequence[int] | None = None, device: int | None = None
    ) -> "Links":
        """From an ILDG, SciDAC, NERSC, MILC or openQCD file, which is verified. The rest is as for `Lattice`."""
        lattice = Lattice(_core.file_extents(address_of(comm), os.fspath(path)), comm, grid, device)
        return cls._of(lattice, _core.Links.read(lattice._core, os.fspath(path)))

    def write(self, path: Path) -> None:
        """As NERSC or MILC if the name ends in .nersc or .milc, and else as ILDG. A failure leaves an old file."""
        self._core.write(os.fspath(path))

    def array(self, like: Array = None) -> Array:
        """This rank's links, in NumPy or in the library and on the device of `like`."""
        out = _arrays.zeros((*self.lattice.shape, 4, 3, 3), like)
        self._core.to_array(out)
        return out

    def plaquette(self) -> float:
        """The mean, which is 1 on unit links."""
        return self._core.plaquette()

    def energy(self) -> float:
        """The flow's energy density E, from the clover leaf."""
        return self._core.energy_and_charge()[0]

    def charge(self) -> float:
        """The topological charge, from the clover leaf. It is near a whole number only on smooth links."""
        return self._core.energy_and_charge()[1]

    def _smeared(self, kind: int, steps: int, spatial: bool, *weights: float) -> "Links":
        core = self._core.smeared(kind, _arguments.whole("steps", steps), bool(spatial), (*weights, 0, 0)[:3])
        return self._of(self.lattice, core)

    def ape(self, alpha: float, steps: int = 1, spatial: bool = False) -> "Links":
        """APE smearing. `spatial` leaves out the links and staples in time, here and in the next two."""
        return self._smeared(0, steps, spatial, _arguments.real("alpha", alpha, 0, 1))

    def stout(self, rho: float, steps: int = 1, spatial: bool = False, epsilon: float | None = None) -> "Links":
        """Stout smearing, over-improved if there is an `epsilon`."""
        rho = _arguments.real("rho", rho, 0, 1)
        if epsilon is None:
            return self._smeared(1, steps, spatial, rho)
        return self._smeared(2, steps, spatial, rho, _arguments.real("epsilon", epsilon, -10, 10))

    def hyp(self, alphas: Sequence[float] = (0.75, 0.6, 0.3), steps: int = 1, spatial: bool = False) -> "Links":
        """HYP smearing, with the outermost weight first."""
        if len(alphas) != 3:
            raise ValueError(f"alphas is {alphas!r}; it must be three numbers")
        return self._smeared(3, steps, spatial, *(_arguments.real("an alpha", alpha, 0, 1) for alpha in alphas))

    def flowed(self, time: float, kind: FlowKind = "wilson", tolerance: float = 1e-3) -> "Links":
        """After the gradient flow. Its steps adapt to keep the error of each, in any link, below the tolerance."""
        number = _arguments.choice("kind", kind, ("wilson", "symanzik", "zeuthen"))
        core = self._core.flowed(number, _arguments.real("time", time), _arguments.tolerance(tolerance))
        return self._of(self.lattice, core)

    def flow_history(
        self, until: float, every: float = 0.1, kind: FlowKind = "wilson"
    ) -> dict[str, npt.NDArray[np.float64]]:
        """The "time", "energy" and "charge" along the flow, which `quiver.plot.flow` draws."""
        every = _arguments.real("every", every, _arguments.real("until", until, 1e-6) / 1e5)
        links, rows = self, [(0.0, *self._core.energy_and_charge())]
        while rows[-1][0] < until - 1e-9 * every:
            links = links.flowed(every, kind)
            rows.append((len(rows) * every, *links._core.energy_and_charge()))
        return dict(zip(("time", "energy", "charge"), np.array(rows).T, strict=True))

    def gauge_fixed(self, gauge: Literal["landau", "coulomb"], tolerance: float = 1e-14) -> "Links":
        """In that gauge, with theta below the tolerance."""
        directions = 4 - _arguments.choice("gauge", gauge, ("landau", "coulomb"))
        return self._of(self.lattice, self._core.gauge_fixed(directions, _arguments.tolerance(tolerance)))

    def smear_quarks(self, psi: Array, width: float, momentum: Sequence[float] = (0, 0, 0)) -> Array:
        """Gaussian smearing in space, which makes a point about exp(-r^2 / width^2). The momentum is in 2 pi / L."""
        sites = self.lattice.shape
        vectors, shape = _arrays.batch("psi", psi, [(*sites, 4, 3), (*sites, 3)])
        if len(momentum) != 3:
            raise ValueError(f"momentum is {momentum!r}; it must be three numbers")
        out = _arrays.zeros(tuple(vectors.shape), vectors)
        boost = [_arguments.real("a momentum", k, -1e6) for k in momentum]
        self._core.smear_quarks(
            out, vectors, 12 if len(shape) == 6 else 3, _arguments.real("width", width, 0, 100), boost
        )
        return out.reshape(np.shape(psi))


def quenched_chain(
    start: Links | Lattice | Sequence[int], beta: float, count: int, sweeps: int = 100, every: int = 10, seed: int = 1
) -> Iterator[Links]:
    """`count` configurations of the Wilson action: the first after `sweeps` sweeps, and the others `every` apart.

    The chain starts from unit links, or from the given ones; to go on from a chain, give it another seed. A sweep is
    one heatbath and four over-relaxations, as in `quiver generate`, which makes the same links from unit ones.
    """
    beta, seed = _arguments.real("beta", beta), _arguments.whole("seed", seed, 0, 2**64 - 1)
    sweeps, every = _arguments.whole("sweeps", sweeps), _arguments.whole("every", every, 1)
    count = _arguments.whole("count", count, 0, (2**31 - 1 - sweeps) // every)

    def chain(links: Links) -> Iterator[Links]:
        done = 0
        for end in range(sweeps, sweeps + count * every, every):
            links, done = Links._of(links.lattice, links._core.swept(beta, seed, done, end - done, 4)), end
            yield links

    return chain(start if isinstance(start, Links) else Links.unit(start))
