"""Making tensors."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np

from eagerops import _dtypes as dt
from eagerops._array.composite import composite, first_tensor, tensor
from eagerops._array.concatenation import stack
from eagerops._array.data_types import astype
from eagerops._array.sizes import integers, length_from, shape_from, size
from eagerops._compiler import formulas
from eagerops._compiler.graph import Graph
from eagerops._compiler.value import ComplexValue, Value
from eagerops._core import placement, views
from eagerops._core.access import is_traced, lengths_of
from eagerops._core.host_memory import host_filled, host_list
from eagerops._core.symbolic import has_symbols, larger, smaller, tensor_from
from eagerops._core.tensor import Tensor, wrap
from eagerops._dtypes import DType
from eagerops._errors import InvalidTypeError, InvalidValueError
from eagerops._runtime.device import CPU, DeviceLike, as_device, chosen_or_default, default_device
from eagerops._typing import DTypeLike, ShapeLike, SupportsDLPack, TensorLike


def asarray(
    obj: TensorLike,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Tensor:
    """A tensor from a tensor, an array, Python values, an `OrtValue` or a DLPack producer.

    It shares the memory of `obj` where it can, so a later write to a NumPy array shows in the
    tensor. An assignment to the tensor never reaches the array.

    Args:
        obj: The values. A list of tensors is stacked.
        dtype: The result's dtype; by default, that of `obj`. Python's floats give float64 and its
            integers int64, as in NumPy.
        device: The result's device. By default a tensor stays where it is, and anything else goes
            to the default device.
        copy: True never shares memory, and False is an error where it cannot be shared.

    Examples:
        >>> eo.asarray([1, 2], eo.float32)
        Tensor([1., 2.], dtype=float32)
        >>> eo.asarray(np.eye(2, dtype=np.uint8))
        Tensor([[1, 0],
                [0, 1]], dtype=uint8)
    """
    x = _converted(obj, dtype, device, copy)
    return x if x is obj or x.ndim else views.as_array(x)


def _converted(obj: Any, dtype: Any, device: DeviceLike | None, copy: bool | None) -> Tensor:
    wanted = None if dtype is None else dt.as_dtype(dtype)
    if type(obj) is Tensor and device is None and not copy and _keeps_dtype(obj, wanted):
        return obj
    if isinstance(obj, list | tuple) and (first := first_tensor(obj)) is not None:
        if device is None and (joined := host_list(obj, wanted)) is not None:
            return joined
        with default_device(first.device):  # For the Python values beside it.
            obj = stack([_converted(item, wanted, device, None) for item in obj])
    source = placement.typed_value(obj)
    if isinstance(source, Tensor):
        target = source.device if device is None else as_device(device)
        same = _keeps_dtype(source, wanted) and target._memory is source.device._memory
        if copy is False and not same:
            raise InvalidValueError("a change of dtype or device needs a copy")
        moved = source if target is source.device else source.to(target)
        return astype(moved, wanted or source.dtype, copy=bool(copy) and same)
    target = chosen_or_default(device)
    if has_symbols(obj):
        return tensor_from(obj, wanted, target)
    array = dt.host_array(obj if source is None else source, wanted)
    shares = source is not None and (
        not isinstance(obj, np.ndarray) or np.may_share_memory(array, obj)
    )
    if copy is False and (target._memory or (array.size and not shares)):
        raise InvalidValueError("this input cannot become a tensor without a copy")
    return wrap(target._upload(array.copy() if copy and shares else array), target)


def _keeps_dtype(x: Tensor, wanted: DType | None) -> bool:
    return wanted is None or wanted == x.dtype  # Not `in`, since float64 equals None.


def array(
    object: TensorLike,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = True,
) -> Tensor:
    """Like `asarray`, but a copy by default.

    Args:
        object: The values.
        dtype: The result's dtype; by default, that of `object`.
        device: The result's device, as for `asarray`.
        copy: None shares memory where it can, and False is an error where it cannot.

    Examples:
        >>> source = np.zeros(2)
        >>> copied, shared = eo.array(source), eo.asarray(source)
        >>> source[0] = 1
        >>> copied.tolist(), shared.tolist()
        ([0.0, 0.0], [1.0, 0.0])
    """
    return asarray(object, dtype, device=device, copy=copy)


def from_dlpack(
    x: SupportsDLPack, /, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor over another library's memory, on the device where that is.

    Args:
        x: An object with `__dlpack__`, such as a PyTorch tensor or a NumPy array.
        device: Another device to move it to.
        copy: True never shares memory, and False is an error where it cannot be shared.

    Examples:
        >>> eo.from_dlpack(np.arange(3))
        Tensor([0, 1, 2], dtype=int64)
    """
    if not hasattr(x, "__dlpack__"):
        raise InvalidTypeError(f"{type(x).__name__} does not support DLPack")
    source = placement.typed_value(x)
    shared = source if isinstance(source, Tensor) else wrap(dt.host_array(source), CPU)
    return asarray(shared, device=device or shared.device, copy=copy)


@composite("complex")
def from_parts(g: Graph, real: Value, imag: Value) -> Value:
    """For floats of one shape and dtype. `real + 1j * imag` would make NaN of an infinity."""
    return ComplexValue(real, imag)


@composite("full", data_inputs=1)
def _full(g: Graph, fill: Value, shape: Value) -> Value:
    return g.Expand(fill, shape)


@composite("full_like")
def _full_like(g: Graph, like: Value, fill: Value) -> Value:
    return g.Expand(fill, g.Shape(like))


def _fill(value: Any, dtype: Any, device: DeviceLike | None) -> Tensor:
    if isinstance(value, Tensor):
        return asarray(value, dtype, device=device)
    wanted = None if dtype is None else dt.as_dtype(dtype)
    return tensor_from(value, wanted, chosen_or_default(device))


def full(
    shape: ShapeLike,
    fill_value: TensorLike,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A tensor of one value.

    Args:
        shape: A length, or a sequence of lengths.
        fill_value: The value, or values that broadcast to `shape`.
        dtype: The result's dtype; by default, that of `fill_value`.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.full((2, 2), -1)
        Tensor([[-1, -1],
                [-1, -1]], dtype=int64)
    """
    fill = _fill(fill_value, dtype, device)
    lengths = shape_from(shape)
    if (x := host_filled(lengths, fill)) is None:
        x = _full(fill, integers(lengths, fill.device))
    return x if x.ndim else views.as_array(x)


def zeros(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """A tensor of zeros.

    Args:
        shape: A length, or a sequence of lengths.
        dtype: The result's dtype; by default float64, as in NumPy and unlike in PyTorch.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.zeros((1, 3), eo.float32)
        Tensor([[0., 0., 0.]], dtype=float32)
    """
    return full(shape, 0.0, dtype, device=device)


def ones(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """A tensor of ones.

    Args:
        shape: A length, or a sequence of lengths.
        dtype: The result's dtype; by default float64, as in NumPy and unlike in PyTorch.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.ones(3)
        Tensor([1., 1., 1.], dtype=float64)
    """
    return full(shape, 1.0, dtype, device=device)


def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """A tensor whose values do not matter. Unlike NumPy's, it costs as much as `zeros`.

    Args:
        shape: A length, or a sequence of lengths.
        dtype: The result's dtype; by default float64, as in NumPy and unlike in PyTorch.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.
    """
    return zeros(shape, dtype, device=device)


def full_like(
    x: TensorLike,
    /,
    fill_value: TensorLike,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A tensor of one value, in the shape of `x`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        fill_value: The value, which is cast to the result's dtype.
        dtype: The result's dtype; by default, that of `x`.
        device: The result's device; by default, that of `x`.

    Examples:
        >>> eo.full_like([1, 2], 7.9)
        Tensor([7, 7], dtype=int64)
    """
    like = tensor(x)
    fill = _fill(fill_value, like.dtype if dtype is None else dtype, like.device)
    if is_traced(like) or (filled := host_filled(lengths_of(like), fill)) is None:
        filled = _full_like(like, fill)
    filled = filled if device is None else filled.to(device)
    return filled if filled.ndim else views.as_array(filled)


def zeros_like(
    x: TensorLike, /, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """Zeros in the shape of `x`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        dtype: The result's dtype; by default, that of `x`.
        device: The result's device; by default, that of `x`.

    Examples:
        >>> eo.zeros_like([[5, 6]])
        Tensor([[0, 0]], dtype=int64)
    """
    return full_like(x, 0, dtype, device=device)


def ones_like(
    x: TensorLike, /, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """Ones in the shape of `x`, such as an attention mask for token ids.

    Args:
        x: A tensor, or anything that `asarray` takes.
        dtype: The result's dtype; by default, that of `x`.
        device: The result's device; by default, that of `x`.

    Examples:
        >>> eo.ones_like([[101, 7592, 102]])
        Tensor([[1, 1, 1]], dtype=int64)
    """
    return full_like(x, 1, dtype, device=device)


def empty_like(
    x: TensorLike, /, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """A tensor in the shape of `x`, whose values do not matter.

    Args:
        x: A tensor, or anything that `asarray` takes.
        dtype: The result's dtype; by default, that of `x`.
        device: The result's device; by default, that of `x`.
    """
    return zeros_like(x, dtype, device=device)


@composite("eye", data_inputs=0)
def _eye(g: Graph, rows: Value, columns: Value, k: Value, *, dtype: DType) -> Value:
    offsets = formulas.counting(g, columns, dt.int32) - g.Unsqueeze(
        formulas.counting(g, rows, dt.int32), [1]
    )
    return offsets.equals(k.astype(dt.int32)).astype(dtype)


def eye(
    n_rows: SupportsIndex,
    n_cols: SupportsIndex | None = None,
    /,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """A matrix with ones on a diagonal, and zeros elsewhere.

    Args:
        n_rows: The number of rows.
        n_cols: The number of columns; by default, `n_rows`.
        k: The diagonal: 0 is the main one, and positive ones are above it.
        dtype: The result's dtype; by default float64, as in NumPy and unlike in PyTorch.
        device: The result's device; by default, the one that `default_device` has set, or the CPU.

    Examples:
        >>> eo.eye(2, 3, k=1)
        Tensor([[0., 1., 0.],
                [0., 0., 1.]], dtype=float64)
    """
    rows, columns = map(length_from, (n_rows, n_rows if n_cols is None else n_cols))
    target = chosen_or_default(device)
    sizes = rows, columns, larger(-rows, smaller(size(k, "k"), columns))
    return _eye(*(integers(each, target) for each in sizes), dtype=dt.as_dtype(dtype))


@composite("triangle", data_inputs=1)
def _triangle(g: Graph, x: Value, k: Value, *, upper: bool) -> Value:
    if x.rank == 0:
        raise InvalidValueError("it needs at least one dimension")
    square = g.Expand(x, g.Concat(g.Shape(x), [1], axis=0)) if x.rank == 1 else x
    return g.Trilu(square, k, upper=upper)


def _diagonal(k: SupportsIndex, x: Tensor) -> Tensor:
    return integers(larger(-(2**40), smaller(size(k, "k"), 2**40)), x.device)


def tril(x: TensorLike, /, k: SupportsIndex = 0) -> Tensor:
    """`x` with zeros above a diagonal of its last two axes.

    Args:
        x: A tensor, or anything that `asarray` takes.
        k: The last diagonal that is kept: 0 is the main one, and positive ones are above it.

    Examples:
        >>> eo.tril(eo.ones((2, 2), eo.bool))
        Tensor([[ True, False],
                [ True,  True]], dtype=bool)
    """
    x = tensor(x)
    return _triangle(x, _diagonal(k, x), upper=False)


def triu(x: TensorLike, /, k: SupportsIndex = 0) -> Tensor:
    """`x` with zeros below a diagonal of its last two axes.

    Args:
        x: A tensor, or anything that `asarray` takes.
        k: The first diagonal that is kept: 0 is the main one, and positive ones are above it.

    Examples:
        >>> eo.triu([[1, 2], [3, 4]], k=1)
        Tensor([[0, 2],
                [0, 0]], dtype=int64)
    """
    x = tensor(x)
    return _triangle(x, _diagonal(k, x), upper=True)
