"""The typed graph that a function is traced into.

Equal nodes are one object, so a graph is identified by its results, and shares its common parts.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]

BOOL, INT64, UINT64 = (np.dtype(name) for name in ("bool", "int64", "uint64"))
NUMBER_TYPES = frozenset(np.dtype(code) for code in "?bhilqBHILQfd")


def number_type(dtype: DType) -> DType:
    """The same type in this machine's byte order, if Sundog computes on it."""
    if dtype in NUMBER_TYPES:
        return dtype
    if not dtype.isnative and (native := dtype.newbyteorder("=")) in NUMBER_TYPES:
        return native
    cure = "; keep the real and imaginary parts as two components" if dtype.kind == "c" else ""
    raise TypeError(f"Sundog computes on bools, integers, float32 and float64, not {dtype}{cure}")


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """One number of one cell's update. `op` is the name of a ufunc, "cast", "where", "take", or a
    leaf, whose `value` says which:

    "read"       a Read
    "index"      the input and the axis
    "step"       the input
    "constant"   the number
    "parameter"  its place among the run-time parameters
    """

    op: str
    dtype: DType
    operands: tuple["Node", ...]
    value: Any


class Read(NamedTuple):
    input: int
    offsets: tuple[int, ...]
    component: int


_nodes: dict[Hashable, Node] = {}


def node(op: str, dtype: DType, operands: tuple[Node, ...] = (), value: Hashable = None) -> Node:
    key = op, dtype, operands, value
    return _nodes.get(key) or _nodes.setdefault(key, Node(*key))


def cast(source: Node, dtype: DType) -> Node:
    return source if source.dtype == dtype else node("cast", dtype, (source,))


def in_order(results: Iterable[Node]) -> Iterator[Node]:
    """Each node that the results depend on, once, after its operands."""
    seen: set[Node] = set()
    stack = [(result, False) for result in reversed(list(results))]
    while stack:
        current, is_ready = stack.pop()
        if is_ready:
            yield current
        elif current not in seen:
            seen.add(current)
            stack.append((current, True))
            stack.extend((operand, False) for operand in reversed(current.operands))


class Cell(NamedTuple):
    """What a field holds at each point."""

    dtype: DType
    components: tuple[int, ...]


class Graph(NamedTuple):
    """A whole function."""

    rank: int
    inputs: tuple[Cell, ...]
    outputs: tuple[Cell, ...]
    results: tuple[tuple[Node, ...], ...]  # for each output, its components
    parameters: tuple[DType, ...]

    def nodes(self) -> Iterator[Node]:
        return in_order(result for cell in self.results for result in cell)
