"""Masses from correlators, with jackknife errors. Each row of `correlators` is one independent measurement."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

Reals = npt.NDArray[np.float64]


class MassFit(NamedTuple):
    """In lattice units."""

    mass: float
    error: float


def _samples(correlators: npt.ArrayLike, periodic: bool) -> Reals:
    """The effective masses of the mean, and then of the mean without each row."""
    rows = np.atleast_2d(np.real(np.asarray(correlators, complex)))
    if rows.ndim != 2 or rows.shape[1] < 3 or len(rows) == 0:
        raise ValueError(f"the correlators have the shape {rows.shape}; give a row of 3 or more times for each")
    mean = rows.mean(axis=0, keepdims=True)
    means = np.concatenate([mean, (len(rows) * mean - rows) / (len(rows) - 1)]) if len(rows) > 1 else mean
    if periodic:
        means = (means + np.roll(means[:, ::-1], 1, axis=1)) / 2
    later, earlier = np.roll(means, -1, axis=1), np.roll(means, 1, axis=1)
    with np.errstate(all="ignore"):
        masses = np.arccosh((earlier + later) / (2 * means)) if periodic else np.log(means / later)
    masses[:, 0 if periodic else -1] = np.nan
    masses[~np.isfinite(masses)] = np.nan
    return np.asarray(masses[:, : rows.shape[1] // 2 + 1] if periodic else masses)


def _error(samples: Reals) -> Reals:
    if len(samples) == 1:
        return np.full(samples.shape[1:], np.nan)
    return np.asarray(np.sqrt(len(samples) - 2) * samples[1:].std(axis=0))


def effective_mass(correlators: npt.ArrayLike, periodic: bool = True) -> tuple[Reals, Reals]:
    """The masses and their errors, for each time from 0. They are NaN where there is none; one row has no errors.

    A periodic correlator, such as a meson's, is folded, and cosh m = (C(t - 1) + C(t + 1)) / 2 C(t) up to half the
    extent. Otherwise m = log(C(t) / C(t + 1)).
    """
    samples = _samples(correlators, periodic)
    return samples[0], _error(samples)


def fit_mass(correlators: npt.ArrayLike, first: int, last: int, periodic: bool = True) -> MassFit:
    """The constant through the effective masses from `first` to `last`, weighted by their errors.

    The jackknife of the fit keeps the correlations between times.
    """
    samples = _samples(correlators, periodic)
    if not 0 <= first <= last < samples.shape[1]:
        raise ValueError(f"the fit runs from {first} to {last}; it must lie within 0 to {samples.shape[1] - 1}")
    window = samples[:, first : last + 1]
    missing = first + np.flatnonzero(np.isnan(window).any(axis=0))
    if missing.size:
        raise ValueError(f"there is no effective mass at t = {', '.join(map(str, missing))}; fit other times")
    errors = _error(window)
    fits = np.average(window, axis=1, weights=errors**-2 if np.all(errors > 0) else None)
    return MassFit(float(fits[0]), float(_error(fits)))
