"""The stages that a step may be made of. Making one computes nothing, and isn't collective."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sundog import _core
from sundog._codegen import Role
from sundog._graph import Graph, number_type
from sundog._grid import Field, Reduction, Temporary
from sundog._kernels import compiled, fused_on_gpu
from sundog._operands import Operand, Operands
from sundog._parameters import Parameters
from sundog._trace import name_of
from sundog._windows import Window
from sundog._world import caller, choice


class Traced:
    """A function and its arguments, in one call."""

    __slots__ = ("arguments", "function", "graph", "inputs", "operands", "outputs", "parameters")
    graph: Graph
    parameters: Parameters

    def __init__(
        self, operands: Operands, function: Callable[..., Any], args: Sequence[Any]
    ) -> None:
        if not callable(function):
            raise TypeError(f"the first argument must be a function, not {type(function).__name__}")
        self.operands, self.function = operands, function
        self.arguments = [operands.argument(each) for each in args]
        self.inputs = [each for each in self.arguments if type(each) is Operand]
        self.outputs: list[Operand] = []
        if not self.inputs:
            raise TypeError(f"{name_of(function)} must be given an array or a Field")

    def write_to(self, out: Any) -> None:
        self.outputs = [
            self.operands.output(each)
            for each in (out if isinstance(out, (tuple, list)) else [out])
        ]

    def trace(self, targets: Sequence[Operand] | None = None) -> None:
        """Without targets the results go into the outputs, if those are known."""
        cells = [each.cell for each in targets or self.outputs] or None
        self.graph, self.parameters = self.operands.trace(self.function, self.arguments, cells)
        if len(self.graph.outputs) < len(self.outputs):
            raise ValueError(
                f"{name_of(self.function)} returns {len(self.graph.outputs)} "
                f"of the {len(self.outputs)} values that out= needs"
            )

    def trace_unless_repeated(self) -> None:
        """Schemes such as Runge-Kutta's give one function to several stages."""
        arguments = (each.cell if type(each) is Operand else id(each) for each in self.arguments)
        outputs = tuple(each.cell for each in self.outputs)
        key = id(self.function), self.operands.rank, outputs, *arguments
        if key not in self.operands.traces:
            self.trace()
            self.operands.traces[key] = self.graph, self.parameters
        self.graph, self.parameters = self.operands.traces[key]

    def note_reads(self) -> None:
        self.operands.note_reads(self.graph, self.inputs)

    def bound(self, role: Role) -> tuple[_core.Function, list[_core.Field], list[_core.Field]]:
        """The compiled function, its outputs and its inputs."""
        code = compiled(self.graph, role, self.operands.on_gpu)
        function = _core.Function(code, self.parameters.packed(), self.parameters.links)
        return function, [each.core for each in self.outputs], [each.core for each in self.inputs]


class Stage(ABC):
    """One part of a step. `iterate` takes a list of them, which may hold further lists."""

    def __init__(self) -> None:
        self._site = caller()

    @abstractmethod
    def _prepare(self, operands: Operands) -> "Prepared":
        """Names the stage's operands."""


class Prepared:
    """A stage in one call: `trace` may be repeated, then `note`, then `add` when the fields are
    there. What `add` returns must outlive the step. `update` gives the function that a pass may
    fuse, if there is one."""

    def __init__(
        self,
        add: Callable[[_core.Step], object],
        trace: Callable[[], None] = lambda: None,
        note: Callable[[], None] = lambda: None,
        update: Callable[[], tuple[Graph, Role]] | None = None,
    ) -> None:
        self.add, self.trace, self.note, self.update = add, trace, note, update


class stage(Stage):
    """Means `apply(function, *args, out=out)`. It may read its own outputs at any offset, and sees
    their values from before the stage. With `where`, a slice or an index for each axis, it computes
    only that box, and other cells keep their values."""

    def __init__(
        self,
        function: Callable[..., Any],
        /,
        *args: Any,
        out: Any,
        where: Sequence[slice | int] | slice | int | None = None,
    ) -> None:
        super().__init__()
        self._function, self._args, self._out, self._where = function, args, out, where

    def _prepare(self, operands: Operands) -> Prepared:
        traced = Traced(operands, self._function, self._args)
        traced.write_to(self._out)
        role = Role.STEP if self._where is None else Role.REGION

        def add(step: _core.Step) -> object:
            region = None if self._where is None else self._box(operands, traced.outputs[0])
            bound = traced.bound(role)
            step.add_update(*bound, region, self._site)
            return bound

        return Prepared(
            add, traced.trace_unless_repeated, traced.note_reads, lambda: (traced.graph, role)
        )

    def _box(self, operands: Operands, output: Operand) -> tuple[list[int], list[int]]:
        like = (
            output.source if isinstance(output.source, Field) else operands.grid or operands.model
        )
        assert like is not None
        parts: tuple[Any, ...] = (
            tuple(self._where) if isinstance(self._where, Sequence) else (self._where,)
        )
        if len(parts) > operands.rank:
            raise IndexError(f"where= has {len(parts)} axes, but the grid has {operands.rank}")
        low, high = [], []
        for part, extent in zip(parts + (slice(None),) * 3, like.shape[: operands.rank]):
            chosen: Any = range(extent)[part]
            if isinstance(chosen, int):
                chosen = range(chosen, chosen + 1)
            if chosen.step != 1:
                raise IndexError("where= must be a box: its slices can have no step")
            low.append(chosen.start)
            high.append(chosen.stop)
        return low, high


class reduction(Stage):
    """Combines `function(*args)` over the points of the first array, on all PEs, by `op` as
    `reduce` does. `out` is a NumPy array: of no axes, which later stages see if they are given it,
    or of one axis, with an element for each step of the call."""

    def __init__(
        self, function: Callable[..., Any], /, *args: Any, out: NDArray[Any], op: Reduction = "sum"
    ) -> None:
        super().__init__()
        if not isinstance(out, np.ndarray) or out.ndim > 1 or not out.flags.writeable:
            raise TypeError("out= must be a NumPy array of no axes or one, such as np.zeros(())")
        if number_type(out.dtype) != out.dtype or out.dtype.kind == "b":
            raise TypeError(f"a reduction can't go into an array of {out.dtype}")
        self._function, self._args, self._out = function, args, out
        self._op = choice(_core.Reduction, op, "op")
        self._values: dict[object, Temporary] = {}

    def _prepare(self, operands: Operands) -> Prepared:
        traced = Traced(operands, self._function, self._args)

        def note() -> None:
            if len(traced.graph.outputs) > 1:
                raise ValueError(f"{name_of(self._function)} must return one value to be combined")
            dtype, components = traced.graph.outputs[0]
            if dtype.kind == "f" and self._out.dtype.kind != "f":
                raise TypeError(
                    f"a reduction of {dtype} can't go into an array of {self._out.dtype}"
                )
            staggered = getattr(traced.inputs[0].source, "_staggered", None)
            key = dtype, components, str(staggered)
            if key not in self._values:
                like = np.dtype((dtype, components))
                self._values[key] = Temporary(like, staggered=staggered, label="to be reduced")
            traced.write_to(self._values[key])
            traced.note_reads()

        def add(step: _core.Step) -> object:
            bound = traced.bound(Role.STEP)
            step.add_update(*bound, None, self._site)
            step.add_reduction(traced.outputs[0].core, self._op, self._out, self._site)
            return bound

        return Prepared(add, traced.trace, note)


class once(Stage):
    """Calls `function(step)` in Python, on each PE. It may change arrays of no axes that stages are
    given, alike on all PEs, and must leave the fields alone. If it returns False the call ends
    there, and that step isn't counted."""

    def __init__(self, function: Callable[[int], Any], /) -> None:
        super().__init__()
        self._function = function

    def _prepare(self, operands: Operands) -> Prepared:
        return Prepared(lambda step: step.add_once(self._function, self._site))


class swap_values(Stage):
    """Has two arrays or fields trade their values. They must be alike in type, walls and
    staggering. Nothing is copied before the call ends."""

    def __init__(self, a: Any, b: Any, /) -> None:
        super().__init__()
        self._pair = a, b

    def _prepare(self, operands: Operands) -> Prepared:
        a, b = map(operands.output, self._pair)

        def note() -> None:
            if a.cell != b.cell:
                raise TypeError(
                    f"swap_values needs cells that are alike, not {a.cell} and {b.cell}"
                )
            a.has_walls = b.has_walls = True

        return Prepared(lambda step: step.add_swap(a.core, b.core, self._site), note=note)


class wall(Stage):
    """For the rest of the step, or until the next `wall` for that side, the field's ghosts there
    are `function(image, index, step, *args)`. `image` is the cell that "mirror" would copy, and
    `index` a tuple with the ghost's own. The function is traced; `args` are numbers and Tables."""

    def __init__(
        self,
        field: Any,
        axis: int,
        side: Literal["low", "high"],
        function: Callable[..., Any],
        /,
        *args: Any,
    ) -> None:
        super().__init__()
        if side not in ("low", "high"):
            raise ValueError(f'side is "low" or "high", not {side!r}')
        self._field, self._axis, self._side = field, operator.index(axis), side
        self._function, self._args = function, args

    def _prepare(self, operands: Operands) -> Prepared:
        def ghost(image: Window, *args: Any) -> Any:
            index = tuple(map(image.index, range(operands.rank)))
            return self._function(image[(0,) * operands.rank], index, image.step(), *args)

        traced = Traced(operands, ghost, (self._field, *self._args))
        if len(traced.inputs) > 1 or traced.inputs[0] is not traced.arguments[0]:
            raise TypeError("a wall belongs to one array or Field, and its function takes no other")

        def add(step: _core.Step) -> object:
            function, _, (field,) = traced.bound(Role.WALL)
            axis = np.lib.array_utils.normalize_axis_index(self._axis, operands.rank)
            step.add_wall(function, field, axis, int(self._side == "high"), self._site)
            return function

        return Prepared(add, lambda: traced.trace(traced.inputs))


def fuse_on_gpu(step: _core.Step, stages: Sequence[Prepared]) -> None:
    """Gives a step the kernel that holds all its functions."""
    updates = list(dict.fromkeys(each.update() for each in stages if each.update))
    if updates:
        kernel = fused_on_gpu(tuple(graph for graph, _ in updates))
        step.fuse(kernel, [compiled(graph, role, True) for graph, role in updates])


def flattened(stages: Any) -> Iterator[Stage]:
    if isinstance(stages, Stage):
        yield stages
    elif isinstance(stages, (list, tuple)):
        for each in stages:
            yield from flattened(each)
    else:
        raise TypeError(f"a step is a function or a list of stages, but this holds {stages!r}")
