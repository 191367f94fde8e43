"""Turns a graph into the C++ of an update for the engines."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass

from sundog._graph import Cell, DType, Graph, Node, Read


class Role(enum.Enum):
    """What the function is for, which decides the kernels that it needs."""

    STEP = enum.auto()
    ITERATE = enum.auto()
    REGION = enum.auto()
    WALL = enum.auto()


@dataclass(frozen=True)
class Shape:
    """Where a graph reads."""

    radii: tuple[int, ...]
    corners: bool
    low: int
    high: int

    @staticmethod
    def of(graph: Graph) -> "Shape":
        reads: list[Read] = [node.value for node in graph.nodes() if node.op == "read"]
        offsets = [0, *(offset for read in reads for offset in read.offsets)]
        radii = [0] * len(graph.inputs)
        for read in reads:
            radii[read.input] = max(radii[read.input], *map(abs, read.offsets))
        corners = any(sum(map(bool, read.offsets)) > 1 for read in reads)
        return Shape(tuple(radii), corners, -min(offsets), max(offsets))


def passed_along(graph: Graph, shape: Shape) -> list[tuple[int, int]]:
    """The outputs of iterate that are only the present value of a state, each with that state."""
    centre = (0,) * graph.rank
    return [
        (output, state)
        for output, nodes in enumerate(graph.results)
        for state in range(len(graph.outputs))
        if shape.radii[output] == 0 < shape.radii[state]
        and graph.outputs[output] == graph.outputs[state]
        and all(n.op == "read" and n.value == (state, centre, i) for i, n in enumerate(nodes))
    ]


def _number(dtype: DType) -> str:
    return {"bool": "bool", "float32": "float", "float64": "double"}.get(
        dtype.name, f"std::{dtype.name}_t"
    )


def _count(cell: Cell) -> int:
    return math.prod(cell.components)


def _type(cell: Cell) -> str:
    number = _number(cell.dtype)
    return number if _count(cell) == 1 else f"std::array<{number}, {_count(cell)}>"


def _expression(node: Node, operands: str, graph: Graph) -> str:
    match node.op:
        case "read":
            read: Read = node.value
            component = f"[{read.component}]" if _count(graph.inputs[read.input]) > 1 else ""
            return f"w{read.input}({', '.join(map(str, read.offsets))}){component}"
        case "index":
            return "w{}.index({})".format(*node.value)
        case "step":
            return f"w{node.value}.step()"
        case "constant":
            return repr(node.value)
        case "parameter":
            return f"p{node.value}"
        case "cast":
            return f"static_cast<{_number(node.dtype)}>({operands})"
        case "take":
            return f"np::take<{_number(node.dtype)}>({operands})"
        case ufunc:
            return f"np::{ufunc}({operands})"


def _functor(graph: Graph, windows: list[str]) -> list[str]:
    lines = ["struct Function {"]
    lines += [f"  alignas(8) {_number(dtype)} p{n};" for n, dtype in enumerate(graph.parameters)]
    if len(graph.outputs) == 1:
        lines.append(f"  using Result = {_type(graph.outputs[0])};")
    else:
        members = " ".join(f"{_type(cell)} r{n};" for n, cell in enumerate(graph.outputs))
        lines.append(f"  struct Result {{ {members} }};")
    arguments = ", ".join(f"const {window}& w{n}" for n, window in enumerate(windows))
    lines.append(f"  SUNDOG_INLINE Result operator()({arguments}) const {{")
    names: dict[Node, str] = {}
    for node in graph.nodes():
        value = _expression(node, ", ".join(names[each] for each in node.operands), graph)
        names[node] = f"v{len(names)}"
        lines.append(f"    const {_number(node.dtype)} {names[node]} = {value};")
    cells = [", ".join(names[node] for node in nodes) for nodes in graph.results]
    cells = [f"{{{cell}}}" if "," in cell else cell for cell in cells]
    lines.append(f"    return {cells[0] if len(cells) == 1 else '{' + ', '.join(cells) + '}'};")
    return [*lines, "  }", "};"]


_NAMESPACES = [f"using namespace sundog{inner};" for inner in ("", "::detail", "::detail::python")]


def _update(graph: Graph, shape: Shape) -> list[str]:
    windows = [
        f"Window<{_type(cell)}, {graph.rank}, {radius}>"
        for cell, radius in zip(graph.inputs, shape.radii)
    ]
    outputs = ", ".join(map(_type, graph.outputs))
    return [
        *_functor(graph, windows),
        f"using Shape = {'Full' if shape.corners else 'Star'}<{shape.low}, {shape.high}>;",
        f"using Update = StencilUpdate<Function, {graph.rank}, Shape, "
        f"Types<{', '.join(windows)}>, Types<{outputs}>>;",
    ]


def _wall(graph: Graph) -> tuple[list[str], str]:
    """The functor, and the arguments of the templates that take it."""
    cell_and_rank = f"{_type(graph.inputs[0])}, {graph.rank}"
    return _functor(graph, [f"Ghost<{cell_and_rank}>"]), f"{cell_and_rank}, Function"


def host_source(graph: Graph, shape: Shape, role: Role, vectors: str) -> str:
    if role is Role.WALL:
        body, arguments = _wall(graph)
        exports = f"wall_exports<{arguments}>()"
    else:
        body = _update(graph, shape)
        has_region = str(role is Role.REGION).lower()
        exports = f"update_exports<Update, Shape, Vectors::{vectors}, {has_region}>()"
    return "\n".join(
        [
            "#include <sundog/python/host_kernels.hpp>",
            *_NAMESPACES,
            *["namespace {", *body, "}"],
            f'extern "C" [[gnu::visibility("default")]] constexpr HostExports sundog_exports = {exports};',  # noqa: E501
            "",
        ]
    )


_GPU_PREAMBLE = ["#include <sundog/python/gpu_kernels.cuh>", *_NAMESPACES]


def gpu_source(graph: Graph, shape: Shape, role: Role) -> tuple[str, list[str]]:
    """The text, and an expression for each kernel of GpuKernels, and last for that of a region or
    a wall."""
    absent = "&absent_kernel"
    if role is Role.WALL:
        body, arguments = _wall(graph)
        return "\n".join([*_GPU_PREAMBLE, *body, ""]), [absent] * 6 + [f"&wall_kernel<{arguments}>"]
    lines = [*_GPU_PREAMBLE, *_update(graph, shape)]
    if role is Role.ITERATE:
        lines += [
            "using Design = RegisterPassDesign<Update>;",
            'extern "C" {',
            "__device__ RegisterPassLimits sundog_limits{",
            "    Design::depth, Design::vector_cells, Design::shared_bytes};",
            "__device__ OutputAliases sundog_candidates = pass_along_candidates<Update>;",
            "}",
        ]
    iterates = str(role is Role.ITERATE).lower()
    kernels = [f"kernel<Update, {iterates}, {n}>()" for n in range(6)]
    kernels.append("&region_kernel<Update, Shape>" if role is Role.REGION else absent)
    return "\n".join([*lines, ""]), kernels


def fused_gpu_source(graphs: Sequence[Graph]) -> tuple[str, list[str]]:
    """The same for the one kernel that fuses stages with these functions."""
    lines = list(_GPU_PREAMBLE)
    for n, graph in enumerate(graphs):
        lines += [f"namespace update{n} {{", *_update(graph, Shape.of(graph)), "}"]
    updates = ", ".join(f"update{n}::Update" for n in range(len(graphs)))
    return "\n".join([*lines, ""]), [f"&fused_kernel<{updates}>"]
