"""apply and iterate."""

import contextlib
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sundog import _core
from sundog._boundary import Boundaries
from sundog._codegen import Role
from sundog._operands import Operand, Operands
from sundog._stages import Stage, Traced, flattened, fuse_on_gpu
from sundog._world import caller

Stages: TypeAlias = Stage | Sequence["Stages"]
Outcome: TypeAlias = tuple[int, bool, float, BaseException | None]

ENDLESS = 1 << 62


class IterateResult(NamedTuple):
    """How far a call of `iterate` has come. `norm` is the root of the sum of (new - old)**2 over the
    last step that was checked, or NaN."""

    steps: int
    converged: bool
    norm: float


class Probes:
    """Points of an array or Field that `iterate` advances. After the call, `values[s, p]` holds
    point p after step s, on every PE."""

    def __init__(self, field: Any, points: Sequence[Sequence[int] | int]) -> None:
        self._field = field
        self._points = [list(map(operator.index, np.atleast_1d(point))) for point in points]
        self.values: NDArray[Any] = np.zeros((0, len(self._points)))


def apply(
    function: Callable[..., Any],
    /,
    *args: Any,
    out: Any = None,
    boundary: Boundaries | None = None,
    first_step: int = 0,
) -> Any:
    """Computes `function(*args)` in every cell, into `out` or into new arrays, and returns those.

    An array or Field among `args` becomes a Window; a number is a run-time parameter; anything else
    is passed as it is. A tuple that the function returns has one value for each output, and a list
    holds the components of one. `boundary` says what lies beyond the edges of plain arrays:
    "periodic", "clamp", "mirror", "antimirror", a number or a Boundary, for all axes, for each, or
    as a (low, high) pair for each. On Fields the call is collective.
    """
    operands = Operands(boundary)
    traced = Traced(operands, function, args)
    if out is not None:
        traced.write_to(out)
    operands.settle(traced.trace)
    if out is None:
        traced.outputs = list(map(operands.new_output, traced.graph.outputs))
    traced.note_reads()
    with operands:
        if operands.lacks_ghosts or (out is not None and any(x.halo for x in traced.outputs)):
            _finish(_as_a_list(traced, _core.Iteration(1, 0, first_step, 0, 0)))
        else:
            _core.apply(*traced.bound(Role.STEP), first_step, caller())
    if out is not None:
        return out
    results = tuple(map(operands.given_back, traced.outputs))
    return results[0] if len(results) == 1 else results


def iterate(
    update: Callable[..., Any] | Stages,
    /,
    *args: Any,
    steps: int | None = None,
    boundary: Boundaries | None = None,
    tolerance: float = 0.0,
    check_every: int = 0,
    callback: Callable[[IterateResult], object] | None = None,
    callback_every: int | None = None,
    probes: Probes | None = None,
    progress: bool = False,
    first_step: int = 0,
    steps_per_pass: int = 0,
) -> IterateResult:
    """Takes `steps` steps in place, several in each pass over memory.

    `update` is a function, whose `args` and `boundary` are as in `apply`: it advances the leading
    arrays, one for each value that it returns. Or it is a list of stages.

    With a `tolerance`, the call stops at the first check whose norm is at most that, or isn't
    finite. Checks come every `check_every` steps, 100 by default. `callback` is called every
    `callback_every` steps, 1 by default, and may read and change the arrays. `progress` shows a
    bar. No result depends on `steps_per_pass`, where 0 lets Sundog choose.

    Ctrl-C stops all PEs at one whole step, which the KeyboardInterrupt has as its `steps`.
    """
    if steps is None and (probes is not None or (callable(update) and not tolerance)):
        raise TypeError("say when to stop, with steps=" + ("" if probes else " or tolerance="))
    if callback is None and callback_every is not None:
        raise TypeError("callback_every= needs a callback=")
    count = ENDLESS if steps is None else operator.index(steps)
    iteration = _core.Iteration(count, steps_per_pass, first_step, check_every, tolerance)
    operands = Operands(boundary)
    if callable(update):
        run = _prepare_function(operands, update, args, measures=bool(tolerance or check_every))
    elif args:
        raise TypeError("a list of stages takes no further arguments: give them to its stages")
    else:
        run = _prepare_list(operands, list(flattened(update)))

    with operands:
        if callback is not None:
            _call_back(
                iteration, operands, callback, 1 if callback_every is None else callback_every
            )
        if probes is not None:
            _probe(iteration, operands, probes, count)
        if progress and operands.world.rank == 0:
            with _progress_bar(iteration, steps) as show:
                outcome = run(iteration)
                show(outcome[0])
        else:
            outcome = run(iteration)
    if probes is not None:
        probes.values = probes.values[: outcome[0]]
    return _finish(outcome)


def _prepare_function(
    operands: Operands, function: Callable[..., Any], args: Sequence[Any], measures: bool
) -> Callable[[_core.Iteration], Outcome]:
    traced = Traced(operands, function, args)
    operands.settle(lambda: traced.trace(traced.inputs))
    traced.outputs = traced.inputs[: len(traced.graph.outputs)]
    for operand in traced.outputs:
        operands.write(operand)
    traced.note_reads()

    def run(iteration: _core.Iteration) -> Outcome:
        # A list works on arrays without ghosts where they lie. A plain iterate copies them first,
        # but checks its norms without ending a pass.
        if operands.lacks_ghosts and not measures and not operands.on_gpu:
            return _as_a_list(traced, iteration)
        return _core.iterate(*traced.bound(Role.ITERATE), iteration, caller())

    return run


def _as_a_list(traced: Traced, iteration: _core.Iteration) -> Outcome:
    step, site, bound = _core.Step(), caller(), traced.bound(Role.STEP)
    step.add_update(*bound, None, site)
    return step.iterate(traced.operands.world, iteration, site)


def _prepare_list(operands: Operands, stages: list[Stage]) -> Callable[[_core.Iteration], Outcome]:
    prepared = [stage._prepare(operands) for stage in stages]
    operands.settle(lambda: [each.trace() for each in prepared])
    for each in prepared:
        each.note()

    def run(iteration: _core.Iteration) -> Outcome:
        step = _core.Step()
        functions = [each.add(step) for each in prepared]
        if operands.on_gpu:
            fuse_on_gpu(step, prepared)
        outcome = step.iterate(operands.world, iteration, caller())
        del functions  # the step has no references of its own to them
        return outcome

    return run


def _call_back(
    iteration: _core.Iteration,
    operands: Operands,
    callback: Callable[[IterateResult], object],
    every: int,
) -> None:
    def with_the_arrays(steps: int, converged: bool, norm: float) -> None:
        operands.copy_out()
        try:
            callback(IterateResult(steps, converged, norm))
        finally:
            operands.copy_in()

    iteration.call_back(every, with_the_arrays)


def _probe(iteration: _core.Iteration, operands: Operands, probes: Probes, steps: int) -> None:
    operand = operands.argument(probes._field)
    if not isinstance(operand, Operand) or not operand.is_written:
        raise ValueError("the probes must be on an array that the call advances")
    if any(len(point) != operands.rank for point in probes._points):
        raise ValueError(f"each probe needs an index for each of the {operands.rank} axes")
    dtype, components = operand.cell
    probes.values = np.zeros((max(steps, 0), len(probes._points), *components), dtype)
    iteration.probe(operand.core, probes._points, probes.values)


@contextlib.contextmanager
def _progress_bar(iteration: _core.Iteration, steps: int | None) -> Iterator[Callable[[int], None]]:
    from tqdm.auto import tqdm

    with tqdm(total=steps, unit="step") as bar:

        def show(done: int) -> None:
            bar.update(done - bar.n)

        iteration.report_progress(show)
        yield show


def _finish(outcome: Outcome) -> IterateResult:
    steps, converged, norm, interruption = outcome
    if interruption is not None:
        interruption.add_note(f"iterate stopped after {steps} whole steps")
        vars(interruption)["steps"] = steps
        raise interruption
    return IterateResult(steps, converged, norm)
