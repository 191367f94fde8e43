"""The GPU. Without one, functions are only compiled for it."""

import numpy as np
import pytest
from by_numpy import applied, assert_same_bits, heat, iterated, noise
from random_functions import SEEDS, Case, try_on_fields

import sundog as sd
from sundog import _codegen, _gpu_compiler, _graph, _trace


@pytest.fixture
def cupy():
    module = pytest.importorskip("cupy")
    if not module.cuda.is_available():
        pytest.skip("no GPU")
    return module


def leapfrog(now, before, alpha):
    """Its second result is only passed along."""
    return heat(now, alpha) + now[0, 0] - before[0, 0], now[0, 0]


def as_input(array, rank):
    argument = _trace.Input()
    argument.cell = _graph.Cell(array.dtype, array.shape[rank:])
    return argument


@pytest.mark.parametrize(("role", "count"), [(_codegen.Role.REGION, 2), (_codegen.Role.ITERATE, 6)])
def test_nvrtc_compiles_the_kernels(role, count):
    pytest.importorskip("cuda.bindings")
    if role is _codegen.Role.REGION:
        case = Case(2)
        function, arrays, numbers, rank = case.function, case.arrays, case.numbers, case.rank
    else:
        function, arrays, numbers, rank = leapfrog, [noise((4, 4))] * 2, [0.2], 2
    inputs = [as_input(array, rank) for array in arrays]
    targets = [each.cell for each in inputs]
    graph, _ = _trace.trace(
        function, [*inputs, *numbers], targets, rank=rank, is_flexible=False, on_gpu=True
    )
    code = _gpu_compiler.compile_cubin(
        *_codegen.gpu_source(graph, _codegen.Shape.of(graph), role), 90
    )
    line, _, cubin = code.partition(b"\n")
    names = [name for name in line.split(b",") if name]
    assert len(names) >= count and cubin.startswith(b"\x7fELF")
    assert all(name in cubin for name in names)
    assert (b"sundog_limits" in cubin) == (role is _codegen.Role.ITERATE)


def test_nvrtc_compiles_walls_and_fused_stages():
    pytest.importorskip("cuda.bindings")
    inputs = [as_input(noise((4, 4)), 2)]
    graphs = [
        _trace.trace(f, inputs, [inputs[0].cell], rank=2, is_flexible=False, on_gpu=True)[0]
        for f in (lambda u: u[0, 0] + u.index(1).astype("f4"), lambda u: u[0, 1] - u[-1, 0])
    ]
    wall = _codegen.gpu_source(graphs[0], _codegen.Shape.of(graphs[0]), _codegen.Role.WALL)
    assert b"wall_kernel" in _gpu_compiler.compile_cubin(*wall, 90).partition(b"\n")[0]
    fused = _codegen.fused_gpu_source(graphs)
    assert b"fused_kernel" in _gpu_compiler.compile_cubin(*fused, 90).partition(b"\n")[0]


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_random_functions_on_fields(cupy, seed):
    try_on_fields(seed, "gpu")


@pytest.mark.parametrize("processes", [2, 5])
def test_random_functions_on_several_ranks(cupy, python, processes):
    program = """
        from random_functions import SEEDS, try_on_fields
        for seed in SEEDS[:3]:
            try_on_fields(seed, "gpu")
        print("right")
    """
    assert python(program, processes).count("right") == processes


@pytest.mark.parametrize("depth", [0, 3])
def test_a_list_gives_the_cpus_bits(cupy, depth):
    def run(library, with_wall):
        u, v = (library.asarray(noise((70, 300), seed=seed)) for seed in (1, 2))
        total = np.zeros(5)
        step = [
            sd.stage(heat, u, 0.2, out=v),
            sd.stage(lambda v: v[0, 0] + v.step().astype("f4"), v, out=v, where=np.s_[2:-3, 4:9]),
            sd.stage(heat, v, 0.1, out=u),
        ]
        if with_wall:
            step.insert(0, sd.wall(v, 1, "low", lambda image, at, step: image + at[0].astype("f4")))
            step.append(sd.reduction(lambda u: u[0, 0], u, out=total, op="max"))
        sd.iterate(step, steps=5, boundary="mirror", steps_per_pass=depth)
        return cupy.asnumpy(u), cupy.asnumpy(v), total

    for with_wall in (False, True):
        for ours, right in zip(run(cupy, with_wall), run(np, with_wall)):
            assert_same_bits(ours, right)


def test_a_leapfrog_gives_the_cpus_bits(cupy):
    levels = [noise((70, 300), seed=seed) for seed in (1, 2)]
    on_gpu = list(map(cupy.asarray, levels))
    for arrays in (levels, on_gpu):
        sd.iterate(leapfrog, *arrays, 0.2, steps=5, boundary=0, steps_per_pass=1)
    for ours, right in zip(on_gpu, levels):
        assert_same_bits(ours.get(), right)


def test_tensors_of_pytorch(cupy):
    torch = pytest.importorskip("torch")
    a = noise((300, 500))
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.from_numpy(a).cuda() + 0
        result = sd.apply(heat, tensor, 0.2, boundary=0)
        sd.iterate(heat, tensor, 0.2, steps=9, boundary=0)
        assert_same_bits(result.cpu().numpy(), applied(heat, a, 0.2, boundary=(0, 0)))
        assert_same_bits(tensor.cpu().numpy(), iterated(heat, a, 0.2, steps=9, boundary=(0, 0)))


def test_arrays_of_jax_as_inputs(cupy, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    a = noise((300, 500))
    result = sd.apply(heat, jax.numpy.asarray(a), 0.2, boundary=0)
    assert isinstance(result, jax.Array)
    assert_same_bits(np.asarray(result), applied(heat, a, 0.2, boundary=(0, 0)))


def test_multigrid_gives_the_cpus_bits(cupy):
    def solved(device):
        grid = sd.Grid((40, 50))
        u, f = (sd.Field(grid, np.float64, boundary="antimirror", device=device) for _ in "uf")
        f.scatter(noise((40, 50)).astype("f8"))
        assert sd.Multigrid(u).solve(u, f).converged
        return u.gather()

    assert_same_bits(solved("gpu"), solved("cpu"))


def test_arrays_in_place_on_the_callers_stream(cupy):
    a = noise((300, 500))
    with cupy.cuda.Stream(non_blocking=True):
        array = cupy.asarray(a) + 0
        result = sd.apply(heat, array, 0.2, boundary=0)
        sd.iterate(heat, array.T, 0.2, steps=9, boundary=0)
        assert_same_bits(result.get(), applied(heat, a, 0.2, boundary=(0, 0)))
        assert_same_bits(array.get().T, iterated(heat, a.T, 0.2, steps=9, boundary=(0, 0)))


def test_a_field_is_shared_with_cupy(cupy):
    u = sd.Field(sd.Grid((3, 4)), np.float32, device="gpu")
    u.local = cupy.arange(12).reshape(3, 4)
    assert (u.sum(), u.max(), u.gather()[2, 1]) == (66, 11, 9)
