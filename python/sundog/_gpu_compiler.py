"""Compiles CUDA C++ by NVRTC, which needs neither a toolkit nor a GPU."""

from typing import Any

from sundog._cache import TOOLKIT
from sundog._core import Error

# NVRTC has no standard library but libcu++, which stands in for it.
_HEADERS = {"cstdio": "", "cstring": ""} | {
    name: f"#include <cuda/std/{name}>\nnamespace std {{ using namespace cuda::std; }}"
    for name in "array concepts cstddef cstdint limits span tuple type_traits utility".split()
}


def compile_cubin(source: str, kernels: list[str], architecture: int) -> bytes:
    """A line with the kernels' names, empty for one that is absent, and then the code."""
    try:
        from cuda.bindings import nvrtc
        from cuda.pathfinder import find_nvidia_header_directory
    except ImportError as error:
        raise Error("compiling for a GPU needs NVRTC: run `pip install 'sundog[gpu]'`") from error

    def checked(status: Any, value: Any = None) -> Any:
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            raise Error(f"NVRTC failed: {status.name}")
        return value

    folders = [find_nvidia_header_directory(part) for part in ("cccl", "cudart")]
    if None in folders:
        raise Error("compiling for a GPU needs CUDA's headers: run `pip install 'sundog[gpu]'`")
    flags = ["-std=c++20", f"-arch=sm_{architecture}", "-default-device", "--fmad=false", "-w"]
    flags += [f"-I{folder}" for folder in (TOOLKIT, *folders)]
    texts, names = ([each.encode() for each in part] for part in (_HEADERS.values(), _HEADERS))
    program = checked(*nvrtc.nvrtcCreateProgram(source.encode(), b"f.cu", len(names), texts, names))
    try:
        for kernel in kernels:
            checked(*nvrtc.nvrtcAddNameExpression(program, kernel.encode()))
        (status,) = nvrtc.nvrtcCompileProgram(program, len(flags), [f.encode() for f in flags])
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            log = bytearray(checked(*nvrtc.nvrtcGetProgramLogSize(program)))
            checked(*nvrtc.nvrtcGetProgramLog(program, log))
            raise Error(f"the function can't be compiled:\n{log[:3000].decode(errors='replace')}")
        lowered = [checked(*nvrtc.nvrtcGetLoweredName(program, k.encode())) for k in kernels]
        cubin = bytearray(checked(*nvrtc.nvrtcGetCUBINSize(program)))
        checked(*nvrtc.nvrtcGetCUBIN(program, cubin))
    finally:
        nvrtc.nvrtcDestroyProgram(program)
    return b",".join(b"" if b"absent_kernel" in name else name for name in lowered) + b"\n" + cubin
