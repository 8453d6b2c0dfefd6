"""Making a tensor from given values."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from eagerops import _array as xp
from eagerops._array.numpy_api.arguments import refuse_any
from eagerops._core import views
from eagerops._core.access import unwatched
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._runtime.device import DeviceLike
from eagerops._typing import DTypeLike, Order, SupportsDLPack, TensorLike

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "asarray_chkfinite",
    "ascontiguousarray",
    "asfortranarray",
    "astype",
    "copy",
    "from_dlpack",
    "require",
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
