"""From nothing to a pion's mass: a small quenched ensemble, clover propagators, and a fit."""

import quiver
import quiver.plot

pions = []
for links in quiver.quenched_chain((6, 6, 6, 20), beta=5.7, count=10, sweeps=40, every=5):
    matrix = quiver.clover(links, kappa=0.135, csw=1.57)
    propagator = quiver.Solver(matrix).propagator()
    pions.append(quiver.mesons(matrix, propagator)["g5"])

print(quiver.fit_mass(pions, 6, 10))
quiver.plot.effective_mass(pions, fit=(6, 10)).savefig("pion.png")
