"""Making a tensor that is filled with one value."""

from __future__ import annotations

from eagerops import _array as xp
from eagerops._array.composite import tensor
from eagerops._array.sizes import is_listed
from eagerops._core.access import unwatched
from eagerops._core.tensor import Tensor
from eagerops._runtime.device import DeviceLike
from eagerops._typing import DTypeLike, Order, ShapeLike, TensorLike

__all__ = ["empty", "empty_like", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like"]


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
