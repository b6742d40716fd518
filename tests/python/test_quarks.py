import json
import os
import signal
import subprocess
import sys

import numpy as np
import plain
import pytest
import quiver
import quiver.records
import scipy.sparse.linalg

OPERATORS = {
    "wilson": lambda u: quiver.wilson(u, 0.12),
    "clover": lambda u: quiver.clover(u, 0.12, 1.2, periodic=True),
    "twisted": lambda u: quiver.twisted_mass(u, 0.12, 0.1, 1.0),
    "staggered": lambda u: quiver.staggered(u, 0.2),
    "hisq": lambda u: quiver.hisq(u, 0.2),
    "mobius": lambda u: quiver.mobius(u, 0.3, 1.6, 4),
    "laplace": lambda u: quiver.laplace(u),
}


def test_the_wilson_operator_is_the_textbook_one_on_any_batch(links, noise):
    matrix = quiver.wilson(links, 0.13)
    psi = noise(2, 3, *matrix.vector_shape)
    assert np.allclose((matrix @ psi)[1, 2], plain.wilson(links.array(), 0.13, psi[1, 2]))
    assert np.allclose(matrix @ psi[:, ::2].real, (matrix @ psi.real)[:, ::2])


@pytest.mark.parametrize("name", OPERATORS)
def test_each_operator_has_an_adjoint_and_an_inverse(links, noise, name):
    matrix = OPERATORS[name](links)
    x, b = noise(2, *matrix.vector_shape)
    assert np.vdot(x, matrix @ b) == pytest.approx(np.vdot(matrix.H @ x, b))
    solver = quiver.Solver(matrix)
    x = solver.solve(b, 1e-9)
    assert np.linalg.norm(matrix @ x - b) / np.linalg.norm(b) == pytest.approx(solver.report.residuals[0], rel=1e-3)
    assert solver.report.residuals[0] < 1e-9
    assert len(solver.report.history) == solver.report.iterations[0]
    solver.solve(b, 1e-8, guess=x)
    assert solver.report.iterations == [0]


def test_scipy_takes_an_operator(links, noise):
    matrix = quiver.laplace(links)
    values, vectors = matrix.eigenpairs(3)
    assert np.allclose(matrix @ vectors, values.reshape(3, 1, 1, 1, 1, 1) * vectors, atol=1e-8)
    assert np.allclose(np.sort(scipy.sparse.linalg.eigsh(matrix, 3, which="SA")[0]), values)
    dirac = scipy.sparse.linalg.aslinearoperator(quiver.wilson(links, 0.1))
    b = noise(dirac.shape[0], 2)
    assert np.allclose(dirac @ scipy.sparse.linalg.lsqr(dirac, b[:, 1], atol=1e-12, btol=1e-12)[0], b[:, 1])
    assert np.allclose((dirac @ b)[:, 1], dirac @ b[:, 1])


def test_correlators_are_the_contractions_of_the_propagator(links):
    matrix = quiver.wilson(links, 0.12)
    origin = (1, 0, 2, 3)
    quark = quiver.Solver(matrix).propagator(matrix.point_sources(origin))
    found = quiver.mesons(matrix, quark, origin=origin, momenta=[(0, 0, 0), (1, 0, 0)])
    s = quark.reshape(4, 3, *quark.shape[1:])
    phase = np.exp(-2j * np.pi * (np.arange(4) - origin[0]) / 4)
    for name, gamma in (("g5", np.eye(4)), ("gy", plain.GAMMA5 @ plain.GAMMA[1])):
        sites = np.einsum("ij,kctzyxja,lk,lctzyxia->tx", gamma, s, gamma.conj(), s.conj(), optimize=True)
        expected = np.roll([sites.sum(1), sites @ phase], -origin[3], 1)
        assert np.allclose(found[name], np.sign(expected[0, 2].real) * expected)


def test_hadrons_are_those_of_the_program(links, program, tmp_path):
    links.write(tmp_path / "links.ildg")
    program("spectrum links.ildg --action clover --kappa 0.12 --csw 1.2 --out results")
    matrix = quiver.clover(links, 0.12, 1.2)
    quark = quiver.Solver(matrix, "bicgstab").propagator(tolerance=1e-12)
    for name, found in {**quiver.mesons(matrix, quark), "nucleon": quiver.nucleon(matrix, quark)}.items():
        assert np.allclose(quiver.records.correlators(tmp_path / "results", name)[0], found.real, 1e-7, 1e-14), name


def test_the_quark_on_the_walls_does_not_depend_on_the_order_of_zmobius_slices(program, tmp_path):
    links = next(quiver.quenched_chain((2, 2, 2, 4), 6, 1, sweeps=3))
    b5 = np.array([1.2, 1.8 + 0.4j, 1.8 - 0.4j, 2.4])

    def quark(order):
        matrix = quiver.mobius(links, 0.2, 1.6, 4, b5[order], b5[order] - 1)
        return quiver.Solver(matrix).propagator(tolerance=1e-12)

    first = quark([0, 1, 2, 3])
    assert np.allclose(quark([2, 3, 0, 1]), first, atol=1e-9)
    assert not np.allclose(quark([0, 1, 1, 3]), first, atol=1e-6)
    links.write(tmp_path / "links.ildg")
    lists = "--b5 1.2,1.8+0.4i,18e-1-4e-1i,2.4 --c5 0.2,0.8+0.4j,0.8-0.4j,1.4"
    result = json.loads(program(f"pion links.ildg --action mobius --mass 0.2 --m5 1.6 --ls 4 {lists} --json"))
    assert result["b5"] == "1.2+0i,1.8+0.4i,1.8-0.4i,2.4+0i"
    assert np.allclose(result["correlator"], np.einsum("ktzyxsc->t", abs(first) ** 2))


def test_a_set_up_is_saved_loaded_and_kept_for_another_mass(links, noise, tmp_path):
    matrix = quiver.staggered(links, 0.003)
    b = noise(*matrix.vector_shape)
    first = quiver.Solver(matrix, "low-modes")
    first.save(tmp_path / "modes")
    second = quiver.Solver(matrix, load=tmp_path / "modes")
    assert second.choice == first.choice
    second.update(heavier := quiver.staggered(links, 0.01))
    assert np.allclose(heavier @ second.solve(b), b)
    assert second.report.iterations[0] < 30
    assert second.bytes == first.bytes


def test_a_solve_that_fails_raises_and_keeps_what_it_found(links, noise):
    matrix = quiver.wilson(links, 0.12)
    b = noise(*matrix.vector_shape)
    with pytest.raises(quiver.NotConverged, match="iteration limit") as caught:
        quiver.Solver(matrix).solve(b, max_iterations=3)
    assert np.linalg.norm(matrix @ caught.value.solution - b) < 0.5 * np.linalg.norm(b)


@pytest.mark.parametrize("method", ["solve", "eigenpairs", "sweeps"])
def test_ctrl_c_stops_the_work_and_leaves_the_library_usable(links, noise, method):
    matrix = quiver.mobius(links, 1e-9, 1.8, 64)
    b = noise(4, *matrix.vector_shape)
    solver = quiver.Solver(matrix, "cg")
    work = {
        "solve": lambda: solver.solve(b, 1e-13),
        "eigenpairs": lambda: matrix.eigenpairs(8, 1e-13),
        "sweeps": lambda: next(quiver.quenched_chain(links, 6, 1, sweeps=10**9)),
    }[method]
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        work()
    signal.signal(signal.SIGALRM, before)
    assert solver.report is None
    small = quiver.wilson(links, 0.1)
    assert np.allclose(small @ quiver.Solver(small).solve(b[0, 0]), b[0, 0])


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_device_arrays_stay_on_the_device(links, noise, library):
    if quiver.target != "cuda":
        pytest.skip("the package is built for the host")
    module = pytest.importorskip(library)
    to_device = module.asarray if library == "cupy" else lambda a: module.as_tensor(a, device="cuda")
    to_host = (lambda a: a.get()) if library == "cupy" else lambda a: a.cpu().numpy()
    u = links.array(like=to_device(np.zeros(1)))
    matrix = quiver.wilson(quiver.Links(u), 0.12)
    b = noise(2, *matrix.vector_shape)
    x = quiver.Solver(matrix).solve(to_device(b).conj())
    assert type(x) is type(u)
    assert np.allclose(plain.wilson(to_host(u), 0.12, to_host(x)[1]), b[1].conj())
    assert np.allclose(to_host(matrix.matvec(x[0].reshape(-1))), b[0].conj().ravel())
    pions = [
        quiver.mesons(matrix, quiver.Solver(matrix).propagator(matrix.point_sources(like=a)))["g5"] for a in (u, b)
    ]
    assert np.array_equal(*pions)


def test_two_ranks_give_what_one_does(tmp_path):
    pytest.importorskip("mpi4py")
    settings = {"rmaps_base_oversubscribe": "1", "plm": "isolated", "pml": "ob1", "btl": "self,vader", "osc": "sm"}
    settings |= {"btl_vader_single_copy_mechanism": "none", "mpi_yield_when_idle": "1"}
    environment = os.environ | {f"OMPI_MCA_{key}": value for key, value in settings.items()}
    environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMP_NUM_THREADS": "1"}
    script = os.path.join(os.path.dirname(__file__), "on_ranks.py")
    command = ["mpiexec", "-n", "2", sys.executable, "-m", "mpi4py", script]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda u, m: quiver.wilson(u, -1), quiver.Error, "kappa is -1"),
        (lambda u, m: quiver.wilson(u, "0.1"), TypeError, "kappa is '0.1'"),
        (lambda u, m: quiver.wilson(u.array(), 0.1), TypeError, "quiver.Links"),
        (lambda u, m: quiver.mobius(u, 0.1, 1.8, 4, [1.5, 1.5]), quiver.Error, "b5 has 2 values"),
        (lambda u, m: quiver.Solver(m, "gmres"), quiver.Error, "method is 'gmres'.*auto"),
        (lambda u, m: quiver.Solver(m.H), ValueError, "adjoint"),
        (lambda u, m: quiver.Solver(m, "cg", load="file"), quiver.Error, "no set-up"),
        (lambda u, m: quiver.Solver(m).solve(np.ones((4, 2, 6, 8, 4, 3))), ValueError, r"\(8, 6, 2, 4, 4, 3\)"),
        (lambda u, m: quiver.Solver(m).solve(np.full(m.vector_shape, np.inf)), quiver.Error, "infinity"),
        (lambda u, m: quiver.Solver(m).propagator(tolerance=0), quiver.Error, "tolerance is 0"),
        (lambda u, m: m.point_sources((4, 0, 0, 0)), ValueError, "x of position is 4"),
        (lambda u, m: quiver.mesons(m, m.point_sources()[:3]), ValueError, "propagator"),
    ],
)
def test_bad_input_is_an_exception_that_names_it(links, call, error, words):
    with pytest.raises(error, match=words):
        call(links, quiver.wilson(links, 0.1))
