"""Evenly spaced values."""

from __future__ import annotations

import math
from typing import Any, Literal, SupportsIndex, cast, overload

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor, tensors
from eagerops._array.data_types import averaged, promoted, weak_tensors
from eagerops._array.numpy_api.argument_types import Number
from eagerops._array.numpy_api.arguments import cast_to, laid_along, positions, refuse_any
from eagerops._array.sizes import is_listed, shape_from
from eagerops._array.sizes import size as as_size
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor
from eagerops._errors import InvalidTypeError
from eagerops._runtime.device import DeviceLike
from eagerops._typing import Axis, DTypeLike, Operand

__all__ = ["arange", "geomspace", "linspace", "logspace"]


def arange(
    start_or_stop: Number | None = None,
    /,
    stop: Number | None = None,
    step: Number | None = 1,
    dtype: DTypeLike | None = None,
    *,
    start: Number | None = None,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """Evenly spaced values from `start` up to, and without, `stop`.

    Args:
        start_or_stop: The first value, or the bound if no `stop` is given. The first value is then
            0.
        stop: The bound.
        step: The distance from each value to the next.
        dtype: The dtype of the result. None is int64 for integers, and else float64.
        start: The first value, given by name.
        device: Where the result is made. None is the default device.
        like: Has no effect.

    Examples:
        >>> np.arange(1, 10, 3)
        Tensor([1, 4, 7], dtype=int64)
    """
    first = start if start_or_stop is None else start_or_stop
    if first is None and stop is None:
        raise InvalidTypeError("arange needs a stop")
    return xp.arange(
        0 if first is None else first, stop, 1 if step is None else step, dtype, device=device
    )


@overload
def linspace(
    start: Operand,
    stop: Operand,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: Literal[False] = False,
    dtype: DTypeLike | None = None,
    axis: Axis = 0,
    *,
    device: DeviceLike | None = None,
) -> Tensor: ...


@overload
def linspace(
    start: Operand,
    stop: Operand,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    *,
    retstep: Literal[True],
    dtype: DTypeLike | None = None,
    axis: Axis = 0,
    device: DeviceLike | None = None,
) -> tuple[Tensor, Tensor]: ...


@overload
def linspace(
    start: Operand,
    stop: Operand,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: Axis = 0,
    *,
    device: DeviceLike | None = None,
) -> Any: ...


def linspace(
    start: Operand,
    stop: Operand,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: Axis = 0,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """A given number of evenly spaced values from `start` to `stop`.

    Args:
        start: The first value, or a tensor of them.
        stop: The last value, or a tensor of them.
        num: How many values there are.
        endpoint: Whether the last value is `stop`, or one step short of it.
        retstep: Whether to give a pair of the values and their spacing.
        dtype: The dtype of the result. None is a floating-point one.
        axis: Where the new axis goes, if the ends are tensors.
        device: Where the result is made. None is the default device.

    Examples:
        >>> np.linspace(0, 1, 5)
        Tensor([0.  , 0.25, 0.5 , 0.75, 1.  ], dtype=float64)
    """
    (count,) = shape_from(as_size(num, "num"))
    gaps = larger(count - bool(endpoint), 1)
    if not (retstep or axis) and all(x.__class__ in (int, float) for x in (start, stop)):
        low, high = cast(float, start), cast(float, stop)
        return xp.linspace(low, high, count, bool(endpoint), dtype=dtype, device=device)
    ends = weak_tensors(start, stop)
    inner = averaged(promoted(*(x.dtype for x in ends)))
    first, last = (xp.asarray(x, inner, device=device) for x in ends)
    step = (last - first) / gaps
    places = laid_along(xp.arange(count, device=step.device), 0, step.ndim + 1)
    values = cast_to(places, inner) * step + first
    values = xp.where(places == gaps, last, values) if endpoint else values
    values = xp.moveaxis(values, 0, axis) if axis else values
    is_whole = dtype is not None and dt.as_dtype(dtype) in dt.INTEGERS
    values = cast_to(xp.floor(values) if is_whole else values, dtype)
    return (values, xp.where(tensor(count > bool(endpoint)), step, math.nan)) if retstep else values


def logspace(
    start: Operand,
    stop: Operand,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: Operand = 10.0,
    dtype: DTypeLike | None = None,
    axis: Axis = 0,
) -> Tensor:
    """The powers of a base for evenly spaced exponents.

    Args:
        start: The first exponent.
        stop: The last exponent.
        num: How many values there are.
        endpoint: Whether the last exponent is `stop`, or one step short of it.
        base: The number that is raised to them.
        dtype: The dtype of the result. None is a floating-point one.
        axis: Where the new axis goes, if the ends are tensors.

    Examples:
        >>> np.logspace(0, 3, 4, base=2)
        Tensor([1., 2., 4., 8.], dtype=float64)
    """
    if is_listed(base):
        start, stop, base = xp.broadcast_arrays(*tensors(start, stop, base))
        base = xp.expand_dims(base, axis)
    return cast_to(xp.pow(base, linspace(start, stop, num, endpoint, axis=axis)), dtype)


def geomspace(
    start: Operand,
    stop: Operand,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: Axis = 0,
) -> Tensor:
    """Values from `start` to `stop`, neither of them zero, with the same ratio between neighbours.

    Args:
        start: The first value, or a tensor of them.
        stop: The last value, or a tensor of them.
        num: How many values there are.
        endpoint: Whether the last value is `stop`, or one step short of it.
        dtype: The dtype of the result. None is a floating-point one.
        axis: Where the new axis goes, if the ends are tensors.

    Examples:
        >>> np.geomspace(1, 1000, 4).round(6)
        Tensor([   1.,   10.,  100., 1000.], dtype=float64)
    """
    ends = tensors(start, stop)
    inner = promoted(*(x.dtype for x in ends), dt.as_dtype(dtype))
    first, last = (cast_to(x, averaged(inner)) for x in ends)
    refuse_any((first == 0) | (last == 0), "a geometric sequence cannot hold zero")
    sign = xp.sign(first)
    values = logspace(xp.log10(first / sign), xp.log10(last / sign), num, endpoint) * sign
    places = positions(values, 0)
    values = xp.where(places == values.shape[0] - bool(endpoint), last, values)
    return cast_to(xp.moveaxis(xp.where(places == 0, first, values), 0, axis), dtype)
