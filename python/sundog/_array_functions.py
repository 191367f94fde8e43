"""NumPy's functions, other than ufuncs, on traced values. Axes are those of the components."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from sundog._symbols import (
    FUNCTIONS,
    are_scalars,
    as_node,
    boxed,
    call,
    common_type,
    elementwise,
    scalar,
    unboxed,
    where,
)


def _along(combine: Callable[[list[Any]], Any], value: Any, axis: Any, keepdims: bool) -> Any:
    items = boxed(value)
    axes = np.lib.array_utils.normalize_axis_tuple(
        range(items.ndim) if axis is None else axis, items.ndim
    )
    moved = np.moveaxis(items, axes, range(-len(axes), 0))
    shape = moved.shape[: items.ndim - len(axes)]
    rows = moved.reshape(int(np.prod(shape)), -1)
    results = np.fromiter((combine(list(row)) for row in rows), object).reshape(shape)
    return unboxed(np.expand_dims(results, axes) if keepdims else results)


def _reduction(combine: Callable[[list[Any]], Any]) -> Callable[..., Any]:
    return lambda value, axis=None, keepdims=False: _along(combine, value, axis, keepdims)


def _fold(ufunc: np.ufunc, items: Sequence[Any]) -> Any:
    return reduce(partial(call, ufunc), items)


def _widened(items: list[Any]) -> list[Any]:
    dtype = np.sum(np.zeros(1, common_type(items))).dtype
    return [scalar(as_node(item, dtype)) for item in items]


def _sum(items: list[Any]) -> Any:
    """In the order in which NumPy adds up a short, contiguous axis."""
    items = _widened(items)
    whole = len(items) - len(items) % 8
    if whole > 0:
        a, b, c, d, e, f, g, h = (_fold(np.add, items[lane:whole:8]) for lane in range(8))
        items = [((a + b) + (c + d)) + ((e + f) + (g + h)), *items[whole:]]
    return _fold(np.add, items) + 0


def _matmul(a: Any, b: Any) -> Any:
    left, right = boxed(a), boxed(b)
    if not 1 <= left.ndim <= 2 or not 1 <= right.ndim <= 2 or left.shape[-1] != right.shape[0]:
        raise ValueError(f"components of {left.shape} and {right.shape} have no matrix product")
    terms = elementwise(
        partial(call, np.multiply), left[..., None] if right.ndim > 1 else left, right
    )
    return _along(partial(_fold, np.add), terms, left.ndim - 1, keepdims=False)


def _cross(a: Any, b: Any) -> Any:
    if boxed(a).shape != (3,) or boxed(b).shape != (3,):
        raise ValueError("np.cross can be traced on vectors of three components")
    return unboxed(boxed([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))]))


def _clip(value: Any, min: Any = None, max: Any = None) -> Any:
    value = value if min is None else call(np.maximum, value, min)
    return value if max is None else call(np.minimum, value, max)


def _select(conditions: Sequence[Any], choices: Sequence[Any], default: Any = 0) -> Any:
    dtype = common_type(item for choice in (*choices, default) for item in boxed(choice).flat)
    default = elementwise(lambda item: scalar(as_node(item, dtype)), default)
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        default = where(condition, choice, default)
    return default


def _round(value: Any, decimals: int = 0) -> Any:
    if decimals != 0:
        raise TypeError("np.round can be traced only to whole numbers")
    return call(np.rint, value) if value.dtype.kind == "f" else value


def _full_like(like: Any, fill_value: Any, dtype: Any = None) -> Any:
    wanted = like.dtype if dtype is None else np.dtype(dtype)
    return elementwise(lambda _, item: scalar(as_node(item, wanted)), like, fill_value)


def _rearranging(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, *args, **options: unboxed(function(boxed(value), *args, **options))


def _stack(values: Sequence[Any], axis: int = 0) -> Any:
    if axis == 0 and are_scalars(values):
        return unboxed(boxed(values))
    return unboxed(np.stack([boxed(each) for each in values], axis))


def _concatenate(values: Sequence[Any], axis: int = 0) -> Any:
    return unboxed(np.concatenate([boxed(each) for each in values], axis))


def install() -> None:
    FUNCTIONS.update(
        {
            np.where: where,
            np.select: _select,
            np.clip: _clip,
            np.round: _round,
            np.around: _round,
            np.sum: _reduction(_sum),
            np.mean: _reduction(lambda items: _sum(items) / len(items)),
            np.prod: _reduction(lambda items: _fold(np.multiply, _widened(items))),
            np.min: _reduction(partial(_fold, np.minimum)),
            np.max: _reduction(partial(_fold, np.maximum)),
            np.amin: _reduction(partial(_fold, np.minimum)),
            np.amax: _reduction(partial(_fold, np.maximum)),
            np.any: _reduction(lambda items: _fold(np.logical_or, [*items, False])),
            np.all: _reduction(lambda items: _fold(np.logical_and, [*items, True])),
            np.matmul: _matmul,
            np.dot: _matmul,
            np.cross: _cross,
            np.stack: _stack,
            np.concatenate: _concatenate,
            np.full_like: _full_like,
            np.zeros_like: lambda like, dtype=None: _full_like(like, 0, dtype),
            np.empty_like: lambda like, dtype=None: _full_like(like, 0, dtype),
            np.ones_like: lambda like, dtype=None: _full_like(like, 1, dtype),
            np.astype: lambda value, dtype: value.astype(dtype),
            np.shape: lambda value: value.shape,
        }
    )
    rearranging: tuple[Callable[..., Any], ...] = (
        *(np.copy, np.expand_dims, np.flip, np.moveaxis, np.ravel),
        *(np.reshape, np.roll, np.squeeze, np.take, np.transpose),
    )
    FUNCTIONS.update({function: _rearranging(function) for function in rearranging})
