import os
import pathlib

import numpy as np
import plain
import pytest
import quiver
import scipy.linalg


def test_arrays_and_files_hold_the_same_links(links, tmp_path):
    u = links.array()
    assert u.shape == (8, 6, 2, 4, 4, 3, 3)
    assert links.plaquette() == pytest.approx(plain.plaquette(u), abs=1e-14)
    assert np.allclose(quiver.Links(np.asfortranarray(u)).array(), u, rtol=0, atol=1e-14)
    assert np.allclose(np.linalg.det(quiver.Links(u.astype(np.complex64)).array()), 1, rtol=0, atol=1e-14)
    for name, error in (("a b.ildg", 1e-14), ("é.nersc", 1e-14), ("c.milc", 1e-6)):
        links.write(tmp_path / name)
        assert np.allclose(quiver.Links.read(tmp_path / name).array(), u, rtol=0, atol=error)


def test_a_sample_file_has_its_plaquette():
    if "QUIVER_TEST_DATA" not in os.environ:
        pytest.skip("QUIVER_TEST_DATA is not set")
    path = pathlib.Path(os.environ["QUIVER_TEST_DATA"], "nersc.l8t4b3360")
    stated = next(line for line in path.read_bytes()[:2000].splitlines() if line.startswith(b"PLAQUETTE"))
    assert quiver.Links.read(path).plaquette() == pytest.approx(float(stated.split(b"=")[1]), abs=1e-6)


def test_a_chain_is_that_of_the_program(program, tmp_path):
    program("generate --dim 4 4 4 4 --beta 5.9 --sweeps 5 --seed 7 --out last.ildg")
    first, last = quiver.quenched_chain((4, 4, 4, 4), 5.9, 2, sweeps=2, every=3, seed=7)
    assert np.allclose(quiver.Links.read(tmp_path / "last.ildg").array(), last.array(), rtol=0, atol=1e-13)
    assert first.plaquette() != last.plaquette()


def test_stout_smearing_follows_its_formula_and_is_a_step_of_the_flow(links):
    u = links.array()
    omega = plain.staples(u, 1) @ plain.dagger(u[..., 1, :, :])
    omega = (omega - plain.dagger(omega)) / 2
    omega -= np.einsum("...aa", omega)[..., None, None] * np.eye(3) / 3
    assert np.allclose(links.stout(0.1).array()[..., 1, :, :], scipy.linalg.expm(0.1 * omega) @ u[..., 1, :, :])
    assert np.allclose(links.flowed(0.02, tolerance=1e-7).array(), links.stout(0.001, 20).array(), atol=3e-4)


def test_smoothing_raises_the_plaquette_and_gauge_fixing_keeps_it(links):
    for smooth in (links.ape(0.5), links.hyp(), links.stout(0.06, epsilon=-0.25), links.flowed(0.2, "zeuthen")):
        assert smooth.plaquette() > links.plaquette() + 0.1
        assert smooth.energy() < links.energy()
    assert np.array_equal(links.ape(0.5, 2, spatial=True).array()[..., 3, :, :], links.array()[..., 3, :, :])
    fixed = links.gauge_fixed("coulomb")
    assert (fixed.plaquette(), fixed.charge()) == pytest.approx((links.plaquette(), links.charge()))
    u = fixed.array()
    divergence = sum(u[..., mu, :, :] - plain.ahead(u[..., mu, :, :], mu, -1) for mu in range(3))
    assert np.abs(divergence - plain.dagger(divergence))[..., 0, 1].max() < 1e-5


def test_quark_smearing_damps_a_free_wave_by_its_momentum():
    wave = np.ones((2, 2, 2, 8, 3)) * np.exp(2j * np.pi * np.arange(8) / 8)[:, None]
    free = quiver.Links.unit((8, 2, 2, 2))
    assert np.allclose(free.smear_quarks(wave, 2), (1 - 4 * np.sin(np.pi / 8) ** 2 / 12) ** 12 * wave)
    assert np.allclose(free.smear_quarks(wave, 2, (1, 0, 0)), wave)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda u: quiver.Links(u.array()[..., :2]), ValueError, r"\(8, 6, 2, 4, 4, 3, 2\)"),
        (lambda u: quiver.Links(-u.array()), quiver.Error, "not in SU"),
        (lambda u: quiver.Links(np.nan * u.array()), quiver.Error, "not in SU"),
        (lambda u: quiver.Links.read("missing.ildg"), quiver.Error, "missing.ildg"),
        (lambda u: quiver.Links.unit((4, 4, 4, 5)), quiver.Error, "even"),
        (lambda u: quiver.Links.unit((4, 4, 4)), ValueError, "four numbers"),
        (lambda u: u.stout(float("nan")), ValueError, "rho is nan"),
        (lambda u: u.ape(0.5, 1.5), TypeError, "steps is 1.5"),
        (lambda u: u.flowed(1, "iwasaki"), ValueError, "wilson, symanzik, zeuthen"),
        (lambda u: u.write("no/such/folder.ildg"), quiver.Error, "no/such"),
        (lambda u: quiver.quenched_chain(u, -1, 2), ValueError, "beta is -1"),
    ],
)
def test_bad_input_is_an_exception_that_names_it(links, call, error, words):
    with pytest.raises(error, match=words):
        call(links)
