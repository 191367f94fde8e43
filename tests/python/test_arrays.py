"""Arrays in any layout and from any library are advanced in place."""

import ctypes
import gc
import threading

import numpy as np
import pytest
from by_numpy import applied, assert_same_bits, heat, iterated, noise

import sundog as sd

WALLS = ("periodic", "clamp")
LAYOUTS = {
    "C": lambda a: a,
    "backwards": lambda a: a[::-2],
    "transposed": lambda a: a.T,
    "Fortran": np.asfortranarray,
    "big-endian": lambda a: a.astype(">f4"),
    "a window": lambda a: a[3:-2, 5:-1],
    "every third column": lambda a: a[:, ::3],
}


@pytest.mark.parametrize("edge", [30, 1100])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_advanced_in_place(layout, edge):
    whole = noise((edge, edge + 7))
    array = LAYOUTS[layout](whole)
    native = array.astype("f4")
    expected = whole.copy()
    LAYOUTS[layout](expected)[...] = iterated(heat, native, 0.2, steps=3, boundary=WALLS)
    assert_same_bits(
        sd.apply(heat, array, 0.2, boundary=WALLS), applied(heat, native, 0.2, boundary=WALLS)
    )
    assert sd.iterate(heat, array, 0.2, steps=3, boundary=WALLS)[:2] == (3, False)
    assert_same_bits(array, iterated(heat, native, 0.2, steps=3, boundary=WALLS))
    assert_same_bits(whole, expected)


def test_a_large_array_is_not_copied(python):
    program = """
        import resource, numpy as np, sundog as sd
        from by_numpy import heat
        peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        sd.iterate(heat, np.ones((600, 600), "f4"), 0.2, steps=40, boundary=0)
        array = np.ones((6000, 6000), "f4")
        before = peak()
        sd.iterate(heat, array, 0.2, steps=40, boundary=0)
        print((peak() - before) * 1024 / array.nbytes)
    """
    # Each thread has about 2 MiB of tiles, whatever the array's size.
    assert float(python(program, OMP_NUM_THREADS="2")) < 0.15


@pytest.mark.parametrize("edge", [20, 700])
def test_an_output_may_overlap_an_input(edge):
    a = noise((edge + 1, edge))
    expected = applied(heat, a, 0.2, boundary=(0, 0))
    assert sd.apply(heat, a, 0.2, out=a, boundary=0) is a
    assert_same_bits(a, expected)
    expected = applied(heat, a[1:], 0.2, boundary=(0, 0))
    sd.apply(heat, a[1:], 0.2, out=a[:-1], boundary=0)
    assert_same_bits(a[:-1], expected)


def test_arrays_that_come_and_go_keep_their_own_values():
    for seed in range(4):
        a = noise((600, 600), seed=seed)
        expected = iterated(heat, a, 0.2, steps=2, boundary=(0, 0))
        sd.iterate(heat, a, 0.2, steps=2, boundary=0)
        assert_same_bits(a, expected)
        del a
        gc.collect()


def test_threads_compute_side_by_side():
    arrays = [noise((40, 40), seed=seed) for seed in range(4)]
    expected = [iterated(heat, a, 0.2, steps=300, boundary=(0, 0)) for a in arrays]

    def work(array):
        for _ in range(100):
            sd.iterate(heat, array, 0.2, steps=3, boundary=0)

    threads = [threading.Thread(target=work, args=(array,)) for array in arrays]
    for thread in threads:
        thread.start()
    for thread, ours, theirs in zip(threads, arrays, expected):
        thread.join()
        assert_same_bits(ours, theirs)


class DlTensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_int32) for name in ("device_type", "device_id", "ndim")),
        *(("code", ctypes.c_uint8), ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16)),
        *((name, ctypes.c_void_p) for name in ("shape", "strides")),
        ("byte_offset", ctypes.c_uint64),
        *((name, ctypes.c_void_p) for name in ("manager", "deleter")),
    ]


class Tensor:
    """Doubles 8 to 11 of an array, by a byte offset, with null strides."""

    def __init__(self, values):
        self._shape = np.array([2, 2])
        self._tensor = DlTensor(
            values.ctypes.data, 1, 0, 2, 2, 64, 1, self._shape.ctypes.data, None, 64
        )

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **_):
        capsule = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
        )
        return capsule(("PyCapsule_New", ctypes.pythonapi))(
            ctypes.addressof(self._tensor), b"dltensor", None
        )


def test_a_dlpack_tensor_with_an_offset_and_no_strides():
    values = np.arange(12.0)
    assert sd.apply(lambda u: u[0, 0], Tensor(values)).tolist() == [[8, 9], [10, 11]]
    sd.iterate(lambda u: -u[0, 0], Tensor(values), steps=1)
    assert values.tolist() == [*range(8), -8, -9, -10, -11]


def test_what_cant_be_written_is_refused():
    array = noise((4, 4))
    array.flags.writeable = False
    with pytest.raises(ValueError, match=r"read-only.*copy"):
        sd.iterate(heat, array, 0.2, steps=1, boundary=0)
    tensor = Tensor(np.zeros(12))
    tensor.requires_grad = True
    with pytest.raises(ValueError, match=r"requires gradients.*detach"):
        sd.apply(heat, tensor, 0.2, boundary=0)


@pytest.mark.parametrize("edge", [20, 700])
def test_torch_tensors(edge):
    torch = pytest.importorskip("torch")
    a = noise((edge, edge))
    tensor = torch.from_numpy(a.copy())
    result = sd.apply(heat, tensor, 0.2, boundary=0)
    assert isinstance(result, torch.Tensor)
    assert_same_bits(result.numpy(), applied(heat, a, 0.2, boundary=(0, 0)))
    sd.iterate(heat, tensor.T, 0.2, steps=3, boundary=0)
    assert_same_bits(tensor.numpy().T, iterated(heat, a.T, 0.2, steps=3, boundary=(0, 0)))
    with pytest.raises(TypeError, match="bfloat16"):
        sd.apply(heat, tensor.bfloat16(), 0.2, boundary=0)


def test_jax_arrays_are_only_inputs():
    jax = pytest.importorskip("jax")
    a = noise((20, 20))
    array = jax.device_put(a, jax.devices("cpu")[0])
    result = sd.apply(heat, array, 0.2, boundary=0)
    assert isinstance(result, jax.Array)
    assert_same_bits(np.asarray(result), applied(heat, a, 0.2, boundary=(0, 0)))
    with pytest.raises(ValueError, match="read-only"):
        sd.iterate(heat, array, 0.2, steps=1, boundary=0)
