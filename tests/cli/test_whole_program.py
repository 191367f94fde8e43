"""The program that the README shows, on every route that this machine has."""

import math
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(os.environ["SUNDOG_TOOL"]).parent
MPIRUN = os.environ.get("SUNDOG_TEST_MPIRUN")
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole_program")
    np.save(path / "start.npy", np.random.default_rng(5).random((4096, 4096), dtype=np.float32))
    return path


def finish(folder, command, **settings):
    environment = os.environ | OPEN_MPI | {"OMP_WAIT_POLICY": "passive"} | settings
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return float(done.stdout), np.load(folder / "end.npy")


@pytest.fixture(scope="module")
def on_one_pe(folder):
    return finish(folder, [PROGRAMS / "heat"], SUNDOG_PES="1")


def test_it_keeps_the_heat_and_prints_the_exact_sum(folder, on_one_pe):
    total, end = on_one_pe
    start = np.load(folder / "start.npy")
    assert total == math.fsum(end.ravel().tolist())
    assert total == pytest.approx(start.sum(dtype=np.float64), rel=1e-6)
    assert 0 < end.std() < start.std() / 50


@pytest.mark.parametrize("route", ["threads", "nodes", "gpu"])
def test_every_route_gives_the_same_bits(folder, on_one_pe, route):
    command = [PROGRAMS / ("heat_gpu" if route == "gpu" else "heat")]
    settings = {"SUNDOG_PES": "3"}
    if route == "nodes":
        if not MPIRUN:
            pytest.skip("built without MPI")
        command = [MPIRUN, "-n", "4", *command]
        settings = {"SUNDOG_PES_PER_NODE": "2"}
    if route == "gpu":
        probe = [PROGRAMS / "sundog", "solve", "heat", "--steps", "1", "--device", "gpu"]
        if subprocess.run(probe, capture_output=True, timeout=60).returncode == 2:
            pytest.skip("no GPU")
    total, end = finish(folder, command, **settings)
    assert total == on_one_pe[0]
    assert end.tobytes() == on_one_pe[1].tobytes()
