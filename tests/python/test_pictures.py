import json
import pathlib
import runpy

import numpy as np
import pytest
import quiver
from quiver import plot, records

EXAMPLE = pathlib.Path(__file__).parents[2] / "examples" / "pion.py"


def test_the_jackknife_error_of_a_fit_is_its_scatter():
    generator = np.random.default_rng(2)
    times = np.arange(16)

    def ensemble():
        masses = generator.normal(0.4, 0.01, (30, 1))
        return np.cosh(masses * (times - 8)) * generator.normal(1, 1e-4, (30, 16))

    fits = np.array([quiver.fit_mass(ensemble(), 2, 7) for _ in range(400)])
    assert fits[:, 0].mean() == pytest.approx(0.4, abs=1e-3)
    assert fits[:, 1].mean() == pytest.approx(fits[:, 0].std(), rel=0.1)


def test_effective_masses_are_nan_where_there_is_none():
    masses, errors = quiver.effective_mass([[8, 4, 2, -1]], periodic=False)
    assert np.allclose(masses, [np.log(2), np.log(2), np.nan, np.nan], equal_nan=True)
    assert np.isnan(errors).all()
    with pytest.raises(ValueError, match="t = 2"):
        quiver.fit_mass([[8, 4, 2, -1]], 0, 2, periodic=False)


def test_the_example_plots_a_pion_and_the_readme_shows_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mass, error = quiver.fit_mass(runpy.run_path(str(EXAMPLE))["pions"], 6, 10)
    assert 0 < error < 0.1 * mass
    assert (tmp_path / "pion.png").read_bytes().startswith(b"\x89PNG")
    assert len(EXAMPLE.read_text().splitlines()) < 20
    assert EXAMPLE.read_text().split("\n\n", 1)[1] in (EXAMPLE.parents[1] / "README.md").read_text()


def test_the_programs_measurements_are_drawn(program, tmp_path):
    program("generate --dim 4 4 4 8 --beta 6 --sweeps 5 --count 3 --out c.ildg")
    files = " ".join(sorted(path.name for path in tmp_path.glob("*.ildg")))
    program(f"flow {files} --until 0.3 --out out")
    program(f"spectrum {files} --action hisq --mass 0.3,0.4 --out out")
    folder = tmp_path / "out"

    history = quiver.Links.read(tmp_path / files.split()[2]).flow_history(0.3)
    for figure in (plot.flow(folder), plot.flow(history)):
        assert np.allclose(figure.axes[1].lines[-1].get_ydata(), history["charge"], atol=1e-3)
    assert plot.charge(folder).axes[0].lines[0].get_ydata()[2] == records.flow(folder)[2]["charge"][-1]

    with pytest.raises(ValueError, match="mass 0.4"):
        plot.effective_mass(folder)
    light = sorted(folder.glob("*mass0.3*"))
    figure = plot.effective_mass(light, fit=(2, 4))
    figure.savefig(tmp_path / "mass.pdf")
    assert figure.axes[0].lines[-1].get_ydata()[0] == quiver.fit_mass(records.correlators(light), 2, 4).mass

    (tmp_path / "pion.json").write_text(text := program(f"pion {files.split()[0]} --action wilson --kappa 0.1 --json"))
    drawn = plot.residuals(tmp_path / "pion.json").axes[0].lines[0].get_ydata()
    assert len(drawn) == max(json.loads(text)["iterations"])
    assert drawn[-1] < 1e-10 * drawn[0]
    assert records.correlators(tmp_path / "pion.json").shape == (1, 8)


def test_an_hmc_log_is_drawn_while_it_is_written(program, tmp_path):
    settings = "lattice: [2, 2, 2, 2]\ngauge_action: wilson\nbeta: 5.6\nquarks: clover\nkappa: 0.1\ncsw: 1\n"
    (tmp_path / "run.yaml").write_text(settings + "thermalisation: 1\ntrajectories: 2\noutput: run\n")
    program("hmc run.yaml")
    with (tmp_path / "run" / "log.jsonl").open("a") as log:
        log.write('{"trajectory": 4, "therm')
    plaquettes = plot.hmc(tmp_path / "run").axes[0].lines[0].get_ydata()
    assert len(plaquettes) == 3
    assert plaquettes[-1] == pytest.approx(quiver.Links.read(tmp_path / "run" / "checkpoint-3.ildg").plaquette())
    with pytest.raises(ValueError, match="log.jsonl' is not JSON"):
        plot.flow(tmp_path / "run" / "log.jsonl")
