"""Changing shapes and the order of axes and of elements."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, overload

from eagerops import _array as xp
from eagerops._array.composite import axes_in, axis_in, tensor, tensors
from eagerops._array.numpy_api.arguments import cast_to, require_choice
from eagerops._array.sizes import integer, is_listed, shape_from
from eagerops._core.tensor import Tensor, describe
from eagerops._errors import InvalidValueError
from eagerops._typing import Axes, Axis, Operand, Order, ShapeLike, TensorLike

__all__ = [
    "apply_along_axis",
    "apply_over_axes",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "ravel",
    "repeat",
    "reshape",
    "resize",
    "roll",
    "rollaxis",
    "rot90",
    "squeeze",
    "swapaxes",
    "tile",
    "transpose",
]


def _is_by_columns(order: Any) -> bool:
    order = order.upper() if isinstance(order, str) else order
    require_choice("order", order, "C", "F", "A", "K", None)
    return bool(order == "F")


def reshape(
    a: TensorLike, /, shape: ShapeLike, order: Order = "C", *, copy: bool | None = None
) -> Tensor:
    """The same elements in another shape.

    Args:
        a: A tensor, or anything that `asarray` takes.
        shape: The new lengths. One may be -1, for whatever is left.
        order: "F" counts the elements with the first axis changing fastest. The others, "A" and "K"
            included, count with the last.
        copy: True always copies, False refuses to, and None copies only if it must.

    Examples:
        >>> np.reshape(np.arange(6), (2, -1))
        Tensor([[0, 1, 2],
                [3, 4, 5]], dtype=int64)
    """
    if order != "C" and _is_by_columns(order):
        return xp.reshape(tensor(a).T, shape_from(shape, wildcard=True)[::-1], copy=copy).T
    return xp.reshape(tensor(a), shape, copy=copy)


def ravel(a: TensorLike, order: Order = "C") -> Tensor:
    """The elements as a vector.

    Args:
        a: A tensor, or anything that `asarray` takes.
        order: "F" counts the elements with the first axis changing fastest. The others, "A" and "K"
            included, count with the last.

    Examples:
        >>> np.ravel([[1, 2], [3, 4]], order="F")
        Tensor([1, 3, 2, 4], dtype=int64)
    """
    return xp.ravel(tensor(a).T if order != "C" and _is_by_columns(order) else a)


def transpose(a: TensorLike, axes: Axes | None = None) -> Tensor:
    """A tensor with its axes in another order.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axes: For each axis of the result, the axis of `a` that it is. None reverses them.

    Examples:
        >>> np.transpose(np.ones((4, 5, 3)), (2, 0, 1)).shape
        (3, 4, 5)
    """
    return xp.permute_dims(tensor(a), _listed(axes))


permute_dims = transpose
"""The Array API's name for `transpose`."""


def _listed(axes: Any) -> Any:
    return [*axes] if isinstance(axes, range) or is_listed(axes) else axes


def matrix_transpose(x: TensorLike, /) -> Tensor:
    """A tensor with its last two axes exchanged.

    Args:
        x: A tensor, or anything that `asarray` takes.

    Examples:
        >>> np.matrix_transpose(np.ones((2, 3, 4))).shape
        (2, 4, 3)
    """
    return xp.matrix_transpose(tensor(x))


def swapaxes(a: TensorLike, axis1: Axis, axis2: Axis) -> Tensor:
    """A tensor with two axes exchanged.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis1: One axis.
        axis2: The other.

    Examples:
        >>> np.swapaxes(np.ones((2, 3, 4)), 0, 2).shape
        (4, 3, 2)
    """
    return xp.swapaxes(tensor(a), axis1, axis2)


def moveaxis(a: TensorLike, source: Axes, destination: Axes) -> Tensor:
    """A tensor with some axes moved to new places. The others keep their order.

    Args:
        a: A tensor, or anything that `asarray` takes.
        source: The axes to move.
        destination: Where each of them is in the result.

    Examples:
        >>> np.moveaxis(np.ones((4, 5, 3)), -1, 0).shape
        (3, 4, 5)
    """
    return xp.moveaxis(tensor(a), _listed(source), _listed(destination))


def rollaxis(a: TensorLike, axis: Axis, start: int = 0) -> Tensor:
    """A tensor with one axis moved to just before another. `moveaxis` is easier to read.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axis to move.
        start: The axis that it goes before.

    Examples:
        >>> np.rollaxis(np.ones((4, 5, 3)), 2).shape
        (3, 4, 5)
    """
    x = tensor(a)
    axis, start = axis_in(axis, x.ndim), x.ndim if start == x.ndim else axis_in(start, x.ndim)
    return xp.moveaxis(x, axis, start - (axis < start))


def expand_dims(a: TensorLike, axis: Axes) -> Tensor:
    """A tensor with new axes of length 1.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: Where the new axes are in the result.

    Examples:
        >>> np.expand_dims([1, 2, 3], (0, -1)).shape
        (1, 3, 1)
    """
    return xp.expand_dims(tensor(a), axis)


def squeeze(a: TensorLike, axis: Axes | None = None) -> Tensor:
    """A tensor without some of its axes of length 1.

    Args:
        a: A tensor, or anything that `asarray` takes.
        axis: The axes to remove. None is all that have a length of 1.

    Examples:
        >>> np.squeeze(np.ones((1, 3, 1)), 0).shape
        (3, 1)
    """
    x = tensor(a)
    return xp.squeeze(x, None if not x.ndim and axis in (0, -1) else axis)


def _each(function: Callable[[Tensor], Tensor], arrays: Sequence[Any]) -> Any:
    results = tuple(function(tensor(x)) for x in arrays)
    return results[0] if len(results) == 1 else results


@overload
def atleast_1d(only: TensorLike, /) -> Tensor: ...


@overload
def atleast_1d(
    first: TensorLike, second: TensorLike, /, *others: TensorLike
) -> tuple[Tensor, ...]: ...


def atleast_1d(*arys: TensorLike) -> Any:
    """Each tensor with at least one axis.

    Args:
        *arys: One tensor, which gives one, or several, which give a tuple.

    Examples:
        >>> np.atleast_1d(5)
        Tensor([5], dtype=int64)
    """
    return _each(xp.atleast_1d, arys)


@overload
def atleast_2d(only: TensorLike, /) -> Tensor: ...


@overload
def atleast_2d(
    first: TensorLike, second: TensorLike, /, *others: TensorLike
) -> tuple[Tensor, ...]: ...


def atleast_2d(*arys: TensorLike) -> Any:
    """Each tensor with at least two axes. A vector becomes a row.

    Args:
        *arys: One tensor, which gives one, or several, which give a tuple.

    Examples:
        >>> np.atleast_2d([1, 2, 3]).shape
        (1, 3)
    """
    return _each(xp.atleast_2d, arys)


@overload
def atleast_3d(only: TensorLike, /) -> Tensor: ...


@overload
def atleast_3d(
    first: TensorLike, second: TensorLike, /, *others: TensorLike
) -> tuple[Tensor, ...]: ...


def atleast_3d(*arys: TensorLike) -> Any:
    """Each tensor with at least three axes. A matrix gets a last one, and a vector one each side.

    Args:
        *arys: One tensor, which gives one, or several, which give a tuple.

    Examples:
        >>> np.atleast_3d([1, 2, 3]).shape
        (1, 3, 1)
    """
    return _each(lambda x: x if x.ndim > 2 else xp.atleast_2d(x)[..., None], arys)


def broadcast_to(array: TensorLike, shape: ShapeLike, subok: bool = False) -> Tensor:
    """A tensor repeated along its axes of length 1, and along new leading ones, to fill a shape.

    Args:
        array: A tensor, or anything that `asarray` takes.
        shape: The shape of the result.
        subok: Has no effect, since there is one class of array.

    Examples:
        >>> np.broadcast_to([1, 2], (2, 2))
        Tensor([[1, 2],
                [1, 2]], dtype=int64)
    """
    return xp.broadcast_to(tensor(array), shape)


def broadcast_arrays(*args: TensorLike, subok: bool = False) -> tuple[Tensor, ...]:
    """Each tensor broadcast to the shape that they have in common.

    Args:
        *args: The tensors.
        subok: Has no effect, since there is one class of array.

    Examples:
        >>> [x.shape for x in np.broadcast_arrays(np.ones((2, 1)), np.ones(3))]
        [(2, 3), (2, 3)]
    """
    return xp.broadcast_arrays(*args)


def broadcast_shapes(*args: ShapeLike) -> tuple[int, ...]:
    """The shape that tensors of some shapes broadcast to.

    Args:
        *args: The shapes.

    Examples:
        >>> np.broadcast_shapes((2, 1), (3,))
        (2, 3)
    """
    return xp.broadcast_shapes(*args)


def flip(m: TensorLike, axis: Axes | None = None) -> Tensor:
    """A tensor with its elements in reverse order along some axes.

    Args:
        m: A tensor, or anything that `asarray` takes.
        axis: The axes to reverse. None is all of them.

    Examples:
        >>> np.flip([[1, 2], [3, 4]], axis=1)
        Tensor([[2, 1],
                [4, 3]], dtype=int64)
    """
    return xp.flip(tensor(m), axis)


def fliplr(m: TensorLike) -> Tensor:
    """A tensor reversed along its second axis, which mirrors an image left to right.

    Args:
        m: A tensor, or anything that `asarray` takes.
    """
    return flip(m, 1)


def flipud(m: TensorLike) -> Tensor:
    """A tensor reversed along its first axis, which turns an image upside down.

    Args:
        m: A tensor, or anything that `asarray` takes.
    """
    return flip(m, 0)


def rot90(m: TensorLike, k: SupportsIndex = 1, axes: Sequence[Axis] = (0, 1)) -> Tensor:
    """A tensor turned by right angles, which for an image is anticlockwise.

    Args:
        m: A tensor, or anything that `asarray` takes.
        k: The number of turns. A negative one turns the other way.
        axes: The two axes of the plane. A turn goes from the first towards the second.

    Examples:
        >>> np.rot90([[1, 2], [3, 4]])
        Tensor([[2, 4],
                [1, 3]], dtype=int64)
    """
    x = tensor(m)
    if not is_listed(axes) or len(axes) != 2:
        raise InvalidValueError(f"rot90 takes two axes, not {axes}")
    first, second = axes_in(tuple(axes), x.ndim)
    turns = integer(k, "k") % 4
    flipped = xp.flip(x, [(), (second,), (first, second), (first,)][turns])
    return xp.swapaxes(flipped, first, second) if turns % 2 else flipped


def roll(a: TensorLike, shift: ShapeLike, axis: Axes | None = None) -> Tensor:
    """Shift the elements, so that those which fall off one end come back at the other.

    Args:
        a: A tensor, or anything that `asarray` takes.
        shift: How many places to move towards the end, for all the axes or for each.
        axis: The axes to shift along. None shifts the flattened tensor, and restores its shape.

    Examples:
        >>> np.roll([1, 2, 3, 4], 1)
        Tensor([4, 1, 2, 3], dtype=int64)
    """
    return xp.roll(tensor(a), shift, axis)


def tile(A: TensorLike, reps: ShapeLike) -> Tensor:
    """A whole tensor repeated along each axis.

    Args:
        A: A tensor, or anything that `asarray` takes.
        reps: How many copies there are along each of the last axes.

    Examples:
        >>> np.tile([1, 2], (2, 2))
        Tensor([[1, 2, 1, 2],
                [1, 2, 1, 2]], dtype=int64)
    """
    return xp.tile(tensor(A), reps)


def repeat(a: TensorLike, repeats: Operand, axis: Axis | None = None) -> Tensor:
    """A tensor with each element, or each slice along an axis, repeated in its place.

    Args:
        a: A tensor, or anything that `asarray` takes.
        repeats: How many times: one count for all, or one for each.
        axis: The axis to repeat along. None flattens the tensor first.

    Examples:
        >>> np.repeat([1, 2], [3, 1])
        Tensor([1, 1, 1, 2], dtype=int64)
    """
    x, counts = tensors(a, repeats)
    counts = cast_to(counts, int) if counts.dtype == bool else counts
    return xp.repeat(x if x.ndim else xp.ravel(x), counts, axis)


def resize(a: TensorLike, new_shape: ShapeLike) -> Tensor:
    """The elements over and over, until they fill a shape. This does not scale an image.

    Args:
        a: A tensor, or anything that `asarray` takes.
        new_shape: The shape of the result.

    Examples:
        >>> np.resize([1, 2, 3], (2, 2))
        Tensor([[1, 2],
                [3, 1]], dtype=int64)
    """
    x, shape = tensor(a), shape_from(new_shape)
    places = xp.arange(math.prod(shape), device=x.device) % x.size
    return xp.take(xp.pad(xp.ravel(x), (0, 1)), places).reshape(shape)


def apply_along_axis(
    func1d: Callable[..., TensorLike], axis: Axis, arr: TensorLike, *args: object, **kwargs: object
) -> Tensor:
    """Call a function on each vector along an axis, and stack its results in that axis's place.

    The loop runs in Python, so in a fused or exported function it pins the other lengths.

    Args:
        func1d: A function of one vector.
        axis: The axis that the vectors lie along.
        arr: A tensor, or anything that `asarray` takes.
        *args: Further arguments for the function.
        **kwargs: Further keywords for the function.

    Examples:
        >>> np.apply_along_axis(lambda row: row[-1] - row[0], 1, np.array([[1, 5], [2, 3]]))
        Tensor([4, 1], dtype=int64)
    """
    x = tensor(arr)
    axis = axis_in(axis, x.ndim)
    rows = xp.moveaxis(x, axis, -1)
    vectors = rows.reshape(math.prod(rows.shape[:-1]), rows.shape[-1])
    results = tensors(*(func1d(vector, *args, **kwargs) for vector in vectors))
    if not results:
        raise InvalidValueError(f"{describe(x)} has no vector to apply the function to")
    joined, rank = cast_to(xp.stack(results), results[0].dtype), results[0].ndim
    whole = joined.reshape(*rows.shape[:-1], *joined.shape[1:]) if rank or x.ndim != 2 else joined
    return xp.moveaxis(whole, [*range(-rank, 0)], [*range(axis, axis + rank)])


def apply_over_axes(func: Callable[[Tensor, int], Tensor], a: TensorLike, axes: Axes) -> Tensor:
    """Apply a reduction over several axes in turn, and keep them with a length of 1.

    Args:
        func: A function of a tensor and an axis, such as `sum`.
        a: A tensor, or anything that `asarray` takes.
        axes: The axes to reduce.

    Examples:
        >>> np.apply_over_axes(np.sum, np.ones((2, 3, 4)), [0, 2]).shape
        (1, 3, 1)
    """
    x = tensor(a)
    for axis in axes_in(_listed(axes), x.ndim):
        reduced = func(x, axis)
        x = reduced if reduced.ndim == x.ndim else xp.expand_dims(reduced, axis)
    return x
