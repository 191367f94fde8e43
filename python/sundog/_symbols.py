"""What a traced function computes with. Types follow NumPy's rules, by asking NumPy."""

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sundog._graph import BOOL, INT64, DType, Node, cast, node, number_type
from sundog._parameters import of_this_trace

# Those that sundog/python/ufuncs.hpp has.
UFUNCS = frozenset(
    """absolute add arccos arccosh arcsin arcsinh arctan arctan2 arctanh bitwise_and bitwise_or
    bitwise_xor cbrt ceil conjugate copysign cos cosh deg2rad degrees divide equal exp exp2 expm1
    fabs float_power floor floor_divide fmax fmin fmod greater greater_equal heaviside hypot invert
    isfinite isinf isnan left_shift less less_equal log log10 log1p log2 logical_and logical_not
    logical_or logical_xor maximum minimum multiply negative nextafter not_equal positive power
    rad2deg radians reciprocal remainder right_shift rint sign signbit sin sinh sqrt square subtract
    tan tanh trunc""".split()
)
_COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)

# NumPy's functions that aren't ufuncs, and gufuncs, as _array_functions.py adds them.
FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}

Method: TypeAlias = Callable[..., Any]


def _operator(ufunc: np.ufunc, reflected: bool = False) -> Method:
    """A function is traced at every call, so what was seen before is only looked up."""
    is_arithmetic = ufunc in (np.add, np.subtract, np.multiply, np.divide)
    results: dict[tuple[Node, Node], Scalar] = {}

    def method(self: "Symbol", other: Any) -> Any:
        if type(self) is Scalar:
            theirs = None
            kind: Any
            if type(other) is Scalar:
                theirs = other.node
            elif is_arithmetic and (kind := type(value_of(other))) in (float, int):
                theirs = as_node(other, _loop_types(ufunc, self.node.dtype, kind)[0])
            if theirs is not None:
                key = (theirs, self.node) if reflected else (self.node, theirs)
                if (known := results.get(key)) is None:
                    known = results[key] = on_scalars(ufunc, *map(scalar, key))
                return known
        return call(ufunc, other, self) if reflected else call(ufunc, self, other)

    return method


def _binary(ufunc: np.ufunc) -> tuple[Method, Method, Method]:
    """The operator, its reflection, and its form in place."""

    def in_place(self: "Symbol", other: Any) -> Any:
        result = call(ufunc, self, other)
        if not np.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TypeError(
                f"{ufunc.__name__} gives {result.dtype}, which can't go in {self.dtype}"
            )
        if isinstance(self, Components):
            self[...] = result
            return self
        return result.astype(self.dtype)

    return _operator(ufunc), _operator(ufunc, reflected=True), in_place


def _function(function: Any) -> Method:
    return lambda self, *args, **options: FUNCTIONS[function](self, *args, **options)


class Symbol:
    """Stands for a value in every cell."""

    __slots__ = ()
    __array_priority__ = 1000

    __add__, __radd__, __iadd__ = _binary(np.add)
    __sub__, __rsub__, __isub__ = _binary(np.subtract)
    __mul__, __rmul__, __imul__ = _binary(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _binary(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _binary(np.floor_divide)
    __mod__, __rmod__, __imod__ = _binary(np.remainder)
    __pow__, __rpow__, __ipow__ = _binary(np.power)
    __and__, __rand__, __iand__ = _binary(np.bitwise_and)
    __or__, __ror__, __ior__ = _binary(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _binary(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _binary(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _binary(np.right_shift)
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_operator, _COMPARISONS)
    __matmul__ = dot = _function(np.matmul)
    sum, prod, mean, min, max = map(_function, (np.sum, np.prod, np.mean, np.min, np.max))
    any, all, clip, round, copy = map(_function, (np.any, np.all, np.clip, np.round, np.copy))

    @property
    def dtype(self) -> DType:
        raise NotImplementedError

    def __neg__(self) -> Any:
        return call(np.negative, self)

    def __pos__(self) -> Any:
        return call(np.positive, self)

    def __abs__(self) -> Any:
        return call(np.absolute, self)

    def __invert__(self) -> Any:
        return call(np.invert, self)

    def __rmatmul__(self, other: Any) -> Any:
        return FUNCTIONS[np.matmul](other, self)

    def __getitem__(self, key: Any) -> Any:
        return unboxed(boxed(self)[key])

    def astype(self, dtype: DTypeLike) -> Any:
        wanted = number_type(np.dtype(dtype))
        return elementwise(lambda item: scalar(as_node(item, wanted)), self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a cell's value isn't known while the function is traced, so `if`, `and`, `or`, `min` "
            "and `max` can't test it: use np.where(condition, a, b), & | ~, np.minimum or np.maximum"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a cell's value isn't known while the function is traced, so it can't become a Python "
            "number: use NumPy's functions in place of math's, .astype() to convert it, "
            "np.stack() to make components, and a sundog.Table to look it up"
        )

    __int__ = __index__ = __float__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise TypeError(f"a traced function can only call np.{ufunc.__name__} plainly")
        return FUNCTIONS[ufunc](*inputs) if ufunc in FUNCTIONS else call(ufunc, *inputs)

    def __array_function__(
        self, function: Callable[..., Any], types: object, args: Any, options: Any
    ) -> Any:
        if function not in FUNCTIONS:
            raise TypeError(f"a traced function can't use np.{function.__name__}")
        return FUNCTIONS[function](*args, **options)


class Scalar(Symbol):
    """One number of each cell."""

    __slots__ = ("node",)
    shape = ()
    ndim = 0

    def __init__(self, value: Node) -> None:
        self.node = value

    @property
    def dtype(self) -> DType:
        return self.node.dtype

    def __iter__(self) -> NoReturn:
        raise TypeError("this value has no components; to return several, use a tuple")

    def __repr__(self) -> str:
        return f"<traced {self.dtype}>"


class Components(Symbol):
    """A small array for each cell, of Scalars of one type."""

    __slots__ = ("items",)

    def __init__(self, items: NDArray[np.object_]) -> None:
        self.items = items

    @property
    def dtype(self) -> DType:
        dtype: DType = self.items.item(0).dtype
        return dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.items.shape

    @property
    def ndim(self) -> int:
        return self.items.ndim

    @property
    def T(self) -> "Components":
        return Components(self.items.T)

    def reshape(self, *shape: Any) -> Any:
        return unboxed(self.items.reshape(*shape))

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return map(unboxed, self.items)

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(value) is not Scalar or value.node.dtype != self.dtype:
            value = elementwise(lambda item: scalar(as_node(item, self.dtype)), value)
        self.items[key] = value.items if type(value) is Components else value

    def __repr__(self) -> str:
        return f"<traced {self.dtype} with components {self.shape}>"


def _on_values(function: Any, reflected: bool = False) -> Method:
    def method(self: "Parameter", *others: Any) -> Any:
        if others and isinstance(others[0], Symbol):
            return NotImplemented
        values = [value_of(each) for each in (self, *others)]
        return as_parameter(function(*(values[::-1] if reflected else values)))

    return method


def _both_ways(function: Callable[..., Any]) -> tuple[Method, Method]:
    return _on_values(function), _on_values(function, reflected=True)


class Parameter:
    """A number that the caller gave. Python computes with its value as usual, and a result that
    meets a cell's value is never compiled in."""

    __slots__ = ("value",)
    __array_priority__ = 100

    def __init__(self, value: Any) -> None:
        self.value = value

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __lshift__, __rlshift__ = _both_ways(operator.lshift)
    __rshift__, __rrshift__ = _both_ways(operator.rshift)
    __lt__, __le__, __gt__ = map(_on_values, (operator.lt, operator.le, operator.gt))
    __ge__, __eq__, __ne__ = map(_on_values, (operator.ge, operator.eq, operator.ne))
    __neg__, __pos__, __invert__ = map(_on_values, (operator.neg, operator.pos, operator.invert))
    __abs__, __round__ = map(_on_values, (abs, round))

    def __bool__(self) -> bool:
        return bool(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __index__(self) -> int:
        return operator.index(self.value)

    def __array__(self, dtype: Any = None, copy: object = None) -> NDArray[Any]:
        return np.array(self.value, dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, Symbol) for each in inputs):
            return NotImplemented
        return as_parameter(getattr(ufunc, method)(*map(value_of, inputs), **options))

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)

    def __repr__(self) -> str:
        return repr(self.value)


def value_of(item: Any) -> Any:
    return item.value if type(item) is Parameter else item


def as_parameter(value: Any) -> Any:
    is_number = isinstance(value, (int, float, np.integer, np.floating))
    return Parameter(value) if is_number and type(value) is not bool else value


_scalars: dict[Node, Scalar] = {}


def scalar(value: Node) -> Scalar:
    """There is one for each node, and it lasts, so its id stands for the node."""
    if (known := _scalars.get(value)) is None:
        known = _scalars.setdefault(value, Scalar(value))
    return known


def as_node(item: Any, dtype: DType) -> Node:
    """A Scalar, a Parameter or a plain number, converted."""
    if type(item) is Scalar:
        return cast(item.node, dtype)
    parameters = of_this_trace()
    if type(item) is not Parameter:
        return parameters.literal(item, dtype)
    parameters.kept.append(item)
    return parameters.number(("argument", id(item)), item.value, dtype)


def kind_of(item: Any) -> Any:
    """What NumPy promotes a number by: its dtype, or int or float for one of Python's."""
    if type(item) is Scalar:
        return item.node.dtype
    if type(item) is Components:
        return item.dtype
    value = value_of(item)
    if type(value) is float or type(value) is int:
        return type(value)
    if isinstance(value, (np.generic, bool, complex)):
        return number_type(np.asarray(value).dtype)
    if isinstance(value, (int, float)):
        return int if isinstance(value, int) else float
    hint = getattr(value, "misuse", f"{type(value).__name__} is not a number")
    raise TypeError(hint)


@cache
def _loop_types(ufunc: np.ufunc, *kinds: Any) -> tuple[DType, ...]:
    if ufunc.__name__ not in UFUNCS:
        raise TypeError(f"a traced function can't use np.{ufunc.__name__}")
    types: tuple[DType, ...] = ufunc.resolve_dtypes((*kinds, None))
    if len(set(types[:-1])) > 1 or np.dtype("float16") in types:
        names = " and ".join(getattr(kind, "__name__", str(kind)) for kind in kinds)
        raise TypeError(f"np.{ufunc.__name__} can't be traced on {names}: use .astype() first")
    return types


def on_scalars(ufunc: np.ufunc, *operands: Any) -> Any:
    kinds = [kind_of(each) for each in operands]
    if ufunc in _COMPARISONS and any(kind is int for kind in kinds):
        # An integer that is out of the other side's range may still be compared with it.
        other = kinds[kinds[0] is int]
        if isinstance(other, np.dtype) and other.kind in "iu" and other.itemsize < 8:
            number = value_of(operands[kinds[0] is not int])
            if not np.iinfo(other).min <= number <= np.iinfo(other).max:
                kinds = [INT64, INT64]
    *inputs, result = _loop_types(ufunc, *kinds)
    if ufunc is np.power and not isinstance(operands[1], (Scalar, Parameter)):
        if (simpler := _power(scalar(as_node(operands[0], result)), operands[1])) is not None:
            return simpler
    if ufunc is np.reciprocal:
        if result.kind != "f":
            raise TypeError("np.reciprocal of integers can't be traced: write 1 / x")
        return on_scalars(np.divide, 1, *operands)
    return scalar(node(ufunc.__name__, result, tuple(map(as_node, operands, inputs))))


def _power(base: Scalar, exponent: Any) -> Any:
    """As products or a root, which vectorise, if the exponent allows."""
    if exponent == 0.5:
        return np.sqrt(base)
    if not abs(exponent) <= 16 or exponent != int(exponent):
        return None
    if exponent < 0:
        if base.dtype.kind != "f":
            raise ValueError("integers can't be raised to a negative power")
        return 1 / _power(base, -exponent)
    if exponent < 2:
        return base if exponent else scalar(as_node(1, base.dtype))
    root = _power(base, exponent // 2)
    return root * root * base if exponent % 2 else root * root


def call(ufunc: np.ufunc, *operands: Any) -> Any:
    if _SYMBOL_TYPES.issuperset(map(type, operands)):
        return _remembered(_on_scalars(ufunc), operands)
    if ufunc is not np.power and _PLAIN_TYPES.issuperset(map(type, operands)):
        types = _loop_types(ufunc, *map(kind_of, operands))
        if types[0].kind == "f":
            return _remembered(_on_scalars(ufunc), map(_as_symbol, operands, types))
    if any(isinstance(each, (Components, np.ndarray, list, tuple)) for each in operands):
        return elementwise(_on_scalars(ufunc), *operands)
    return on_scalars(ufunc, *operands)


_SYMBOL_TYPES: frozenset[type] = frozenset((Scalar, Components))
_PLAIN_TYPES = _SYMBOL_TYPES | {Parameter, float, int}
_results: dict[Hashable, Scalar | Components] = {}


@cache
def _on_scalars(ufunc: np.ufunc) -> Callable[..., Any]:
    """One object for each ufunc, so that it can be part of a key."""
    return partial(on_scalars, ufunc)


def _as_symbol(item: Any, dtype: DType) -> Symbol:
    return item if isinstance(item, Symbol) else scalar(as_node(item, dtype))


def _remembered(function: Callable[..., Scalar], operands: Iterable[Any]) -> Symbol:
    """`elementwise` on Symbols alone, where it adds no parameter, and so needn't be repeated when a
    function is traced again."""
    symbols = tuple(operands)
    key: tuple[Hashable, ...] = (function,)
    for each in symbols:  # the bytes of an array of objects are their ids
        key += (id(each),) if type(each) is Scalar else (each.items.shape, each.items.tobytes())
    if (known := _results.get(key)) is None:
        known = _results[key] = elementwise(function, *symbols)
    return Components(known.items.copy()) if isinstance(known, Components) else known


def boxed(value: Any) -> NDArray[np.object_]:
    """An array of Scalars and numbers. The numbers of a NumPy array keep its type."""
    if isinstance(value, Components):
        return value.items
    if isinstance(value, np.ndarray):
        return np.fromiter(value.flat, object, value.size).reshape(value.shape)
    if isinstance(value, (list, tuple)):
        if are_scalars(value):
            return np.fromiter(value, object, len(value))
        items = np.stack([boxed(each) for each in value])
        has_symbols = any(isinstance(item, (Scalar, Parameter)) for item in items.flat)
        return items if has_symbols else boxed(np.array(value))
    box = np.empty((), object)
    box[()] = value
    return box


def are_scalars(items: Iterable[Any]) -> bool:
    return set(map(type, items)) == {Scalar}


def common_type(items: Iterable[Any]) -> DType:
    return _result_type(*map(kind_of, items))


@lru_cache(maxsize=None, typed=True)  # float64 equals float, which promotes in another way
def _result_type(*kinds: Any) -> DType:
    return np.result_type(*(kind(0) if isinstance(kind, type) else kind for kind in kinds))


def unboxed(items: Any) -> Any:
    if not isinstance(items, np.ndarray):
        return items
    if items.ndim == 0:
        return items[()]
    if not are_scalars(items.flat) or len({item.node.dtype for item in items.flat}) > 1:
        dtype = common_type(items.flat)
        converted = (scalar(as_node(item, dtype)) for item in items.flat)
        items = np.fromiter(converted, object, items.size).reshape(items.shape)
    return Components(items)


def elementwise(function: Callable[..., Any], *operands: Any) -> Any:
    """Broadcasts a function of single numbers over components."""
    pairs = np.broadcast(*map(boxed, operands))
    results = (function(*items) for items in pairs)
    return unboxed(np.fromiter(results, object, pairs.size).reshape(pairs.shape))


def where(condition: Any, a: Any, b: Any) -> Any:
    operands = condition, a, b
    if not _PLAIN_TYPES.issuperset(map(type, operands)):
        return elementwise(_choice, *operands)
    dtype = common_type((a, b))
    return _remembered(_choice, map(_as_symbol, operands, (BOOL, dtype, dtype)))


def _choice(condition: Any, a: Any, b: Any) -> Scalar:
    dtype = common_type((a, b))
    choices = as_node(condition, BOOL), as_node(a, dtype), as_node(b, dtype)
    return scalar(node("where", dtype, choices))
