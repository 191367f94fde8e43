"""A few runs that cover the GPU. SUNDOG_TEST_DEVICE=gpu puts all the other tests there too."""

from pathlib import Path

import numpy as np
import pytest
import reference
from reference import noise, same_bits

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize(
    ("equation", "shape", "dtype", "boundary", "flags"),
    [
        ("heat", (331, 597), "f4", "clamp", "--pes 1"),
        ("heat", (331, 597), "f4", "periodic", "--pes 7 --steps-per-pass 3"),
        ("heat", (331, 597), "f8", "zero", "--pes 4"),
        ("heat", (5001,), "f4", "periodic", "--pes 2"),
        ("heat", (21, 34, 70), "f4", "clamp", "--pes 3"),
        ("wave", (131, 197), "f4", "zero", "--pes 2 --report-every 30"),
        ("wave", (21, 34, 70), "f8", "periodic", "--pes 1"),
    ],
)
def test_the_gpu_matches_numpy(tool, equation, shape, dtype, boundary, flags):
    start = np.asfortranarray(noise(shape, dtype))
    words = f"{equation} --steps 100 --alpha 0.15 --boundary {boundary} {flags} --device gpu"
    expected = getattr(reference, equation)(start, 100, 0.15, boundary)
    assert same_bits(tool.output(words, start), expected)


@pytest.mark.parametrize("words", ["heat", "life", "jacobi --size 300x500"])
def test_the_gpu_writes_what_the_cpu_writes(tool, words):
    def results(device):
        files = [f"{device}.npy", f"{device}.png"]
        flags = f"--steps 201 --pes 4 --device {device} --output {files[0]} --image {files[1]}"
        summary = tool.solve(f"{words} {flags}")
        return summary["sum"], summary["reports"], [Path(file).read_bytes() for file in files]

    assert results("gpu") == results("cpu")
