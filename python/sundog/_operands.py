"""The arrays, Fields and Temporaries of one call, and the compiled library's fields for them."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sundog import _core
from sundog._array_fields import Layout, is_small, of_this_thread
from sundog._arrays import Array
from sundog._boundary import Boundaries, walls_of
from sundog._graph import Cell, Graph
from sundog._grid import Field, Grid, Temporary, describe, per_axis, walls_on
from sundog._kernels import shape_of
from sundog._parameters import Parameters
from sundog._trace import Input, trace
from sundog._windows import FewerAxes
from sundog._world import caller

T = TypeVar("T")


class Operand(Input):
    __slots__ = ("copy", "core", "halo", "has_walls", "is_new", "is_written", "source")
    core: _core.Field

    def __init__(self, source: Array | Field | Temporary) -> None:
        self.source = source
        self.halo = 0
        self.has_walls = self.is_written = self.is_new = False
        self.copy: NDArray[Any] | None = None
        if not isinstance(source, Array):
            self.cell = source._cell


class Operands:
    """A call first names its operands, then traces its functions, and then opens this context."""

    __slots__ = (
        *("_all", "_boundary", "grid", "lacks_ghosts", "model"),
        *("on_gpu", "rank", "traces", "world"),
    )
    rank: int
    world: _core.World

    def __init__(self, boundary: Boundaries | None) -> None:
        self._boundary = boundary
        self._all: dict[int, Operand] = {}
        self.traces: dict[Hashable, tuple[Graph, Parameters]] = {}  # of the call's stages
        self.grid: Grid | None = None
        self.model: Array | None = None  # the first plain array
        self.on_gpu = self.lacks_ghosts = False

    def argument(self, value: Any) -> Any:
        """An Operand, or the value itself if it is no array."""
        if (known := self._all.get(id(value))) is not None:
            return known
        source: Array | Field | Temporary
        if isinstance(value, (Field, Temporary)):
            source = value
        elif not hasattr(value, "__dlpack__") or isinstance(value, type):
            return value
        elif (source := Array(value)).shape == ():
            if source.host is None:
                return value.item()
            return source.host
        operand = self._all[id(value)] = Operand(source)
        if not isinstance(source, Temporary):
            self._check_like_the_others(source)
        return operand

    def output(self, value: Any) -> Operand:
        operand = self.argument(value)
        if not isinstance(operand, Operand):
            raise TypeError(f"an output must be an array or a Field, not {value!r}")
        self.write(operand)
        return operand

    def write(self, operand: Operand) -> None:
        if isinstance(operand.source, Array):
            operand.source.check_writable()
        operand.is_written = True

    def new_output(self, cell: Cell) -> Operand:
        """An array or a Field like the first."""
        made: Array | Field
        if self.model is not None:
            made = Array(self.model.new(self.model.shape[: self.rank], cell))
        else:
            like = next(each.source for each in self._all.values() if type(each.source) is Field)
            made = like._like(cell)
        operand = self._all[id(made)] = Operand(made)
        operand.cell, operand.is_written, operand.is_new = cell, True, True
        return operand

    def given_back(self, new: Operand) -> Any:
        made = new.source
        return self.model.adopt(made.source) if self.model and isinstance(made, Array) else made

    def _check_like_the_others(self, source: Array | Field) -> None:
        is_first = self.grid is None and self.model is None
        if isinstance(source, Field):
            on_gpu, self.grid = source._on_gpu, self.grid or source.grid
            if source.grid._world is not self.grid._world:
                raise ValueError("the Fields of one call must lie on one Grid")
        else:
            on_gpu, self.model = source.gpu is not None, self.model or source
        if self.grid is not None and self.model is not None:
            raise TypeError(
                "a call takes arrays or Fields, not both; a short list is a sundog.Table"
            )
        if not is_first and on_gpu != self.on_gpu:
            raise ValueError("the arrays of one call must all be on the CPU, or all on the GPU")
        self.on_gpu = on_gpu

    def settle(self, trace_all: Callable[[], T]) -> T:
        """Calls `trace_all` until it is known which axes of the arrays are the grid's."""
        if self.grid is not None:
            if self._boundary is not None:
                raise ValueError("a Field has its own boundary, so the call takes none")
            self.rank = self.grid.ndim
            return trace_all()
        if self.model is None:
            raise TypeError("there is no array or Field to compute on")
        shaped = [(each, shape) for each in self._all.values() if (shape := _shape(each.source))]
        self.rank = min(3, *[len(shape) for _, shape in shaped])
        while True:
            for operand, shape in shaped:
                source = operand.source
                dtype = source.dtype if isinstance(source, Array) else source._cell.dtype
                operand.cell = Cell(dtype, shape[self.rank :])
            try:
                result = trace_all()
                break
            except FewerAxes as fewer:
                self.rank = fewer.rank
            except IndexError:
                self._check_shapes(shaped)
                raise
        self._check_shapes(shaped)
        return result

    def _check_shapes(self, shaped: Sequence[tuple[Operand, tuple[int, ...]]]) -> None:
        first = shaped[0][1]
        for _, shape in shaped:
            if shape[: self.rank] != first[: self.rank] or 0 in shape:
                raise ValueError(
                    f"an array has shape {shape}, but each must have the cells of {first}, and "
                    "some; for values to look up use a sundog.Table, and for staggering Fields"
                )

    def trace(
        self, function: Callable[..., Any], arguments: Sequence[Any], targets: Sequence[Cell] | None
    ) -> tuple[Graph, Parameters]:
        is_flexible = self.grid is None
        return trace(
            function,
            arguments,
            targets,
            rank=self.rank,
            is_flexible=is_flexible,
            on_gpu=self.on_gpu,
        )

    def note_reads(self, graph: Graph, inputs: Sequence[Operand]) -> None:
        for operand, radius in zip(inputs, shape_of(graph).radii):
            if radius > operand.halo:
                operand.halo, operand.has_walls = radius, True

    def __enter__(self) -> None:
        if self.grid is not None:
            self.world = self.grid._world
            for operand in self._all.values():
                if isinstance(field := operand.source, Field):
                    operand.core = field._with_halo(operand.halo)
                    self.lacks_ghosts |= operand.core is not field._core
        else:
            self._stand_in_for_arrays()
        for operand in self._all.values():
            if isinstance(operand.source, Temporary):
                operand.core = self._temporary(operand.source, operand)
        self.copy_in()
        of_this_thread.depth += 1

    def __exit__(self, *_: object) -> None:
        of_this_thread.depth -= 1
        self.copy_out()

    def _stand_in_for_arrays(self) -> None:
        assert self.model is not None
        self.world = of_this_thread.world
        shape, walls = self.model.shape[: self.rank], walls_of(self._boundary, self.rank)
        for place, operand in enumerate(self._all.values()):
            if not isinstance(array := operand.source, Array):
                continue
            if operand.halo > 0 and any(walls.untouched):
                raise ValueError(
                    "the function reads neighbours, so say what lies beyond the edges: "
                    'boundary="periodic", "clamp", "mirror", "antimirror" or a number'
                )
            layout = Layout(shape, walls, operand.cell, operand.halo, operand.has_walls, place)
            may_share = operand.is_written or is_small(array) or not self._is_overwritten(array)
            operand.core, operand.copy = of_this_thread.stand_in(array, layout, may_share)
            self.lacks_ghosts |= operand.copy is None and operand.halo > 0

    def _is_overwritten(self, array: Array) -> bool:
        """Whether another view of its memory may be written. It is then read from a copy."""
        written = (
            each.source for each in self._all.values() if each.is_written and not each.is_new
        )
        return array.host is not None and any(
            isinstance(other, Array) and np.may_share_memory(array.host, other.source)
            for other in written
        )

    def _temporary(self, temporary: Temporary, operand: Operand) -> _core.Field:
        boundary = self._boundary if temporary._boundary is None else temporary._boundary
        if self.grid is not None:
            grid, walls = self.grid._core, walls_on(self.grid, boundary)
        else:
            assert self.model is not None
            shape = self.model.shape[: self.rank]
            grid = of_this_thread.grid(shape, walls_of(self._boundary, self.rank))
            walls = walls_of(boundary, self.rank)
        if not operand.has_walls:
            walls = walls_of(None, self.rank)
        staggered = tuple(
            map(bool, per_axis(temporary._staggered or False, self.rank, "staggered"))
        )
        layout = operand.cell, self.on_gpu, operand.halo, walls, staggered
        if (grid, layout) not in temporary._made:
            description = describe(temporary._label, *layout)
            temporary._made[grid, layout] = _core.Field.temporary(grid, description, caller())
        return temporary._made[grid, layout]

    def copy_in(self) -> None:
        for operand in self._all.values():
            if operand.copy is not None and not operand.is_new:
                assert isinstance(operand.source, Array)
                operand.copy[...] = operand.source.host

    def copy_out(self) -> None:
        for operand in self._all.values():
            if operand.copy is not None and operand.is_written:
                assert isinstance(operand.source, Array) and operand.source.host is not None
                operand.source.host[...] = operand.copy


def _shape(source: Array | Field | Temporary) -> tuple[int, ...] | None:
    return source._shape if isinstance(source, Temporary) else source.shape
