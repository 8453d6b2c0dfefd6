"""Making tensors from values and from shapes. `order` has no effect, as there is no layout."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from eagerops import _array as xp
from eagerops import _dtypes as dt
from eagerops._array.composite import tensor, tensors
from eagerops._array.data_types import averaged, promoted, weak_tensors
from eagerops._array.numpy_api.arguments import cast_to, laid_along, positions, refuse_any
from eagerops._array.sizes import is_listed, shape_from
from eagerops._array.sizes import size as as_size
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.symbolic import larger
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import DeviceLike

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
    object: Any,
    dtype: Any = None,
    *,
    copy: Any = True,
    order: Any = "K",
    subok: bool = False,
    ndmin: Any = 0,
    ndmax: Any = 0,
    like: Any = None,
) -> Tensor:
    """A new tensor with these values."""
    x = xp.asarray(object, dtype, copy=copy)
    if 0 < ndmax < x.ndim:
        raise InvalidValueError(f"{describe(x)} has more than {ndmax} dimensions")
    return xp.expand_dims(x, [*range(ndmin - x.ndim)]) if ndmin > x.ndim else x


def asarray(
    a: Any,
    dtype: Any = None,
    order: Any = None,
    *,
    device: DeviceLike | None = None,
    copy: Any = None,
    like: Any = None,
) -> Tensor:
    """A tensor with these values, which is `a` itself if it can be."""
    return xp.asarray(a, dtype, device=device, copy=copy)


asanyarray = asarray


def ascontiguousarray(a: Any, dtype: Any = None, *, like: Any = None) -> Tensor:
    """In row-major order, with at least one dimension."""
    return xp.ascontiguousarray(a, dtype)


def asfortranarray(a: Any, dtype: Any = None, *, like: Any = None) -> Tensor:
    """With at least one dimension."""
    x = xp.atleast_1d(xp.asarray(a, dtype))
    return views.viewed(x, xp.atleast_1d(unwatched(x)), np.asfortranarray, None)


def asarray_chkfinite(a: Any, dtype: Any = None, order: Any = None) -> Tensor:
    """`asarray` that refuses NaN and the infinities."""
    x = xp.asarray(a, dtype)
    refuse_any(~xp.isfinite(x), "the tensor has NaN or an infinity")
    return x


def require(a: Any, dtype: Any = None, requirements: Any = None, *, like: Any = None) -> Tensor:
    """`asarray`, and in row-major order if anything is required."""
    x = xp.asarray(a, dtype)
    return xp.ascontiguousarray(x) if x.ndim and requirements else x


def copy(a: Any, order: Any = "K", subok: bool = False) -> Tensor:
    """A tensor with memory of its own."""
    return xp.asarray(a, copy=True)


def astype(x: Any, dtype: Any, /, *, copy: Any = True, device: DeviceLike | None = None) -> Tensor:
    """In another dtype."""
    return xp.astype(x, dtype, copy=copy, device=device)


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: Any = None) -> Tensor:
    """A tensor over another library's memory."""
    return xp.from_dlpack(x, device=device, copy=copy)


def full(
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Tensor:
    """A tensor of one value."""
    fill = fill_value
    if is_listed(fill):
        return xp.copy(xp.broadcast_to(xp.asarray(fill, dtype, device=device), shape))
    return xp.full(shape, fill, dtype, device=device)


def zeros(
    shape: Any,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Tensor:
    """A tensor of zeros."""
    return xp.zeros(shape, dtype, device=device)


def ones(
    shape: Any,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Tensor:
    """A tensor of ones."""
    return xp.ones(shape, dtype, device=device)


def empty(
    shape: Any,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Tensor:
    """A tensor whose values do not matter."""
    return xp.empty(shape, dtype, device=device)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A tensor of one value, by default with the shape and the dtype of `a`."""
    x = unwatched(tensor(a))
    if shape is None and not is_listed(fill_value):
        return xp.full_like(x, fill_value, dtype, device=device)
    wanted = x.dtype if dtype is None else dtype
    return full(x.shape if shape is None else shape, fill_value, wanted, device=device or x.device)


def zeros_like(
    a: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Zeros, by default with the shape and the dtype of `a`."""
    return full_like(a, 0, dtype, shape=shape, device=device)


def ones_like(
    a: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Ones, by default with the shape and the dtype of `a`."""
    return full_like(a, 1, dtype, shape=shape, device=device)


def empty_like(
    prototype: Any,
    /,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A tensor whose values do not matter, by default with this one's shape and dtype."""
    return full_like(prototype, 0, dtype, shape=shape, device=device)


def eye(
    N: Any,
    M: Any = None,
    k: Any = 0,
    dtype: Any = float,
    order: Any = "C",
    *,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Tensor:
    """Ones on the `k`th diagonal."""
    return xp.eye(N, M, k, dtype, device=device)


def identity(n: Any, dtype: Any = None, *, like: Any = None) -> Tensor:
    """The identity matrix."""
    return xp.eye(n, dtype=dtype)


def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = float, *, like: Any = None) -> Tensor:
    """Ones on and below the `k`th diagonal."""
    is_low = xp.arange(N)[:, None] + as_size(k) >= xp.arange(N if M is None else M)
    return cast_to(is_low, dt.as_dtype(dtype))


def tril(m: Any, k: Any = 0) -> Tensor:
    """With zeros above the `k`th diagonal."""
    return xp.tril(tensor(m), k)


def triu(m: Any, k: Any = 0) -> Tensor:
    """With zeros below the `k`th diagonal."""
    return xp.triu(tensor(m), k)


def vander(x: Any, N: Any = None, increasing: bool = False) -> Tensor:
    """The powers of a vector, a column each."""
    x = tensor(x)
    if x.ndim != 1:
        raise InvalidValueError(f"vander takes a vector, not {describe(x)}")
    count = x.shape[0] if N is None else as_size(N)
    factors = xp.broadcast_to(cast_to(x, promoted(x.dtype, dt.int64))[:, None], (x.shape[0], count))
    powers = xp.cumulative_prod(factors, axis=1, include_initial=True)[:, :count]
    return powers if increasing else xp.flip(powers, 1)


def arange(
    start_or_stop: Any = None,
    /,
    stop: Any = None,
    step: Any = 1,
    dtype: Any = None,
    *,
    start: Any = None,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Tensor:
    """Evenly spaced values from `start` up to, and without, `stop`."""
    first = start if start_or_stop is None else start_or_stop
    if first is None and stop is None:
        raise InvalidTypeError("arange needs a stop")
    return xp.arange(
        0 if first is None else first, stop, 1 if step is None else step, dtype, device=device
    )


def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: Any = 0,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, which may be tensors."""
    (count,) = shape_from(as_size(num, "num"))
    gaps = larger(count - bool(endpoint), 1)
    if not (retstep or axis) and all(x.__class__ in (int, float) for x in (start, stop)):
        return xp.linspace(start, stop, count, bool(endpoint), dtype=dtype, device=device)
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
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: Any = 0,
) -> Tensor:
    """`base` to evenly spaced powers."""
    if is_listed(base):
        start, stop, base = xp.broadcast_arrays(*tensors(start, stop, base))
        base = xp.expand_dims(base, axis)
    return cast_to(xp.pow(base, linspace(start, stop, num, endpoint, axis=axis)), dtype)


def geomspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, dtype: Any = None, axis: Any = 0
) -> Tensor:
    """Values with an even ratio from `start` to `stop`."""
    ends = tensors(start, stop)
    inner = promoted(*(x.dtype for x in ends), dt.as_dtype(dtype))
    first, last = (cast_to(x, averaged(inner)) for x in ends)
    refuse_any((first == 0) | (last == 0), "a geometric sequence cannot hold zero")
    sign = xp.sign(first)
    values = logspace(xp.log10(first / sign), xp.log10(last / sign), num, endpoint) * sign
    places = positions(values, 0)
    values = xp.where(places == values.shape[0] - bool(endpoint), last, values)
    return cast_to(xp.moveaxis(xp.where(places == 0, first, values), 0, axis), dtype)
