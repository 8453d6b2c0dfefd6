"""Changing shapes and the order of axes. On the host, what can be a view is one."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from eagerops._array.composite import (
    axes_in,
    axis_in,
    composite,
    tensor,
    tensors,
    unbroadcastable,
)
from eagerops._array.sizes import integers, shape_from, shapes_fit, shapes_hold
from eagerops._compiler import short_rows
from eagerops._compiler.graph import Graph
from eagerops._compiler.rules import explanations
from eagerops._compiler.value import Value
from eagerops._core import views
from eagerops._core.access import array_of, is_on_host, lengths_of, unwatched
from eagerops._core.recording import observers
from eagerops._core.symbolic import has_symbols
from eagerops._core.tensor import Tensor, describe, wrap
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, Axis, ShapeLike, TensorLike

_ALL = slice(None)


def as_view(
    x: Tensor, step: Callable[..., Any], argument: Any, computed: Callable[[Tensor], Tensor]
) -> Tensor:
    """NumPy's view `step(x, argument)` on the host, and elsewhere the same values, `computed`."""
    array = None if has_symbols(argument) else array_of(x)
    result = computed(unwatched(x)) if array is None else wrap(step(array, argument), x.device)
    return views.viewed(x, result, step, argument)


@composite("reshape", data_inputs=1)
def _reshape(g: Graph, x: Value, shape: Value, *, has_zero: bool) -> Value:
    return g.Reshape(x, shape, allowzero=has_zero)


def reshape(x: TensorLike, /, shape: ShapeLike, *, copy: bool | None = None) -> Tensor:
    """The same elements, in row-major order, in another shape.

    Args:
        x: A tensor, or anything that `asarray` takes.
        shape: The new lengths. One may be -1, and is then worked out from the others.
        copy: True never shares memory with `x`, and False is an error where a host tensor cannot.

    Examples:
        >>> eo.reshape(eo.arange(6), (2, -1))
        Tensor([[0, 1, 2],
                [3, 4, 5]], dtype=int64)
    """
    x = tensor(x)
    is_plain = type(shape) is tuple and copy is None and not observers
    if is_plain and (array := array_of(x)) is not None and all(map(_is_plain_length, shape)):  # type: ignore[arg-type]
        try:
            return views.viewed(x, wrap(array.reshape(shape), x.device), np.reshape, shape)
        except (OverflowError, ValueError):
            pass  # The error is raised below, in our own terms.
    lengths = shape_from(shape, wildcard=True)
    if not shapes_fit(_can_reshape, x, lengths):
        raise InvalidValueError(f"cannot reshape {describe(x)} to {list(lengths)}")
    if copy:
        views.note_read(x)
        return _reshaped(x, lengths, copy)
    return views.viewed(x, _reshaped(unwatched(x), lengths, copy), np.reshape, lengths)


def _is_plain_length(length: object) -> bool:
    return type(length) is int and length >= -1


def _reshaped(x: Tensor, lengths: tuple[int, ...], copy: bool | None) -> Tensor:
    is_open = has_symbols(lengths)
    if is_open or (array := array_of(x)) is None:
        return _reshape(x, integers(lengths, x.device), has_zero=is_open or 0 in lengths)
    view = array.reshape(lengths)
    if copy is False and view.size and not np.may_share_memory(view, array):
        raise InvalidValueError(f"{describe(x)} cannot become {list(lengths)} without a copy")
    return wrap(view.copy() if copy and np.may_share_memory(view, array) else view, x.device)


def _can_reshape(own: tuple[int, ...], lengths: tuple[int, ...]) -> bool:
    count, known, wildcards = math.prod(own), abs(math.prod(lengths)), lengths.count(-1)
    return count == known if not wildcards else wildcards == 1 and known > 0 and not count % known


def ravel(x: TensorLike, /) -> Tensor:
    """The elements in one dimension, in row-major order.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.ravel([[1, 2], [3, 4]])
        Tensor([1, 2, 3, 4], dtype=int64)
    """
    # NumPy's ravel copies a strided tensor, of which its reshape makes a view.
    return as_view(tensor(x), np.ndarray.ravel, "C", lambda x: _reshaped(x, (-1,), None))


@composite("expand_dims")
def _expand_dims(g: Graph, x: Value, *, axes: tuple[int, ...]) -> Value:
    return g.Unsqueeze(x, list(axes)) if axes else x


def expand_dims(x: TensorLike, /, axis: Axes = 0) -> Tensor:
    """`x` with new axes of length 1. This is PyTorch's `unsqueeze`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: Where the new axis is in the result, or where several are.

    Examples:
        >>> eo.expand_dims(eo.zeros((2, 3)), (0, -1)).shape
        (1, 2, 3, 1)
    """
    x = tensor(x)
    axes = axes_in(axis, x.ndim + (len(axis) if isinstance(axis, tuple | list) else 1))
    return as_view(x, _with_new_axes, axes, lambda x: _expand_dims(x, axes=axes))


def _with_new_axes(array: Any, axes: tuple[int, ...]) -> Any:
    """`np.expand_dims`, without its checks."""
    return array[(*[None if at in axes else _ALL for at in range(array.ndim + len(axes))], ...)]


@composite("squeeze")
def _squeeze(g: Graph, x: Value, *, axes: tuple[int, ...]) -> Value:
    return g.Squeeze(x, list(axes)) if axes else x


def squeeze(x: TensorLike, /, axis: Axes | None = None) -> Tensor:
    """`x` without axes of length 1.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis: The axis or axes to drop; by default all of length 1, which drops a batch of one too.
            An axis of another length is an error, where PyTorch would leave it.

    Examples:
        >>> eo.squeeze(eo.zeros((1, 3, 1)), 0).shape
        (3, 1)
    """
    x = tensor(x)
    if axis is None:
        axis = [position for position, length in enumerate(x.shape) if length == 1]
    axes = axes_in(axis, x.ndim)
    if not shapes_fit(lambda shape: all(shape[at] == 1 for at in axes), x):
        raise InvalidValueError(f"cannot squeeze axis {axis} of {describe(x)}: it is not 1 long")
    return as_view(x, np.ndarray.squeeze, axes, lambda x: _squeeze(x, axes=axes))


def _transpose_hint(inputs: Sequence[Any], *, axes: tuple[int, ...]) -> bool | None:
    swaps_an_image = axes in ((1, 0, 2), (2, 1, 0)) and short_rows.has_short_rows(inputs[0])
    return swaps_an_image or None


@composite("transpose", tune=_transpose_hint)
def _transpose(g: Graph, x: Value, *, axes: tuple[int, ...], hint: bool = False) -> Value:
    if hint:  # The kernel is many times faster where one axis moves past single elements.
        return g.Transpose(g.Transpose(x, perm=[axes[0], axes[2], axes[1]]), perm=[0, 2, 1])
    return g.Transpose(x, perm=axes) if x.rank > 1 else x


def permute_dims(x: TensorLike, /, axes: Sequence[Axis] | None = None) -> Tensor:
    """`x` with its axes in another order. This is NumPy's `transpose` and PyTorch's `permute`.

    It moves the values, where NumPy makes a view.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axes: For each axis of the result, the axis of `x` that it is; by default, all in reverse.

    Examples:
        >>> eo.permute_dims(eo.zeros((480, 640, 3)), (2, 0, 1)).shape
        (3, 480, 640)
    """
    # Not a view: ORT transposes several times faster than NumPy makes a view contiguous.
    x = tensor(x)
    order = tuple(range(x.ndim))[::-1] if axes is None else axes_in(axes, x.ndim)
    if len(order) != x.ndim:
        raise InvalidValueError(f"the axes {axes} do not match {describe(x)}")
    array = array_of(x)
    view = None if array is None or array.flags.c_contiguous else array.transpose(order)
    if view is not None and view.flags.c_contiguous:  # It undoes a transposition.
        return views.viewed(x, wrap(view, x.device), np.transpose, order)
    return views.viewed(x, _transpose(unwatched(x), axes=order), np.transpose, order)


def swapaxes(x: TensorLike, /, axis1: Axis, axis2: Axis) -> Tensor:
    """`x` with two axes exchanged. This is PyTorch's `transpose`.

    Args:
        x: A tensor, or anything that `asarray` takes.
        axis1: One axis.
        axis2: The other.

    Examples:
        >>> eo.swapaxes(eo.zeros((2, 3, 4)), 0, 1).shape
        (3, 2, 4)
    """
    x = tensor(x)
    order, first, second = list(range(x.ndim)), axis_in(axis1, x.ndim), axis_in(axis2, x.ndim)
    order[first], order[second] = second, first
    return permute_dims(x, order)


def matrix_transpose(x: TensorLike, /) -> Tensor:
    """`x` with its last two axes exchanged, which transposes each matrix of a stack.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> eo.matrix_transpose(eo.zeros((2, 3, 4))).shape
        (2, 4, 3)
    """
    return swapaxes(x, -1, -2)


def moveaxis(x: TensorLike, source: Axes, destination: Axes, /) -> Tensor:
    """`x` with some axes moved to new places, and the others in their order.

    Args:
        x: A tensor, or anything that `asarray` takes.
        source: The axis or axes to move.
        destination: Where each of them is in the result.

    Examples:
        >>> eo.moveaxis(eo.zeros((1, 480, 640, 3)), -1, 1).shape
        (1, 3, 480, 640)
    """
    x = tensor(x)
    sources, places = axes_in(source, x.ndim), axes_in(destination, x.ndim)
    if len(sources) != len(places):
        raise InvalidValueError("source and destination must name as many axes")
    moved = dict(zip(places, sources, strict=True))
    rest = (axis for axis in range(x.ndim) if axis not in sources)
    return permute_dims(x, [moved[at] if at in moved else next(rest) for at in range(x.ndim)])


def broadcast_shapes(*shapes: ShapeLike) -> tuple[int, ...]:
    """The shape that these shapes broadcast to.

    Args:
        *shapes: Any number of shapes. Counted from the end, their lengths must be equal or 1.

    Examples:
        >>> eo.broadcast_shapes((5, 1), (3,))
        (5, 3)
    """
    lengths = [shape_from(shape) for shape in shapes]
    if not shapes_hold(lambda *each: not explanations.broadcasting(each), *lengths):
        raise explanations.broadcasting(lengths)  # type: ignore[misc]
    common = [1] * max(map(len, lengths), default=0)
    for shape in lengths:
        for axis, length in enumerate(shape, -len(shape)):
            # With no `if`, so that symbolic lengths stay so.
            common[axis] += (common[axis] == 1) * (length - 1)
    return tuple(common)


@composite("broadcast_to", data_inputs=1)
def _broadcast_to(g: Graph, x: Value, shape: Value) -> Value:
    return g.Expand(x, shape)


def broadcast_to(x: TensorLike, /, shape: ShapeLike) -> Tensor:
    """`x` repeated along axes of length 1, and along new leading ones, to fill a shape.

    This is PyTorch's `expand`, but no length may be -1.

    Args:
        x: A tensor, or anything that `asarray` takes.
        shape: The result's shape.

    Examples:
        >>> eo.broadcast_to([1, 2], (2, 2))
        Tensor([[1, 2],
                [1, 2]], dtype=int64)
    """
    x, lengths = tensor(x), shape_from(shape)
    if x.ndim > len(lengths) or not shapes_hold(
        _can_broadcast, x, lengths[len(lengths) - x.ndim :]
    ):
        raise InvalidValueError(f"cannot broadcast {describe(x)} to {list(lengths)}")
    return as_view(
        x, _broadcast_view, lengths, lambda x: _broadcast_to(x, integers(lengths, x.device))
    )


def _broadcast_view(array: Any, shape: tuple[int, ...]) -> Any:
    """With nothing to repeat it can be written to, as a result of `broadcast_arrays` can."""
    return array if array.shape == shape else np.broadcast_to(array, shape)


def _can_broadcast(own: tuple[int, ...], ends: tuple[int, ...]) -> bool:
    return all(length in (1, end) for length, end in zip(own, ends, strict=True))


@composite("broadcast_arrays", explain=unbroadcastable)
def _broadcast_arrays(g: Graph, *values: Value) -> list[Value]:
    return broadcast_values(g, values)


def broadcast_values(g: Graph, values: Sequence[Value]) -> list[Value]:
    first = values[0]
    for other in values[1:]:
        first = g.Expand(first, g.Shape(other))
    return [first, *(g.Expand(other, g.Shape(first)) for other in values[1:])]


def repeated_to_common_shape(*operands: Tensor) -> tuple[Tensor, ...]:
    """`broadcast_arrays`, with results that are not views."""
    return _broadcast_arrays.several(*operands)


def broadcast_arrays(*arrays: TensorLike) -> tuple[Tensor, ...]:
    """Each tensor broadcast to their common shape.

    Args:
        *arrays: Any number of tensors.

    Examples:
        >>> [x.shape for x in eo.broadcast_arrays([[1], [2]], [1, 2, 3])]
        [(2, 3), (2, 3)]
    """
    operands = tensors(*arrays)
    if all(map(is_on_host, operands)):
        shape = broadcast_shapes(*map(lengths_of, operands))
        return tuple(broadcast_to(x, shape) for x in operands)
    results = _broadcast_arrays.several(*map(unwatched, operands))
    pairs = zip(operands, results, strict=True)
    return tuple(views.viewed(x, y, _broadcast_view, y.shape) for x, y in pairs)
