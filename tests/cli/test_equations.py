"""The equations give the right numbers, and the same bits however they are run."""

import math
from pathlib import Path

import numpy as np
import pytest
import reference
from reference import BOUNDARIES, noise, same_bits


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_heat_has_the_same_bytes_for_every_pe_count_and_depth(tool, boundary):
    start = noise((131, 197))
    words = f"heat --steps 100 --boundary {boundary}"
    assert same_bits(tool.output(words, start), reference.heat(start, 100, boundary=boundary))
    first = Path("out.npy").read_bytes()
    for pes in (1, 2, 3, 4, 7):
        for depth in (*range(1, 9), 13, 16, 1000):
            tool.output(f"{words} --input in.npy --pes {pes} --steps-per-pass {depth}")
            assert Path("out.npy").read_bytes() == first, (pes, depth)


@pytest.mark.parametrize("equation", ["heat", "wave"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1001,), (37, 53), (11, 19, 23), (1, 2), (2, 1, 3)])
def test_heat_and_wave_match_numpy(tool, equation, dtype, shape):
    start = noise(shape, dtype)
    for boundary, pes in zip(BOUNDARIES, (1, 4, 3), strict=True):
        words = f"{equation} --steps 25 --alpha 0.15 --boundary {boundary} --pes {pes}"
        expected = getattr(reference, equation)(start, 25, 0.15, boundary)
        assert same_bits(tool.output(words, start), expected), boundary


@pytest.mark.parametrize("equation", ["heat", "wave"])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_second_order_convergence_to_the_exact_solution(tool, equation, rank):
    def error(n):
        axes = np.meshgrid(*[np.arange(n) / n] * rank)
        mode = np.prod([np.cos(2 * np.pi * x) for x in axes], axis=0)
        frequency = 2 * np.pi * math.sqrt(rank)
        if equation == "heat":  # dt = alpha dx^2
            alpha, steps = 1 / 16, n * n // 8
            exact = mode * math.exp(-(frequency**2) * steps * alpha / n**2)
        else:  # dt = sqrt(alpha) dx
            alpha, steps = 1 / 16, n * 3 // 4
            exact = mode * math.cos(frequency * steps / 4 / n)
        words = f"{equation} --steps {steps} --alpha {alpha} --boundary periodic --pes 2"
        return np.abs(tool.output(words, mode) - exact).max()

    assert math.log2(error(16) / error(32)) == pytest.approx(2, abs=0.05)


def test_jacobi_prints_the_published_norms(tool):
    """From NVIDIA's multi-gpu-programming-models; 256 columns give those of a square grid."""
    published = {0: 21.164557, 100: 0.593927, 200: 0.354291, 500: 0.178542, 900: 0.114949}
    lines = tool.run("jacobi --size 7168x256 --steps 1000 --pes 2").stdout.splitlines()
    norms = {int(line.split()[1].rstrip(":")): float(line.split()[-1]) for line in lines[:-1]}
    assert list(norms) == list(range(0, 1000, 100))
    assert {step: norms[step] for step in published} == pytest.approx(published, rel=1e-4)


@pytest.mark.parametrize("pe_grid", ["1x1", "1x4", "3x1", "2x3"])
def test_jacobi_matches_numpy_border_and_all(tool, pe_grid):
    words = f"jacobi --steps 150 --pe-grid {pe_grid}"
    zeros = np.zeros((45, 38), np.float32)
    assert same_bits(tool.output(words + " --size 45x38"), reference.jacobi(zeros, 150))
    start = noise((4, 5), np.float64)
    assert same_bits(tool.output(words, start), reference.jacobi(start, 150))


def test_the_r_pentomino_has_116_cells_at_generation_1103(tool):
    board = np.zeros((640, 640), bool)
    for x, y in [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]:
        board[319 + y, 319 + x] = True
    assert tool.output("life --steps 1103 --pe-grid 2x2", board).sum() == 116


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_life_matches_numpy(tool, boundary):
    board = (noise((41, 150)) > 0.3).astype(np.uint8)
    result = tool.output(f"life --steps 40 --boundary {boundary} --pes 4", board)
    assert same_bits(result, reference.life(board, 40, boundary))


def test_the_summary_and_the_reports(tool):
    start = noise((30, 40), np.float64)
    np.save("in.npy", start)
    summary = tool.solve("heat --input in.npy --steps 021 --report-every 10 --pes 3")
    assert (summary["pes"], summary["device"], summary["steps"]) == (3, tool.device, 21)
    assert summary["sum"] == math.fsum(reference.heat(start, 21).flat)
    assert summary["gcells_per_second"] == pytest.approx(1200 * 21 / summary["seconds"] / 1e9)
    norms = {
        k: np.linalg.norm(reference.heat(start, k + 1) - reference.heat(start, k))
        for k in (0, 10, 20)
    }
    assert {r["step"]: r["norm"] for r in summary["reports"]} == pytest.approx(norms, rel=1e-12)


def test_a_tolerance_stops_at_the_first_check_below_it(tool):
    u = noise((20, 24), np.float64)
    np.save("in.npy", u)
    steps, norm = 0, math.inf
    while norm > 1e-5:
        before = reference.heat(u, 29)
        u = reference.heat(before, 1)
        steps, norm = steps + 30, np.linalg.norm(u - before)
    words = "heat --input in.npy --tolerance 1e-5 --check-every 30 --output out.npy"
    for extra in ("--pes 1", "--pes 7", "--pes 2 --report-every 7"):
        summary = tool.solve(f"{words} {extra}")
        assert (summary["steps"], summary["converged"]) == (steps, True)
        assert same_bits(np.load("out.npy"), u)
    assert "not converged" in tool.run(words + " --steps 40").stdout


@pytest.mark.parametrize("equation", ["heat", "wave", "life"])
def test_the_default_start_is_the_same_on_any_pes(tool, equation):
    one, five = (tool.output(f"{equation} --steps 3 --pes {pes}") for pes in (1, 5))
    assert same_bits(one, five)
    assert one.std() > 0.01
