"""From a graph to its loaded kernels."""

import logging
from functools import cache

from sundog import _core
from sundog._codegen import Role, Shape, fused_gpu_source, gpu_source, host_source, passed_along
from sundog._graph import Graph

MAX_OUTPUTS = 24
MAX_INPUTS = 48

_log = logging.getLogger("sundog")

shape_of = cache(Shape.of)


@cache
def compiled(graph: Graph, role: Role, on_gpu: bool) -> _core.Compiled:
    if len(graph.outputs) > MAX_OUTPUTS or len(graph.inputs) > MAX_INPUTS:
        raise ValueError(f"a function reads at most {MAX_INPUTS} arrays, and writes {MAX_OUTPUTS}")
    shape = shape_of(graph)
    code = _for_gpu(*gpu_source(graph, shape, role)) if on_gpu else _for_host(graph, shape, role)
    code.set_shape(shape.radii, shape.corners, shape.low, shape.high)
    return code


@cache
def fused_on_gpu(graphs: tuple[Graph, ...]) -> _core.Compiled:
    """The kernel that fuses stages with these functions, in the place of a region's."""
    source, kernels = fused_gpu_source(graphs)
    return _for_gpu(source, ["&absent_kernel"] * 6 + kernels)


def _for_host(graph: Graph, shape: Shape, role: Role) -> _core.Compiled:
    from sundog._cache import entry  # not before it is needed, to keep `import sundog` quick

    source = host_source(graph, shape, role, _core.vectors)

    def compile_it() -> bytes:
        from sundog._host_compiler import compile_library

        _log.info("compiling for the CPU:\n%s", source)
        return compile_library(source)

    with entry(source, ".so", compile_it) as path:
        aliases = passed_along(graph, shape) if role is Role.ITERATE else []
        return _core.Compiled.for_host(str(path), aliases)


def _for_gpu(source: str, kernels: list[str]) -> _core.Compiled:
    from sundog._cache import entry
    from sundog._gpu_compiler import compile_cubin

    architecture = _core.gpu_architecture()

    def compile_it() -> bytes:
        _log.info("compiling for the GPU:\n%s", source)
        return compile_cubin(source, kernels, architecture)

    with entry(f"// sm_{architecture}\n{source}", ".cubin", compile_it) as path:
        names, _, cubin = path.read_bytes().partition(b"\n")
    return _core.Compiled.for_gpu(cubin, names.decode().split(","))
