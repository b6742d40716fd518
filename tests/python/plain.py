"""Operators and observables written out in NumPy."""

import numpy as np

PAULI = [np.array([[0, 1j], [1j, 0]]), np.array([[0, -1], [1, 0]]), np.array([[1j, 0], [0, -1j]]), np.eye(2)]
GAMMA = [np.block([[0 * a, a], [a.conj().T, 0 * a]]) for a in PAULI]
GAMMA5 = np.diag([1, 1, -1, -1])


def ahead(field, mu, steps=1):
    return np.roll(field, -steps, 3 - mu)


def dagger(u):
    return u.conj().swapaxes(-1, -2)


def staples(u, mu):
    total = 0
    for nu in set(range(4)) - {mu}:
        a, b = u[..., mu, :, :], u[..., nu, :, :]
        total = total + b @ ahead(a, nu) @ dagger(ahead(b, mu)) + ahead(dagger(b) @ a @ ahead(b, mu), nu, -1)
    return total


def plaquette(u):
    return sum(np.einsum("...ab,...ab", staples(u, mu), u[..., mu, :, :].conj()).real.mean() for mu in range(4)) / 72


def wilson(u, kappa, psi):
    out = psi.copy()
    for mu, gamma in enumerate(GAMMA):
        link = u[..., mu, :, :].copy()
        if mu == 3:
            link[-1] *= -1
        out -= kappa * np.einsum("ij,...ab,...jb->...ia", np.eye(4) - gamma, link, ahead(psi, mu))
        out -= kappa * ahead(np.einsum("ij,...ab,...jb->...ia", np.eye(4) + gamma, dagger(link), psi), mu, -1)
    return out
