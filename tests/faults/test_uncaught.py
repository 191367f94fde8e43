"""An sd::Error that nothing catches ends the program with one line, and loses no output."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(
    os.environ.get("SUNDOG_TOOL", Path(__file__).parents[2] / "build/bin/sundog")
).parent
MPIRUN = os.environ.get("SUNDOG_TEST_MPIRUN")


@pytest.fixture(params=["threads", "processes"])
def launcher(request):
    if request.param == "threads":
        return []
    if not MPIRUN:
        pytest.skip("built without MPI")
    return [MPIRUN, "-n", "3"]


@pytest.fixture
def run(tmp_path):
    def run(launcher, program, *arguments):
        settings = {"SUNDOG_PES": "3", "OMPI_MCA_odls_base_sigkill_timeout": "0"}
        return subprocess.run(
            [*launcher, PROGRAMS / program, *arguments],
            cwd=tmp_path,
            env={**os.environ, **settings},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )

    return run


def error_line(result, launcher):
    """The program's only line on standard error. A launcher may add its own."""
    (line,) = (each for each in result.stderr.splitlines() if "sundog" in each or not launcher)
    return line


def test_the_readmes_program_without_its_input(run, launcher):
    if not (PROGRAMS / "heat").exists():
        pytest.skip("built without the examples")
    result = run(launcher, "heat")
    assert result.returncode == 2
    line = error_line(result, launcher)
    assert line.startswith("sundog: ") and "start.npy" in line and "No such file" in line


@pytest.mark.parametrize(("how", "status", "text"), [("input", 2, "input"), ("error", 1, "luck")])
def test_piped_output_is_flushed(run, launcher, how, status, text):
    result = run(launcher, "uncaught", how)
    assert (result.returncode, error_line(result, launcher)) == (
        status,
        f"sundog: PE 2: bad {text}",
    )
    assert all(f"PE {rank} has started" in result.stdout for rank in range(3))


@pytest.mark.skipif(not MPIRUN, reason="built without MPI")
@pytest.mark.parametrize(
    ("how", "per_node", "most_lines"),
    [("lose_a_pe", "", 1), ("lose_a_pe", "2", 2), ("lose_a_pe", "1", 2), ("in_a_thread", "", 3)],
)
def test_no_process_exits_before_the_error_is_printed(run, monkeypatch, how, per_node, most_lines):
    """These can't finalise MPI, so the first to exit has the launcher end the rest."""
    monkeypatch.setenv("SUNDOG_PES_PER_NODE", per_node)
    result = run([MPIRUN, "-n", "4"], "uncaught", how)
    assert result.returncode != 0
    assert 1 <= result.stderr.count("sundog: PE 3: bad luck") <= most_lines, result.stderr


def test_other_exceptions_still_abort(run):
    result = run([], "uncaught", "foreign")
    assert result.returncode == -signal.SIGABRT
    assert "out_of_range" in result.stderr and "sundog: " not in result.stderr


def test_the_programs_own_handler_is_left_alone(run, monkeypatch):
    monkeypatch.setenv("OWN_HANDLER", "1")
    result = run([], "uncaught", "error")
    assert (result.returncode, result.stderr) == (42, "")
