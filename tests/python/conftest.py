import os
import subprocess

import numpy as np
import pytest
import quiver

EXTENTS = (4, 2, 6, 8)


@pytest.fixture(scope="session")
def links():
    return next(quiver.quenched_chain(EXTENTS, 5.8, 1, sweeps=6))


@pytest.fixture
def noise():
    generator = np.random.default_rng(1)
    return lambda *shape: generator.normal(size=shape) + 1j * generator.normal(size=shape)


@pytest.fixture
def program(tmp_path):
    if "QUIVER_PROGRAM" not in os.environ:
        pytest.skip("QUIVER_PROGRAM does not name the quiver program")

    def run(words):
        command = [os.environ["QUIVER_PROGRAM"], *words.split()]
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run
