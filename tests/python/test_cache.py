"""When a function is compiled, and by what."""

import logging
import os
from pathlib import Path

import numpy as np
import pytest

import sundog as sd

PROGRAM = """
    import logging, numpy as np, sundog as sd
    logging.basicConfig(level="INFO", filename="log", format="%(message).9s")
    assert sd.apply(lambda u: u[-1] * 3, np.arange(3.0), boundary=5).tolist() == [15, 0, 3]
"""
SHIFT = 1


def compiles():
    return Path("log").read_text().count("compiling")


def helper(x):
    return x + SHIFT


def test_a_changed_helper_or_global_gives_the_new_result(monkeypatch):
    def function(u):
        return helper(u[0])

    assert sd.apply(function, np.ones(1)) == 2
    monkeypatch.setitem(globals(), "SHIFT", 0.7)
    assert sd.apply(function, np.ones(1)) == 1.7
    monkeypatch.setitem(globals(), "helper", np.negative)
    assert sd.apply(function, np.ones(1)) == -1


def test_a_new_number_compiles_nothing(caplog, monkeypatch, tmp_path):
    monkeypatch.setenv("SUNDOG_CACHE", str(tmp_path))
    caplog.set_level(logging.INFO, "sundog")
    for value in 0.3, 1.0, 0.0, 2, 16:
        assert (
            sd.apply(lambda u, p: u[0] * p - np.sqrt(p) / 2, np.ones(1), value)
            == value - np.sqrt(value) / 2
        )
    assert len(caplog.records) == 1


def test_of_eight_processes_one_compiles_and_a_cut_entry_is_compiled_again(python):
    python(PROGRAM, 8, SUNDOG_CACHE="cache")
    assert compiles() == 1
    (entry,) = Path("cache").glob("*.so")
    os.truncate(entry, entry.stat().st_size // 2)
    for _ in range(2):
        python(PROGRAM, SUNDOG_CACHE="cache")
        assert compiles() == 2


def test_a_cache_that_cant_be_written_only_costs_time(python):
    Path("file").touch()  # root may write in a read-only folder, but not in this one
    python(PROGRAM, SUNDOG_CACHE="file/cache")
    assert compiles() == 1


def test_without_a_compiler_ziglang_serves(python):
    pytest.importorskip("ziglang")
    python(PROGRAM, SUNDOG_CACHE="cache", PATH="/nonexistent", CXX="")
    assert compiles() == 1


def test_without_any_compiler_the_error_says_what_to_install(python):
    hidden = '\n    import sys; sys.modules["ziglang"] = None' + PROGRAM
    result = python(hidden, check=False, SUNDOG_CACHE="cache", PATH="/nonexistent", CXX="")
    assert "pip install ziglang" in result.stderr


def test_what_an_earlier_trace_computed_is_not_spoilt_by_a_later_one():
    def function(q, scale, component):
        scaled = np.where(q[0] > 1, q[0] * scale, 0.3)
        scaled[component] += 1
        return scaled

    cells = np.arange(6, dtype="f4").reshape(2, 3)
    for scale, component in (0.7, 0), (0.7, 2), (0.9, 1), (0.7, 0):
        right = np.where(cells > 1, cells * scale, np.float32(0.3))
        right[:, component] += 1
        assert np.array_equal(sd.apply(function, cells, scale, component), right)


def test_a_number_beyond_float32_becomes_infinite_as_in_numpy():
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert sd.apply(lambda u, p: u[0] * p, np.ones(1, "f4"), 1e300) == np.inf
