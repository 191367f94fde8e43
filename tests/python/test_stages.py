"""Lists of stages."""

import numpy as np
import pytest
from by_numpy import assert_same_bits, noise

import sundog as sd


def advance_e(e, h):
    return e[0, 0] + 0.5 * (h[0, 0][1] - h[0, -1][1] - h[0, 0][0] + h[-1, 0][0])


def advance_h(h, e):
    return [h[0, 0][0] - 0.5 * (e[1, 0] - e[0, 0]), h[0, 0][1] + 0.5 * (e[0, 1] - e[0, 0])]


@pytest.mark.parametrize("edge", [20, 600])
@pytest.mark.parametrize("depth", [0, 3])
def test_a_list_is_its_stages_as_applies(edge, depth):
    e, h = noise((edge, edge)), noise((edge, edge, 2), seed=1)
    right_e, right_h = e.copy(), h.copy()
    for step in range(7):
        sd.apply(advance_e, right_e, right_h, out=right_e, boundary=0.0)
        right_e[2:-3, 4] += np.float32(step)
        sd.apply(advance_h, right_h, right_e, out=right_h, boundary=0.0)
    source = sd.stage(lambda e: e[0, 0] + e.step().astype("f4"), e, out=e, where=np.s_[2:-3, 4])
    yee = [[sd.stage(advance_e, e, h, out=e), source], sd.stage(advance_h, h, e, out=h)]
    sd.iterate(yee, steps=7, boundary=0.0, steps_per_pass=depth)
    assert_same_bits(e, right_e)
    assert_same_bits(h, right_h)


def heun(u, dt, inflow=None):
    half = sd.Temporary(u)
    walls = [
        [sd.wall(x, 0, "low", inflow, lead)] if inflow else [] for x, lead in ((u, 0), (half, 1))
    ]
    return [
        walls,
        sd.stage(lambda u: u[0] + dt * (u[-1] - u[0]), u, out=half),
        sd.stage(lambda u, v: (u[0] + v[0] + dt * (v[-1] - v[0])) / 2, u, half, out=u),
    ]


def test_heuns_method_with_a_temporary_and_walls():
    u = np.array([1.0, 0, 0, 0])
    sd.iterate(heun(u, 0.5), steps=1, boundary="periodic")
    assert u.tolist() == [0.625, 0.25, 0.125, 0]
    cell = sd.Field(sd.Grid(1), boundary=0)
    sd.iterate(heun(cell, 0.5, lambda image, index, step, lead: (step + lead) * 0.5), steps=1)
    assert cell.local.tolist() == [0.125]


@pytest.mark.parametrize("depth", [1, 4])
def test_an_inflow_and_a_swap(depth):
    u, other = np.zeros(4, "i4"), np.zeros(4, "i4")
    inflow = sd.wall(u, 0, "low", lambda image, index, step: step - index[0])
    shift = [inflow, sd.stage(lambda u: u[-1], u, out=other), sd.swap_values(u, other)]
    sd.iterate(shift, steps=4, boundary=0, steps_per_pass=depth)
    assert (u.tolist(), other.tolist()) == ([4, 3, 2, 1], [3, 2, 1, 0])


def test_a_time_step_from_a_reduction():
    u, fastest, dt, sums = np.array([1.0, 2, 4]), np.zeros(()), np.zeros(()), np.zeros(9)

    def choose(step):
        dt[()] = 4 / fastest
        return fastest < 13  # False after a NaN too

    step = [
        sd.reduction(lambda u: abs(u[0]), u, out=fastest, op="max"),
        sd.once(choose),
        sd.stage(lambda u, dt: u[0] + dt * u[0], u, dt, out=u),
        sd.reduction(lambda u: u[0], u, out=sums),
    ]
    assert sd.iterate(step, steps=9).steps == 3
    assert u.tolist() == pytest.approx([4, 8, 16])
    assert sums[:4].tolist() == pytest.approx([14, 21, 28, 0])
    u[...] = 1, np.nan, 1
    assert sd.iterate(step, steps=9).steps == 0


def test_a_mistake_names_the_stages_line():
    u = np.zeros(4)
    with pytest.raises(sd.Error, match=r"stage 1 \(test_stages.py:\d+\): it reads the Temporary"):
        sd.iterate([sd.stage(lambda u: u[0], sd.Temporary(u), out=u)], steps=1)
    with pytest.raises(ZeroDivisionError):
        sd.iterate(
            [sd.stage(lambda u: u[0] + 1, u, out=u), sd.once(lambda n: 1 / (2 - n))], steps=9
        )
    assert u.tolist() == [3] * 4


def test_stages_that_share_a_function_keep_their_own_numbers_and_types():
    def scaled(u, factor):
        return u[0] * factor

    a, b, wide = np.ones(3, "f4"), np.zeros(3, "f4"), np.zeros(3)
    pairs = (a, b, 0.1), (b, a, 0.1), (a, b, 0.7), (b, wide, 0.7), (wide, wide, 0.7)
    sd.iterate([sd.stage(scaled, old, factor, out=new) for old, new, factor in pairs], steps=1)
    right = np.ones(3, "f4") * 0.1 * 0.1 * 0.7
    assert_same_bits(b, right)
    assert_same_bits(wide, (right * 0.7).astype("f8") * 0.7)
