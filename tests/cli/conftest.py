"""Runs the built programs as a user would, each test in an empty folder.

SUNDOG_TOOL         the sundog command; the examples lie beside it (default: build/bin/sundog)
SUNDOG_TEST_DEVICE  the --device of every run that names none (default: cpu)
SUNDOG_TEST_MPIRUN  the launcher, if the tool was built with MPI
"""

import json
import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

# Tests run side by side, and OpenMP threads that spin on a shared core are many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


class Tool:
    def __init__(self, launcher: Sequence[str] = ()) -> None:
        self.path = Path(os.environ.get("SUNDOG_TOOL", REPOSITORY / "build/bin/sundog"))
        self.device = os.environ.get("SUNDOG_TEST_DEVICE", "cpu")
        self.launcher = launcher

    def command(self, words: str) -> list[str]:
        device = [] if "--device" in words else ["--device", self.device]
        return [*self.launcher, str(self.path), "solve", *words.split(), *device]

    def run(self, words: str, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command(words), capture_output=True, text=True, timeout=120, check=False, **options
        )

    def solve(self, words: str) -> Any:
        """The JSON summary of a run that must succeed."""
        result = self.run(words + " --json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def output(self, words: str, start: Any = None) -> Any:
        """The array that a run ends with, from `start` if that is given."""
        if start is not None:
            np.save("in.npy", start)
            words += " --input in.npy"
        self.solve(words + " --output out.npy")
        return np.load("out.npy")

    def refusal(self, words: str, status: int = 2, **options: Any) -> str:
        """The one line of a run that must fail."""
        result = self.run(words, **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        assert result.stderr.count("\n") == 1, result.stderr
        return result.stderr


@pytest.fixture(autouse=True)
def empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def tool() -> Tool:
    return Tool()


@pytest.fixture(scope="session")
def gpu(tool: Tool) -> None:
    result = tool.run("heat --size 1 --steps 0 --device gpu")
    if "no GPU" in result.stderr or "without CUDA" in result.stderr:
        pytest.skip(result.stderr.strip())


@pytest.fixture
def mpi_tool(monkeypatch: pytest.MonkeyPatch) -> Tool:
    """The tool as three processes."""
    launcher = os.environ.get("SUNDOG_TEST_MPIRUN")
    if not launcher:
        pytest.skip("built without MPI")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
    monkeypatch.setenv("OMPI_MCA_rmaps_base_oversubscribe", "1")
    monkeypatch.setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
    return Tool([launcher, "-n", "3"])


@pytest.fixture(scope="session")
def read_vti() -> Callable[[str], dict[str, Any]]:
    """Opens a file with VTK's own reader, and gives its arrays with x last."""
    xml = pytest.importorskip("vtkmodules.vtkIOXML")

    def read(path: str) -> dict[str, Any]:
        reader = xml.vtkXMLImageDataReader()
        reader.SetFileName(path)
        reader.Update()
        image = reader.GetOutput()
        points = image.GetPointData()
        arrays = map(points.GetArray, range(points.GetNumberOfArrays()))
        shape = (*reversed(image.GetDimensions()), -1)
        return {array.GetName(): np.array(array).reshape(shape) for array in arrays}

    return read
