"""Pictures of results. Each function takes this package's values, or the paths of what the program wrote.

It returns a Matplotlib figure, which needs no display: call its `savefig`.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from . import analysis, records
from .analysis import Reals
from .links import Path
from .solver import Report

History = Mapping[str, Reals]


def _loaded(data: Any, read: Any) -> Any:
    if isinstance(data, str | os.PathLike):
        return read(data)
    items = [data] if isinstance(data, Mapping | Report) else list(data)
    if not items:
        raise ValueError("there is nothing to plot: the list is empty")
    return read(items) if isinstance(items[0], str | os.PathLike) else items


def _panels(x_label: str, *y_labels: str, whole_x: bool = True) -> tuple[Figure, Any]:
    figure = Figure(figsize=(6, 1.6 + 1.9 * len(y_labels)), layout="constrained")
    panels = figure.subplots(len(y_labels), sharex=True, squeeze=False)[:, 0]
    for panel, label in zip(panels, y_labels, strict=True):
        panel.set_ylabel(label)
    panels[-1].set_xlabel(x_label)
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=whole_x))
    return figure, panels


def effective_mass(correlators: Any, fit: tuple[int, int] | None = None, periodic: bool = True) -> Figure:
    """With jackknife errors, and the fit from its first time to its last. Paths give the pion at rest."""
    rows = _loaded(correlators, records.correlators)
    masses, errors = analysis.effective_mass(rows, periodic)
    figure, (panel,) = _panels("$t / a$", "effective mass $am$")
    panel.errorbar(np.arange(len(masses)), masses, np.nan_to_num(errors), fmt="o", capsize=3)
    if fit is not None:
        mass, error = analysis.fit_mass(rows, *fit, periodic)
        digits = 1 - int(np.floor(np.log10(error))) if 1e-9 < error < 1 else 4
        label = f"$am = {mass:.{digits}f}" + (rf" \pm {error:.{digits}f}$" if error > 0 else "$")
        ends = (fit[0] - 0.3, fit[1] + 0.3)
        panel.plot(ends, (mass, mass), color="C1", label=label)
        panel.fill_between(ends, mass - error, mass + error, color="C1", alpha=0.25, linewidth=0)
        panel.legend(frameon=False)
    return figure


def flow(histories: records.Paths | History | Sequence[History]) -> Figure:
    """t^2 E and the charge against the flow time, with a line for each configuration. t0 is where t^2 E is 0.3."""
    figure, (energy, topology) = _panels("flow time $t / a^2$", "$t^2 E$", "charge $Q$", whole_x=False)
    for history in _loaded(histories, records.flow):
        energy.plot(history["time"], history["time"] ** 2 * history["energy"], linewidth=1)
        topology.plot(history["time"], history["charge"], linewidth=1)
    energy.axhline(0.3, color="grey", linestyle=":")
    return figure


def charge(histories: records.Paths | Sequence[History]) -> Figure:
    """The charge of each configuration in turn, at the latest flow time that all have reached."""
    flows = _loaded(histories, records.flow)
    last = min(len(history["time"]) for history in flows) - 1
    figure, (panel,) = _panels("configuration", f"charge $Q$ at $t / a^2$ = {flows[0]['time'][last]:g}")
    panel.plot([history["charge"][last] for history in flows], marker=".", drawstyle="steps-mid")
    return figure


def hmc(path: Path) -> Figure:
    """The plaquette, Delta H and the solvers' iterations of `quiver hmc`. Thermalisation is shaded."""
    log = records.hmc(path)
    figure, panels = _panels("trajectory", "plaquette", r"$\Delta H$", "iterations")
    panels[0].plot(log["trajectory"], log["plaquette"])
    for accepted, label, marker in ((1, "accepted", "."), (0, "rejected", "x")):
        chosen = log["accepted"] == accepted
        panels[1].plot(log["trajectory"][chosen], log["delta_h"][chosen], marker, label=label)
    panels[1].set_yscale("symlog", linthresh=1)
    panels[1].legend(frameon=False)
    panels[2].plot(log["trajectory"], log["iterations"])
    early = log["trajectory"][log["thermalising"] == 1]
    for panel in panels if early.size else ():
        panel.axvspan(early[0] - 0.5, early[-1] + 0.5, color="grey", alpha=0.15, linewidth=0)
    return figure


def residuals(reports: records.Paths | Report | Sequence[Report]) -> Figure:
    """The largest relative residual of each batch, against the iteration."""
    figure, (panel,) = _panels("iteration", "$|r| / |b|$")
    for report in _loaded(reports, records.residuals):
        history = report.history if isinstance(report, Report) else report
        panel.semilogy(np.arange(1, len(history) + 1), history)
    return figure
