"""Making tensors from values and from shapes. `order` has no effect, as there is no layout."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex, cast, overload

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor, tensors
from eagerops._array.data_types import averaged, promoted, weak_tensors
from eagerops._array.numpy_api.argument_types import Number, Order
from eagerops._array.numpy_api.arguments import cast_to, laid_along, positions, refuse_any
from eagerops._array.sizes import is_listed, shape_from
from eagerops._array.sizes import size as as_size
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import DeviceLike
from eagerops._typing import Axis, DTypeLike, Operand, ShapeLike, SupportsDLPack, TensorLike

__all__ = [
    "arange",
    "array",
    "asanyarray",
    "asarray",
    "asarray_chkfinite",
    "ascontiguousarray",
    "asfortranarray",
    "astype",
    "copy",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "full",
    "full_like",
    "geomspace",
    "identity",
    "linspace",
    "logspace",
    "ones",
    "ones_like",
    "require",
    "tri",
    "tril",
    "triu",
    "vander",
    "zeros",
    "zeros_like",
]


def array(
    object: TensorLike,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Order = "K",
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int = 0,
    like: object = None,
) -> Tensor:
    """A new tensor with these values.

    Args:
        object: A tensor, a NumPy array, a number, or nested lists of these.
        dtype: The dtype of the result. None takes it from the values.
        copy: True always copies, False refuses to, and None copies only if it must.
        order: Has no effect, since tensors have no layout.
        subok: Has no effect, since there is one class of array.
        ndmin: Axes of length 1 are put in front until there are this many.
        ndmax: The most axes that are allowed. 0 is no limit.
        like: Has no effect.

    Examples:
        >>> np.array([1, 2, 3], np.float32, ndmin=2)
        Tensor([[1., 2., 3.]], dtype=float32)
    """
    x = xp.asarray(object, dtype, copy=copy)
    if 0 < ndmax < x.ndim:
        raise InvalidValueError(f"{describe(x)} has more than {ndmax} dimensions")
    return xp.expand_dims(x, [*range(ndmin - x.ndim)]) if ndmin > x.ndim else x


def asarray(
    a: TensorLike,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    like: object = None,
) -> Tensor:
    """A tensor with these values, which is `a` itself if it can be.

    Args:
        a: A tensor, a NumPy array, a number, or nested lists of these.
        dtype: The dtype of the result. None takes it from the values.
        order: Has no effect, since tensors have no layout.
        device: Where the result is. None leaves a tensor where it is, and else is the default
            device.
        copy: True always copies, False refuses to, and None copies only if it must.
        like: Has no effect.

    Examples:
        >>> x = np.asarray([1.5, 2.5])
        >>> np.asarray(x) is x
        True
    """
    return xp.asarray(a, dtype, device=device, copy=copy)


asanyarray = asarray
"""The same as `asarray`, since there is one class of array."""


def ascontiguousarray(
    a: TensorLike, dtype: DTypeLike | None = None, *, like: object = None
) -> Tensor:
    """A tensor with these values in row-major order, and with at least one axis.

    Args:
        a: A tensor, a NumPy array, a number, or nested lists of these.
        dtype: The dtype of the result. None takes it from the values.
        like: Has no effect.
    """
    return xp.ascontiguousarray(a, dtype)


def asfortranarray(a: TensorLike, dtype: DTypeLike | None = None, *, like: object = None) -> Tensor:
    """A tensor with these values and at least one axis. Unlike in NumPy, no layout changes.

    Args:
        a: A tensor, a NumPy array, a number, or nested lists of these.
        dtype: The dtype of the result. None takes it from the values.
        like: Has no effect.
    """
    x = xp.atleast_1d(xp.asarray(a, dtype))
    return views.viewed(x, xp.atleast_1d(unwatched(x)), np.asfortranarray, None)


def asarray_chkfinite(a: TensorLike, dtype: DTypeLike | None = None, order: Order = None) -> Tensor:
    """Like `asarray`, but NaN or an infinity is a `ValueError`.

    A fused or exported function leaves the check out.

    Args:
        a: A tensor, a NumPy array, a number, or nested lists of these.
        dtype: The dtype of the result. None takes it from the values.
        order: Has no effect, since tensors have no layout.
    """
    x = xp.asarray(a, dtype)
    refuse_any(~xp.isfinite(x), "the tensor has NaN or an infinity")
    return x


def require(
    a: TensorLike,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    like: object = None,
) -> Tensor:
    """Like `asarray`, and in row-major order if anything is required.

    Args:
        a: A tensor, a NumPy array, a number, or nested lists of these.
        dtype: The dtype of the result. None takes it from the values.
        requirements: NumPy's flags, such as "C". They all have the same effect.
        like: Has no effect.
    """
    x = xp.asarray(a, dtype)
    return xp.ascontiguousarray(x) if x.ndim and requirements else x


def copy(a: TensorLike, order: Order = "K", subok: bool = False) -> Tensor:
    """A tensor with the same values, and memory of its own.

    Args:
        a: A tensor, a NumPy array, a number, or nested lists of these.
        order: Has no effect, since tensors have no layout.
        subok: Has no effect, since there is one class of array.

    Examples:
        >>> x = np.zeros(2)
        >>> y = np.copy(x)
        >>> y[0] = 1
        >>> x
        Tensor([0., 0.], dtype=float64)
    """
    return xp.asarray(a, copy=True)


def astype(
    x: TensorLike, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike | None = None
) -> Tensor:
    """The values in another dtype. Floats become integers by dropping their fraction.

    Args:
        x: A tensor, or anything that `asarray` takes.
        dtype: The dtype of the result.
        copy: False gives `x` itself if it has that dtype already.
        device: Where the result is. None leaves it where `x` is.

    Examples:
        >>> np.astype(np.array([1.9, -1.9]), np.int32)
        Tensor([ 1, -1], dtype=int32)
    """
    return xp.astype(x, dtype, copy=copy, device=device)


def from_dlpack(
    x: SupportsDLPack, /, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor over another library's memory.

    Args:
        x: An object with `__dlpack__`, such as a `torch.Tensor`.
        device: Where the result is. None leaves it where `x` is.
        copy: True always copies, False refuses to, and None copies only if it must.

    Examples:
        >>> np.from_dlpack(numpy.arange(3))
        Tensor([0, 1, 2], dtype=int64)
    """
    return xp.from_dlpack(x, device=device, copy=copy)


def full(
    shape: ShapeLike,
    fill_value: TensorLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """A tensor that is filled with one value.

    Args:
        shape: The length of each axis, or of the only one.
        fill_value: The value, or several that broadcast to the shape.
        dtype: The dtype of the result. None is that of `fill_value`.
        order: Has no effect, since tensors have no layout.
        device: Where the result is made. None is the default device.
        like: Has no effect.

    Examples:
        >>> np.full((2, 2), 7)
        Tensor([[7, 7],
                [7, 7]], dtype=int64)
    """
    fill = fill_value
    if is_listed(fill):
        return xp.copy(xp.broadcast_to(xp.asarray(fill, dtype, device=device), shape))
    return xp.full(shape, fill, dtype, device=device)


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """A tensor of zeros.

    Args:
        shape: The length of each axis, or of the only one.
        dtype: The dtype of the result. None is float64.
        order: Has no effect, since tensors have no layout.
        device: Where the result is made. None is the default device.
        like: Has no effect.

    Examples:
        >>> np.zeros((1, 3), np.int32)
        Tensor([[0, 0, 0]], dtype=int32)
    """
    return xp.zeros(shape, dtype, device=device)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """A tensor of ones.

    Args:
        shape: The length of each axis, or of the only one.
        dtype: The dtype of the result. None is float64.
        order: Has no effect, since tensors have no layout.
        device: Where the result is made. None is the default device.
        like: Has no effect.

    Examples:
        >>> np.ones(2)
        Tensor([1., 1.], dtype=float64)
    """
    return xp.ones(shape, dtype, device=device)


def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """A tensor to assign to later. Unlike in NumPy, it holds zeros.

    Args:
        shape: The length of each axis, or of the only one.
        dtype: The dtype of the result. None is float64.
        order: Has no effect, since tensors have no layout.
        device: Where the result is made. None is the default device.
        like: Has no effect.
    """
    return xp.empty(shape, dtype, device=device)


def full_like(
    a: TensorLike,
    fill_value: TensorLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A tensor of one value, by default with the shape and the dtype of `a`.

    Args:
        a: The tensor whose shape, dtype and device are the defaults.
        fill_value: The value, which is converted to the result's dtype.
        dtype: The dtype of the result. None is that of the given tensor.
        order: Has no effect, since tensors have no layout.
        subok: Has no effect, since there is one class of array.
        shape: The shape of the result, if it is to be another.
        device: Where the result is made, if it is to be elsewhere.

    Examples:
        >>> np.full_like([1, 2, 3], 0.5, np.float32)
        Tensor([0.5, 0.5, 0.5], dtype=float32)
    """
    x = unwatched(tensor(a))
    if shape is None and not is_listed(fill_value):
        return xp.full_like(x, fill_value, dtype, device=device)
    wanted = x.dtype if dtype is None else dtype
    return full(x.shape if shape is None else shape, fill_value, wanted, device=device or x.device)


def zeros_like(
    a: TensorLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Zeros, by default with the shape and the dtype of `a`.

    Args:
        a: The tensor whose shape, dtype and device are the defaults.
        dtype: The dtype of the result. None is that of the given tensor.
        order: Has no effect, since tensors have no layout.
        subok: Has no effect, since there is one class of array.
        shape: The shape of the result, if it is to be another.
        device: Where the result is made, if it is to be elsewhere.

    Examples:
        >>> np.zeros_like([[1, 2, 3]])
        Tensor([[0, 0, 0]], dtype=int64)
    """
    return full_like(a, 0, dtype, shape=shape, device=device)


def ones_like(
    a: TensorLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Ones, by default with the shape and the dtype of `a`.

    Args:
        a: The tensor whose shape, dtype and device are the defaults.
        dtype: The dtype of the result. None is that of the given tensor.
        order: Has no effect, since tensors have no layout.
        subok: Has no effect, since there is one class of array.
        shape: The shape of the result, if it is to be another.
        device: Where the result is made, if it is to be elsewhere.
    """
    return full_like(a, 1, dtype, shape=shape, device=device)


def empty_like(
    prototype: TensorLike,
    /,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A tensor to assign to later, shaped like another. Unlike in NumPy, it holds zeros.

    Args:
        prototype: The tensor whose shape, dtype and device are the defaults.
        dtype: The dtype of the result. None is that of the given tensor.
        order: Has no effect, since tensors have no layout.
        subok: Has no effect, since there is one class of array.
        shape: The shape of the result, if it is to be another.
        device: Where the result is made, if it is to be elsewhere.
    """
    return full_like(prototype, 0, dtype, shape=shape, device=device)


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike = float,
    order: Order = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Tensor:
    """A matrix with ones on one diagonal, and zeros elsewhere.

    Args:
        N: The number of rows.
        M: The number of columns. None is as many as there are rows.
        k: How far above the main diagonal that one lies. A negative one lies below.
        dtype: The dtype of the result.
        order: Has no effect, since tensors have no layout.
        device: Where the result is made. None is the default device.
        like: Has no effect.

    Examples:
        >>> np.eye(2, 3, k=1)
        Tensor([[0., 1., 0.],
                [0., 0., 1.]], dtype=float64)
    """
    return xp.eye(N, M, k, dtype, device=device)


def identity(n: SupportsIndex, dtype: DTypeLike | None = None, *, like: object = None) -> Tensor:
    """The identity matrix.

    Args:
        n: The number of rows and of columns.
        dtype: The dtype of the result. None is float64.
        like: Has no effect.
    """
    return xp.eye(n, dtype=dtype)


def tri(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike = float,
    *,
    like: object = None,
) -> Tensor:
    """A matrix with ones on and below one diagonal, and zeros elsewhere.

    Args:
        N: The number of rows.
        M: The number of columns. None is as many as there are rows.
        k: How far above the main diagonal that one lies. A negative one lies below.
        dtype: The dtype of the result.
        like: Has no effect.

    Examples:
        >>> np.tri(3, dtype=bool)
        Tensor([[ True, False, False],
                [ True,  True, False],
                [ True,  True,  True]], dtype=bool)
    """
    is_low = xp.arange(N)[:, None] + as_size(k) >= xp.arange(N if M is None else M)
    return cast_to(is_low, dt.as_dtype(dtype))


def tril(m: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A copy with zeros above one diagonal.

    Args:
        m: A matrix, or a stack of them in the last two axes.
        k: How far above the main diagonal that one lies. A negative one lies below.

    Examples:
        >>> np.tril([[1, 2], [3, 4]])
        Tensor([[1, 0],
                [3, 4]], dtype=int64)
    """
    return xp.tril(tensor(m), k)


def triu(m: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A copy with zeros below one diagonal.

    Args:
        m: A matrix, or a stack of them in the last two axes.
        k: How far above the main diagonal that one lies. A negative one lies below.

    Examples:
        >>> np.triu([[1, 2], [3, 4]], k=1)
        Tensor([[0, 2],
                [0, 0]], dtype=int64)
    """
    return xp.triu(tensor(m), k)


def vander(x: Operand, N: SupportsIndex | None = None, increasing: bool = False) -> Tensor:
    """The Vandermonde matrix: each row has the powers of one element of a vector.

    Args:
        x: The vector.
        N: The number of powers. None is the vector's length.
        increasing: Whether the powers rise from left to right. By default they fall.

    Examples:
        >>> np.vander([2, 3], 3)
        Tensor([[4, 2, 1],
                [9, 3, 1]], dtype=int64)
    """
    x = tensor(x)
    if x.ndim != 1:
        raise InvalidValueError(f"vander takes a vector, not {describe(x)}")
    count = x.shape[0] if N is None else as_size(N)
    factors = xp.broadcast_to(cast_to(x, promoted(x.dtype, dt.int64))[:, None], (x.shape[0], count))
    powers = xp.cumulative_prod(factors, axis=1, include_initial=True)[:, :count]
    return powers if increasing else xp.flip(powers, 1)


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
