"""The numbers of a trace that reach the compiled function at run time."""

import math
import struct
import threading
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sundog._graph import INT64, UINT64, DType, Node, cast, node

_FORMATS = {"f": "f4x", "d": "d"} | dict.fromkeys("?bhilq", "q") | dict.fromkeys("BHILQ", "Q")
_round_numbers: dict[tuple[int | float, DType], Node] = {}


class Parameters:
    """Those of one trace. Each takes 8 bytes."""

    __slots__ = ("_known", "_values", "dtypes", "kept", "links", "on_gpu")

    def __init__(self, on_gpu: bool) -> None:
        self.on_gpu = on_gpu
        self.dtypes: list[DType] = []
        self.links: list[tuple[int, NDArray[Any]]] = []
        self.kept: list[object] = []  # what the values point to, or are known by
        self._values: list[int | float] = []
        self._known: dict[Hashable, Node] = {}

    def literal(self, value: Any, dtype: DType) -> Node:
        """Small, round numbers are compiled in, since they simplify. Any other would be loaded from
        memory anyway, so a new one needs no new code."""
        if value and (known := _round_numbers.get((value, dtype))):
            return known
        value = _convert(value, dtype)
        if dtype.kind != "f":
            is_round = -1024 <= value <= 1024
        else:
            is_round = abs(value) <= 64 and (16 * value).is_integer()
            is_round = is_round and (value != 0 or math.copysign(1, value) > 0)
        if not is_round:
            return self.number(value, value, dtype)
        return _round_numbers.setdefault((value, dtype), node("constant", dtype, (), value))

    def number(self, key: Hashable, value: Any, dtype: DType) -> Node:
        """One parameter serves all uses of a key as that type."""
        if (known := self._known.get((key, dtype))) is None:
            # A float is rounded here: a GPU would convert it again and again, and slowly.
            wide = dtype if dtype.kind == "f" else UINT64 if dtype.kind == "u" else INT64
            known = self._known[key, dtype] = cast(self._add(_convert(value, dtype), wide), dtype)
        return known

    def link(self, array: NDArray[Any]) -> Node:
        """A parameter that follows an array of no axes, during the call too."""
        self.links.append((len(self._values), array))
        return self._add(0, array.dtype)

    def packed(self) -> bytes:
        return struct.pack("".join([_FORMATS[dtype.char] for dtype in self.dtypes]), *self._values)

    def _add(self, value: int | float, dtype: DType) -> Node:
        self._values.append(value)
        self.dtypes.append(dtype)
        return node("parameter", dtype, (), len(self._values) - 1)


def _convert(value: Any, dtype: DType) -> int | float:
    if dtype.kind == "f":
        return float(dtype.type(value))
    return int(np.array(value, dtype))  # raises OverflowError, as NumPy's arithmetic would


class _Current(threading.local):
    parameters: Parameters | None = None


current = _Current()


def of_this_trace() -> Parameters:
    if current.parameters is None:
        raise RuntimeError("a traced value can't be used after its function has returned")
    return current.parameters
