"""Lengths and counts as arguments. In a trace they may be symbolic, and must stay so.

Comparing a symbolic number in Python narrows the trace, so sizes are tested with `shapes_hold`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from eagerops import _dtypes as dt
from eagerops._core import symbolic
from eagerops._core.access import element_count, lengths_of, traced_of
from eagerops._core.recording import observers
from eagerops._core.tensor import Tensor, describe
from eagerops._dtypes import Array
from eagerops._errors import Error, InvalidTypeError, InvalidValueError
from eagerops._runtime.device import Device

_INT = frozenset([int])


def integer(value: Any, name: str = "a length") -> int:
    """A real int, for what is compiled in, as an axis is."""
    try:
        return operator.index(value)
    except Error:
        raise
    except TypeError:
        raise InvalidTypeError(
            f"{name} must be an integer, not {value.__class__.__name__}"
        ) from None


def size(value: Any, name: str = "a length") -> int:
    """An int, or a symbolic one."""
    if type(value) is int:
        return value
    if not symbolic.has_symbols(value) or isinstance(value, list | tuple | float):
        return integer(value, name)
    if isinstance(value, Tensor) and (value.ndim or value.dtype not in dt.INTEGERS):
        raise InvalidTypeError(f"{name} must be an integer, not {describe(value)}")
    return +number(value)  # type: ignore[no-any-return]


def number(value: Any) -> Any:
    """A Python number, or a symbolic one, from anything that is a single number."""
    if type(value) in (int, float):
        return value
    if traced := traced_of(value):
        return traced.as_number()
    return value.item() if hasattr(value, "item") else value


def real_number(value: Any) -> float:
    """A float, or a symbolic one."""
    return number(value) * 1.0 if symbolic.has_symbols(value) else float(value)


def is_listed(numbers: Any) -> bool:
    return isinstance(numbers, tuple | list | range) or getattr(numbers, "ndim", 0) > 0


def entries(numbers: Any) -> Sequence[Any]:
    """Of a list, an array or a tensor, whose length decides a rank or a number of results."""
    if traced_of(numbers) and isinstance(count := numbers.shape[0], symbolic.SymbolicNumber):
        return [numbers[at] for at in range(count.as_rank())]
    return [*numbers]


def length_from(value: Any) -> int:
    """A length that becomes the end of a range, where ORT would take a negative one for 0."""
    (length,) = shape_from(value)
    shapes_hold(lambda each: each >= 0, length)
    return length


def shape_from(shape: Any, wildcard: bool = False) -> tuple[int, ...]:
    if type(shape) is int and shape >= 0:
        return (shape,)
    if type(shape) is tuple and _INT.issuperset(map(type, shape)) and min((0, *shape)) >= -wildcard:
        return shape
    lengths, least = tuple(map(size, entries(shape) if is_listed(shape) else (shape,))), -wildcard
    if not shapes_fit(lambda each: min(each, default=0) >= least, lengths):
        raise InvalidValueError(f"the shape {lengths} has a negative length")
    return lengths


def number_table(numbers: Any) -> Array:
    """Nested numbers as an array that NumPy can broadcast, and whose `tolist` gives them back."""
    if not symbolic.has_symbols(numbers):
        return dt.host_array(numbers)
    numbers = _nested(numbers)
    table = dt.host_array(symbolic.with_zeros(numbers)).astype(object)
    for index, each in symbolic.numbers_in(numbers):
        table[index] = each
    return table


def _nested(numbers: Any) -> Any:
    return [*map(_nested, entries(numbers))] if is_listed(numbers) else numbers


def size_table(sizes: Any, name: str) -> Array:
    table = number_table(sizes)
    is_whole = table.dtype.kind in "iu" or all(x.__class__ is int for x in table.flat)
    if not is_whole:
        raise InvalidValueError(f"{name} must be integers")
    return table


def integers(values: Any, device: Device) -> Tensor:
    """A size, or a list of them, as an input rather than as a part of the model."""
    if not observers:
        if type(values) is int:
            return _remembered(values, device)
        if type(values) in (list, tuple) and _INT.issuperset(map(type, values)):
            return _remembered(tuple(values), device)
    return symbolic.tensor_from(values, dt.int64, device)


@lru_cache(maxsize=512)
def _remembered(values: int | tuple[int, ...], device: Device) -> Tensor:
    return symbolic.tensor_from(values, dt.int64, device)


def shapes_hold(test: Callable[..., Any], *operands: Any) -> bool:
    """`test` of each tensor's shape, and of sizes and tuples of sizes as they are.

    A fused function repeats it in every call. In a traced branch or loop it is taken to hold until
    that runs, so it must be true of the usual case.
    """
    if observers and (recorder := symbolic.recorder_among(operands)):
        return recorder.check(test, operands)
    return bool(test(*[lengths_of(x) if type(x) is Tensor else x for x in operands]))


def shapes_fit(test: Callable[..., Any], *operands: Any) -> bool:
    """`shapes_hold` for what ORT refuses too, so that a trace need not keep it."""
    if observers and (recorder := symbolic.recorder_among(operands)):
        return recorder.check(test, operands, kept=False)
    return bool(test(*[lengths_of(x) if type(x) is Tensor else x for x in operands]))


def require_fit(cause: Callable[..., Error | None], *operands: Any, kept: bool = False) -> None:
    """`shapes_fit`, or `shapes_hold` if it is `kept`, for a function that gives the error."""
    error = None

    def fits(*shapes: Any) -> bool:
        nonlocal error
        return (error := cause(*shapes)) is None

    if not (shapes_hold if kept else shapes_fit)(fits, *operands) and error:
        raise error


def none_is_empty(x: Tensor, axes: Sequence[int]) -> bool:
    if not observers and element_count(x):
        return True
    return shapes_hold(lambda shape: 0 not in shape or all(shape[axis] for axis in axes), x)
